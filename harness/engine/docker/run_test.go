package docker_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/assay-kernel/assay/harness/engine"
	"github.com/assay-kernel/assay/harness/engine/docker"
	"github.com/assay-kernel/assay/harness/engine/docker/dockertest"
	"github.com/assay-kernel/assay/harness/engine/enginetest"
)

// newJob returns a job with a label of its own, by which to find its container.
func newJob(t *testing.T, script string) engine.Job {
	return engine.Job{
		Image:  dockertest.BaseImage(t),
		Script: script,
		Labels: map[string]string{"test": uuid.NewString()},
		Limits: engine.Limits{Time: time.Minute, MemoryBytes: 128 << 20, Processes: 32, LogBytes: 1 << 16},
	}
}

func wantRemoved(t *testing.T, job engine.Job) {
	t.Helper()
	if left := dockertest.Containers(t, "test", job.Labels["test"]); len(left) > 0 {
		t.Errorf("container %v was left behind", left[0].Names)
	}
}

func run(t *testing.T, job engine.Job) engine.Result {
	t.Helper()
	result, err := dockertest.Engine(t).Run(t.Context(), job)
	if err != nil {
		t.Fatal(err)
	}
	wantRemoved(t, job)
	return result
}

func TestContainerIsConfined(t *testing.T) {
	job := newJob(t, "sleep 60")
	runner, api := dockertest.Engine(t), dockertest.Client(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error, 1)
	go func() {
		_, err := runner.Run(ctx, job)
		ended <- err
	}()
	got, err := api.ContainerInspect(ctx, dockertest.AwaitRunning(t, "test", job.Labels["test"]))
	if err != nil {
		t.Fatal(err)
	}
	host := got.HostConfig
	if host.Privileged || len(host.CapAdd) > 0 || len(got.Mounts) > 0 || !host.NetworkMode.IsNone() ||
		host.Memory != 128<<20 || *host.PidsLimit != 32 || fmt.Sprint(host.SecurityOpt) != "[no-new-privileges]" {
		t.Errorf("got %+v with mounts %v", host, got.Mounts)
	}
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled run returned %v", err)
	}
	wantRemoved(t, job)
}

func TestProcessLimit(t *testing.T) {
	got := run(t, newJob(t, `python3 -c 'import subprocess; [subprocess.Popen(["sleep", "60"]) for _ in range(64)]'`))
	if !strings.Contains(string(got.Log), "Resource temporarily unavailable") {
		t.Errorf("64 processes started under a limit of 32: %q", got.Log)
	}
}

func TestScriptThatLeavesNoProcessToSpareIsStopped(t *testing.T) {
	job := newJob(t, "exec 2>/dev/null; while :; do sleep 60 & done")
	job.Limits.Time, job.Then = 2*time.Second, &engine.Step{Script: "ls -d /", Time: time.Minute}
	if got := run(t, job); !got.TimedOut || string(got.Then.Log) != "/\n" {
		t.Errorf("got %+v, then %+v", got, got.Then)
	}
}

func TestNoEngine(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix sockets")
	}
	for _, host := range []string{"unix://" + filepath.Join(t.TempDir(), "s"), "docker.sock"} {
		t.Setenv("DOCKER_HOST", host)
		_, err := docker.Connect(t.Context())
		enginetest.WantLine(t, err, host, "DOCKER_HOST")
	}
}
