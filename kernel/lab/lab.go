// Package lab opens JupyterLab on a copy of the notebooks.
package lab

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/assay-kernel/assay/kernel/kernelspec"
	"github.com/assay-kernel/assay/kernel/notebook"
)

const firstNotebook = "tour.ipynb"

var errNoJupyter = errors.New("JupyterLab was not found; install it with 'pip install jupyterlab', or install uv, pixi or micromamba, which can fetch it")

// Open registers the kernel, copies the notebooks that the folder lacks, and
// runs JupyterLab there with the arguments until it quits.
func Open(notebooks fs.FS, folder string, arguments []string, log io.Writer) error {
	launcher, err := findLauncher(log)
	if err != nil {
		return err
	}
	if _, err := kernelspec.Install(""); err != nil {
		return err
	}
	if err := copyMissing(notebooks, folder); err != nil {
		return fmt.Errorf("cannot copy the notebooks: %w; name another folder", err)
	}
	fmt.Fprintf(log, "Opening JupyterLab in %s. Stop it with Ctrl-C.\n", folder)

	arguments = slices.Concat(launcher[1:], []string{"--LabApp.default_url=/lab/tree/" + firstNotebook}, arguments)
	jupyter := exec.Command(launcher[0], arguments...)
	jupyter.Dir, jupyter.Stdin, jupyter.Stdout, jupyter.Stderr = folder, os.Stdin, log, log
	if err := runAttached(jupyter); err != nil {
		return fmt.Errorf("JupyterLab stopped: %w; its own messages are above", err)
	}
	return nil
}

// runAttached outlives Ctrl-C, which the terminal also sends to the command,
// and passes on a request to terminate, which it does not.
func runAttached(command *exec.Cmd) error {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	defer close(signals)
	defer signal.Stop(signals)
	if err := command.Start(); err != nil {
		return err
	}
	go func() {
		for received := range signals {
			if received == syscall.SIGTERM {
				_ = command.Process.Signal(received)
			}
		}
	}()
	return command.Wait()
}

// findLauncher returns the command line that starts JupyterLab.
func findLauncher(log io.Writer) ([]string, error) {
	for _, launcher := range [][]string{
		{"jupyter-lab"},
		{"jupyter-notebook"},
		{"uv", "tool", "run", "--from", "jupyterlab", "jupyter-lab"},
		{"pixi", "exec", "--spec", "jupyterlab", "--", "jupyter-lab"},
	} {
		if _, err := exec.LookPath(launcher[0]); err == nil {
			return launcher, nil
		}
	}
	if _, err := exec.LookPath("micromamba"); err != nil {
		return nil, errNoJupyter
	}
	return micromambaLauncher(log)
}

// micromambaLauncher keeps an environment in the cache, since micromamba has
// no throwaway ones.
func micromambaLauncher(log io.Writer) ([]string, error) {
	cache := os.Getenv("ASSAY_CACHE")
	if cache == "" {
		userCache, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("%w; set ASSAY_CACHE", err)
		}
		cache = filepath.Join(userCache, "assay")
	}
	prefix, err := filepath.Abs(filepath.Join(cache, "jupyterlab"))
	if err != nil {
		return nil, err
	}
	ready := filepath.Join(prefix, ".ready")
	if _, err := os.Stat(ready); err != nil {
		fmt.Fprintf(log, "Installing JupyterLab from conda-forge into %s.\n", prefix)
		create := exec.Command("micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge", "jupyterlab")
		create.Stdout, create.Stderr = log, log
		if err := create.Run(); err != nil {
			return nil, fmt.Errorf("micromamba could not install JupyterLab: %w; check the network and try again", err)
		}
		if err := os.WriteFile(ready, nil, 0o644); err != nil {
			return nil, err
		}
	}
	return []string{"micromamba", "run", "--prefix", prefix, "jupyter-lab"}, nil
}

// copyMissing never touches a file that exists: it may hold the user's work.
func copyMissing(notebooks fs.FS, folder string) error {
	return fs.WalkDir(notebooks, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !notebook.IsNotebookName(name) {
			return err
		}
		contents, err := fs.ReadFile(notebooks, name)
		if err != nil {
			return err
		}
		return createNew(filepath.Join(folder, filepath.FromSlash(name)), contents)
	})
}

func createNew(path string, contents []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	_, err = file.Write(contents)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path)
	}
	return err
}
