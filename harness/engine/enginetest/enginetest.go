// Package enginetest runs a test on every engine.
package enginetest

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/container"

	"github.com/assay-kernel/assay/harness/engine"
	"github.com/assay-kernel/assay/harness/engine/docker/dockertest"
	"github.com/assay-kernel/assay/harness/engine/kubernetes"
	"github.com/assay-kernel/assay/harness/engine/kubernetes/kubetest"
)

// Announce is the line that a script must run for [Target.AwaitRunning] to return.
const Announce = kubetest.Announce

// Target is an engine, by the values of the options that choose it.
type Target struct{ Engine, Registry string }

// Docker returns the engine that .ci/docker starts.
func Docker(t testing.TB) Target {
	t.Helper()
	dockertest.BaseImage(t)
	return Target{Engine: "docker"}
}

// Kubernetes returns the cluster that .ci/kubernetes starts, and points
// KUBECONFIG at it. Its images come from Docker.
func Kubernetes(t testing.TB) Target {
	t.Helper()
	dockertest.BaseImage(t)
	t.Setenv("KUBECONFIG", kubetest.Kubeconfig(t))
	return Target{Engine: "kubernetes", Registry: kubetest.Registry(t)}
}

// Each runs a subtest for each engine.
func Each(t *testing.T, test func(*testing.T, Target)) {
	t.Run("docker", func(t *testing.T) { test(t, Docker(t)) })
	t.Run("kubernetes", func(t *testing.T) { test(t, Kubernetes(t)) })
}

func (on Target) isDocker() bool { return on.Engine == "docker" }

// Flags choose the engine on the command line.
func (on Target) Flags() []string { return []string{"--engine", on.Engine, "--registry", on.Registry} }

// Connect returns the engine.
func (on Target) Connect(t testing.TB) engine.Engine {
	t.Helper()
	if on.isDocker() {
		return dockertest.Engine(t)
	}
	cluster, err := kubernetes.Connect(t.Context(), kubernetes.Options{Registry: on.Registry})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { cluster.Close() })
	return cluster
}

// Objects returns, as JSON, all that the engine holds for jobs with a label.
func (on Target) Objects(t testing.TB, label, value string) (all []string) {
	t.Helper()
	if on.isDocker() {
		for _, found := range dockertest.Containers(t, label, value) {
			_, text, _ := dockertest.Client(t).ContainerInspectWithRaw(t.Context(), found.ID, false)
			all = append(all, string(text))
		}
		return all
	}
	for _, path := range []string{kubetest.Jobs, kubetest.Pods, kubetest.Policies} {
		for _, text := range kubetest.List[json.RawMessage](t, path, label, value) {
			all = append(all, string(text))
		}
	}
	return all
}

// AwaitRunning waits for the job with a label to run [Announce], and returns
// its owner, and a way to make a file in its container.
func (on Target) AwaitRunning(t testing.TB, label, value string) (owner string, touch func(path string)) {
	t.Helper()
	const ownerLabel = "assay.harness.owner"
	if !on.isDocker() {
		pod := kubetest.AwaitRunning(t, label, value)
		// The exec itself may be ended by what the file sets off, so it is left in the background.
		return pod.Labels[ownerLabel], func(path string) {
			kubetest.Kubectl(t, "", "exec", pod.Name, "--", "bash", "-c", "(sleep 0.5; touch "+path+") &>/dev/null &")
		}
	}
	id, api := dockertest.AwaitRunning(t, label, value), dockertest.Client(t)
	return dockertest.Containers(t, label, value)[0].Labels[ownerLabel], func(path string) {
		made, err := api.ContainerExecCreate(t.Context(), id, container.ExecOptions{Cmd: []string{"touch", path}})
		if err == nil {
			err = api.ContainerExecStart(t.Context(), made.ID, container.ExecStartOptions{Detach: true})
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

// WantLine checks that an error is one line that has each part.
func WantLine(t testing.TB, err error, parts ...string) {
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
