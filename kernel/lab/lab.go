// Package lab opens JupyterLab on a copy of the notebooks.
package lab

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/assay-kernel/assay/kernel/internal/newfile"
	"github.com/assay-kernel/assay/kernel/kernelspec"
	"github.com/assay-kernel/assay/kernel/notebook"
)

const firstNotebook = "tour.ipynb"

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

	jupyter := launcher.command(append([]string{"--LabApp.default_url=/lab/tree/" + firstNotebook}, arguments...)...)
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
	defer signal.Stop(signals)
	if err := command.Start(); err != nil {
		return err
	}
	exited := make(chan error)
	go func() { exited <- command.Wait() }()
	for askedToStop := false; ; askedToStop = true {
		select {
		case received := <-signals:
			if received == syscall.SIGTERM {
				_ = command.Process.Signal(received)
			}
		case err := <-exited:
			if askedToStop {
				return nil // some launchers report the signal as a failure
			}
			return err
		}
	}
}

// copyMissing never touches a file that exists, which may hold the user's work.
func copyMissing(notebooks fs.FS, folder string) error {
	return fs.WalkDir(notebooks, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !notebook.IsNotebookName(name) {
			return err
		}
		contents, err := fs.ReadFile(notebooks, name)
		if err != nil {
			return err
		}
		_, err = newfile.Write(filepath.Join(folder, filepath.FromSlash(name)), contents)
		return err
	})
}
