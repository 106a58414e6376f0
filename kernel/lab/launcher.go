package lab

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/assay-kernel/assay/stdlib/cache"
)

const labProgram = "jupyter-lab"

var errNoJupyter = errors.New("JupyterLab was not found; install it with 'pip install jupyterlab', or install uv, pixi or micromamba, which can fetch it")

// launcher is a way to run Jupyter.
type launcher struct {
	prefix   []string // empty where it is on PATH
	frontend string
}

func (l launcher) command(arguments ...string) *exec.Cmd {
	words := slices.Concat(l.prefix, []string{l.frontend}, arguments)
	return exec.Command(words[0], words[1:]...)
}

func findLauncher(log io.Writer) (launcher, error) {
	for _, candidate := range []launcher{
		{nil, labProgram},
		{nil, "jupyter-notebook"},
		{[]string{"uv", "tool", "run", "--from", "jupyterlab"}, labProgram},
		{[]string{"pixi", "exec", "--spec", "jupyterlab", "--"}, labProgram},
	} {
		if candidate.command().Err == nil {
			return candidate, nil
		}
	}
	if _, err := exec.LookPath("micromamba"); err != nil {
		return launcher{}, errNoJupyter
	}
	return micromambaLauncher(log)
}

// micromambaLauncher keeps an environment in the cache, since micromamba has
// no throwaway ones.
func micromambaLauncher(log io.Writer) (launcher, error) {
	prefix, err := cache.Path("jupyterlab")
	if err != nil {
		return launcher{}, err
	}
	ready := filepath.Join(prefix, ".ready")
	if _, err := os.Stat(ready); err != nil {
		fmt.Fprintf(log, "Installing JupyterLab from conda-forge into %s.\n", prefix)
		create := exec.Command("micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge", "jupyterlab")
		create.Stdout, create.Stderr = log, log
		if err := create.Run(); err != nil {
			return launcher{}, fmt.Errorf("micromamba could not install JupyterLab: %w; check the network and try again", err)
		}
		if err := os.WriteFile(ready, nil, 0o644); err != nil {
			return launcher{}, err
		}
	}
	return launcher{[]string{"micromamba", "run", "--prefix", prefix}, labProgram}, nil
}
