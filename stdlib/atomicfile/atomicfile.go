// Package atomicfile writes a file whole or not at all.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write fills a temporary file beside path and moves it into place, making the
// folder if need be. On any error, what was at path stays as it was.
func Write(path string, fill func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	old, statErr := os.Stat(path)
	if statErr == nil && !old.Mode().IsRegular() {
		return fmt.Errorf("cannot write %s: it is a folder or a device; choose another name", path)
	}
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return failed(path, err)
	}
	temporary, err := os.OpenFile(filepath.Join(folder, ".assay-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return failed(path, err)
	}
	defer os.Remove(temporary.Name())
	defer temporary.Close()
	if statErr == nil {
		_ = temporary.Chmod(old.Mode().Perm()) // not every file system has modes
	}

	buffer := bufio.NewWriter(temporary)
	if err := fill(buffer); err != nil {
		return err
	}
	for _, step := range []func() error{buffer.Flush, temporary.Sync, temporary.Close} {
		if err := step(); err != nil {
			return failed(path, err)
		}
	}
	if err := os.Rename(temporary.Name(), path); err != nil {
		return failed(path, err)
	}
	return nil
}

// WriteString is [Write] for content that is already made.
func WriteString(path, content string) error {
	return Write(path, func(w io.Writer) error {
		if _, err := io.WriteString(w, content); err != nil {
			return failed(path, err)
		}
		return nil
	})
}

// failed leaves the temporary file's name out of the message.
func failed(path string, err error) error {
	if onPath := (*fs.PathError)(nil); errors.As(err, &onPath) {
		err = onPath.Err
	}
	return fmt.Errorf("cannot write %s: %w; choose a folder that you can write to", path, err)
}
