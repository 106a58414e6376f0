// Package newfile writes files without ever replacing one, since a file that
// exists may hold the user's work.
package newfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Write makes the file and its folders, and reports false if it was there.
func Write(path string, contents []byte) (made bool, err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return false, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	_, err = file.Write(contents)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path)
	}
	return err == nil, err
}
