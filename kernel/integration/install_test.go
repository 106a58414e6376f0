package integration

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/assay-kernel/assay/harness/engine/docker/dockertest"
	"github.com/assay-kernel/assay/stdlib/testenv"
)

func TestDoctorFollowsTheKernel(t *testing.T) {
	testenv.Program(t, "jupyter")
	dockertest.BaseImage(t)
	w := newWorkspace(t)
	w.env = append(w.env, "KUBECONFIG="+w.path("none.yaml"))
	doctor := func() string { return strings.Join(strings.Fields(w.try(assay(t), "doctor").stdout), " ") }

	wantContains(t, doctor(), "cache ok", "Jupyter absent", "Run 'assay install'", "Docker ok "+os.Getenv("DOCKER_HOST"))
	w.run(assay(t), "install")
	wantContains(t, doctor(), "Jupyter ok")

	var spec struct{ Argv []string }
	check(t, json.Unmarshal([]byte(w.read(".jupyter_data_dir/kernels/assay/kernel.json")), &spec))
	check(t, os.Remove(spec.Argv[0]))
	wantContains(t, doctor(), "Jupyter broken", "which does not start")
}

// The archive is the container's whole file system: no Go, no source, no shell, no network.
func TestReleaseArchiveNeedsNothingElse(t *testing.T) {
	dockertest.BaseImage(t)
	docker := testenv.Program(t, "docker")
	script, err := filepath.Abs("../../.ci/release")
	check(t, err)
	w := newWorkspace(t)
	w.env = append(w.env, "SOURCE_DATE_EPOCH=0")
	w.run(script, "v0.0.1-test", ".", "linux/"+runtime.GOARCH)
	w.run("sha256sum", "--check", "SHA256SUMS")

	name := "assay-v0.0.1-test-linux-" + runtime.GOARCH
	wantContains(t, w.run("tar", "-xOf", name+".tar.gz", name+"/NOTICES"), "==== Go", "==== github.com/traefik/yaegi@")
	image := strings.TrimSpace(w.run(docker, "import", name+".tar.gz"))
	defer w.run(docker, "rmi", image)
	inside := func(args ...string) string {
		return w.run(docker, append([]string{"run", "--rm", "--network=none", "--tmpfs=/tmp", "--workdir=/tmp", image, "/" + name + "/assay"}, args...)...)
	}
	wantContains(t, inside("version"), "assay v0.0.1-test ")
	wantContains(t, inside("card"), "sample (simulated)")
	wantContains(t, inside("run", "-e", `import "slices"; slices.Max([]int{len(Load("sample").ItemIDs()), 1})`), "300")
}
