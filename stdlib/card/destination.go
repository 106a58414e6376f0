package card

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/assay-kernel/assay/stdlib/atomicfile"
	"github.com/assay-kernel/assay/stdlib/responses"
)

// A destination is a folder that may hold an earlier card, and the user's files.
type destination struct {
	path    string
	earlier map[string]string // the hash of each file of that card not yet replaced
	written []responses.File
	kept    string // the subfolder of the files that were in the way
}

func openDestination(path string) *destination {
	d := &destination{path: path, earlier: map[string]string{}}
	saved, err := Read(filepath.Join(path, JSONFile))
	if err != nil {
		return d
	}
	d.earlier[JSONFile], _ = HashFile(filepath.Join(path, JSONFile))
	for _, file := range saved.Files {
		isNotebook := filepath.Base(file.Name) == file.Name && extension(file.Name) == ".ipynb"
		if isNotebook || file.Name == PageFile || (Input{Name: file.Name}).IsCopy() {
			d.earlier[file.Name] = file.SHA256
		}
	}
	return d
}

func (d *destination) write(name string, content []byte) error {
	digest := sha256.Sum256(content)
	hash, path := hex.EncodeToString(digest[:]), filepath.Join(d.path, name)
	earlier := d.earlier[name]
	delete(d.earlier, name)
	if info, err := os.Lstat(path); err == nil {
		found := "unreadable"
		if info.Mode().IsRegular() {
			if readable, err := HashFile(path); err == nil {
				found = readable
			}
		}
		switch {
		case found == earlier:
		case found != hash:
			if err := d.keep(name); err != nil {
				return fmt.Errorf("%s is in the way, and cannot be moved (%w); choose another folder", path, err)
			}
		case (Input{Name: name}).IsCopy():
			return nil // the user's original, which a later card must not take for a copy
		}
	}
	d.written = append(d.written, responses.File{Name: name, SHA256: hash})
	return atomicfile.WriteString(path, string(content))
}

func (d *destination) keep(name string) error {
	for n := 1; d.kept == ""; n++ {
		path := filepath.Join(d.path, fmt.Sprint("replaced-", n))
		if err := os.Mkdir(path, 0o777); err == nil {
			d.kept = path
		} else if !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	to := filepath.Join(d.kept, name)
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	return os.Rename(filepath.Join(d.path, name), to)
}

// removeStale removes what only the earlier card needed, if it is unchanged. A
// file that stays does no harm, so errors are passed over.
func (d *destination) removeStale() {
	root, err := os.OpenRoot(d.path)
	if err != nil {
		return
	}
	defer root.Close()
	for name, hash := range d.earlier {
		if info, err := root.Lstat(name); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if found, _ := HashFile(filepath.Join(d.path, name)); found != hash {
			continue
		}
		// Folders go too, as long as they are empty.
		for name != "." && root.Remove(name) == nil {
			name = filepath.Dir(name)
		}
	}
}

// HashFile returns a file's sha256, in hexadecimal.
func HashFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return "", err
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}
