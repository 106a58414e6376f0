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

func TestRunKeepsBytesOrderAndExitCode(t *testing.T) {
	job := newJob(t, `for i in $(seq 200); do echo "out $i"; echo "err $i" >&2; done; cat /new/folder/file; exit 3`)
	job.Files = map[string][]byte{"/new/folder/file": []byte("\xff\x00\r\n")}
	var want strings.Builder
	for i := 1; i <= 200; i++ {
		fmt.Fprintf(&want, "out %d\nerr %d\n", i, i)
	}
	want.WriteString("\xff\x00\r\n")
	got := run(t, job)
	if string(got.Log) != want.String() || got.ExitCode != 3 || got.LogCut || got.TimedOut || got.OutOfMemory {
		t.Errorf("got %+v, log %q", got, got.Log)
	}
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

func TestCancellingAtAnyMomentLeavesNothing(t *testing.T) {
	job := newJob(t, "sleep 60")
	for _, delay := range []time.Duration{0, 5 * time.Millisecond, 50 * time.Millisecond, 200 * time.Millisecond} {
		ctx, cancel := context.WithTimeout(t.Context(), delay)
		if _, err := dockertest.Engine(t).Run(ctx, job); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("after %v: got %v", delay, err)
		}
		cancel()
		wantRemoved(t, job)
	}
}

func TestTimeLimit(t *testing.T) {
	for name, script := range map[string]string{
		"ignores signals":   "echo started; trap '' TERM; sleep 60",
		"closes its output": "echo started; exec >&- 2>&-; sleep 60",
	} {
		job := newJob(t, script)
		job.Limits.Time = time.Second
		if got := run(t, job); !got.TimedOut || string(got.Log) != "started\n" {
			t.Errorf("a script that %s: got %+v", name, got)
		}
	}
}

func TestMemoryLimitIsSeenThoughTheScriptSurvives(t *testing.T) {
	got := run(t, newJob(t, `python3 -c 'b"x" * (512 << 20)'; sleep 0.2; exit 0`))
	if !got.OutOfMemory || got.ExitCode != 0 {
		t.Errorf("got %+v, log %q", got, got.Log)
	}
}

func TestProcessLimit(t *testing.T) {
	got := run(t, newJob(t, `python3 -c 'import subprocess; [subprocess.Popen(["sleep", "60"]) for _ in range(64)]'`))
	if !strings.Contains(string(got.Log), "Resource temporarily unavailable") {
		t.Errorf("64 processes started under a limit of 32: %q", got.Log)
	}
}

func TestLongLogLosesItsMiddle(t *testing.T) {
	got := run(t, newJob(t, "echo first; seq 200000; echo last"))
	log := string(got.Log)
	if !got.LogCut || len(log) > 1<<16+100 || !strings.HasPrefix(log, "first\n") || !strings.HasSuffix(log, "200000\nlast\n") {
		t.Errorf("cut %v, %d bytes", got.LogCut, len(log))
	}
}

func TestContainerThatCannotStartIsRemoved(t *testing.T) {
	job := newJob(t, "true")
	job.Files = map[string][]byte{"/bin/bash/file": make([]byte, 8<<20)}
	_, err := dockertest.Engine(t).Run(t.Context(), job)
	wantLine(t, err, "could not be run")
	wantRemoved(t, job)
}

func TestNoEngine(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix sockets")
	}
	for _, host := range []string{"unix://" + filepath.Join(t.TempDir(), "s"), "docker.sock"} {
		t.Setenv("DOCKER_HOST", host)
		_, err := docker.Connect(t.Context())
		wantLine(t, err, host, "DOCKER_HOST")
	}
}

func wantLine(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatal("no error")
	}
	t.Log(err)
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %q, want one line with %q", err, part)
		}
	}
}

func TestTwoSteps(t *testing.T) {
	job := newJob(t, `echo "$KEY"; echo "$KEY" >/out; seq 1000 >/big; ls /tests; (set -m; (while sleep 0.1; do echo noise; touch /alive; done) &); set -m; sleep 61 & sleep 62`)
	job.Secrets, job.Collect, job.Limits.FileBytes, job.Limits.Time = map[string]string{"KEY": "it's a\nsecret"}, []string{"/out", "/big", "/none"}, 100, 2*time.Second
	job.Then = &engine.Step{Script: `echo "[$KEY]"; cat /tests/a; rm /alive; sleep 1; ls /alive; cat /proc/*/cmdline | tr '\0' ' '; echo 1 >/r; exit 4`, Files: map[string][]byte{"/tests/a": []byte("hi")}, Collect: []string{"/r"}, Time: time.Minute}
	got := run(t, job)
	then := got.Then
	if !got.TimedOut || string(got.Files["/out"]) != "[secret KEY]\n" || fmt.Sprint(got.TooLarge) != "[/big]" || then.ExitCode != 4 || string(then.Files["/r"]) != "1\n" ||
		!strings.HasPrefix(string(then.Log), "[]\nhi/alive\n") || strings.Contains(string(then.Log), "sleep 6") {
		t.Errorf("%q %q\n%q %q", got.Log, got.Files, then.Log, then.Files)
	}
}
