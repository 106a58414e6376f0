package recipe

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/assay-kernel/assay/stdlib/card"
	"github.com/assay-kernel/assay/stdlib/formats"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/table"
)

// filesRead returns the file or folder to read in place of the source, and the
// files that gave the responses. All are absolute. A pipe has no files.
func filesRead(ctx context.Context, source string, m *responses.Responses) (read string, files []string, err error) {
	if read, err = filepath.Abs(source); err != nil {
		return "", nil, err
	}
	listed, err := formats.Expand(ctx, source)
	if err != nil {
		return "", nil, err
	}
	if listed == nil {
		if info, err := os.Stat(read); err == nil && info.Mode().IsRegular() {
			listed = []string{read}
		}
	}

	wanted := map[responses.File]bool{}
	for _, file := range m.Provenance().Files {
		wanted[responses.File{Name: path.Base(file.Name), SHA256: file.SHA256}] = true
	}
	names := map[string]bool{}
	for file := range wanted {
		names[file.Name] = true
	}
	seen := map[string]bool{}
	take := func(file string) {
		if file, _ = filepath.Abs(file); seen[file] || !names[filepath.Base(file)] {
			return
		}
		seen[file] = true
		if hash, err := card.HashFile(file); err == nil && wanted[responses.File{Name: filepath.Base(file), SHA256: hash}] {
			files = append(files, file)
		}
	}
	for _, file := range listed {
		take(file)
	}
	if _, err := os.Stat(read); err != nil && len(files) > 0 { // a glob
		read = commonPath(table.Each(files, filepath.Dir))
	}

	// Some tools keep metadata beside their results, or one folder up.
	for _, file := range files {
		delete(names, filepath.Base(file))
	}
	for _, file := range slices.Clone(files) {
		for name := range names {
			take(filepath.Join(file, "..", name))
			take(filepath.Join(file, "..", "..", name))
		}
	}
	slices.Sort(files)
	return read, files, nil
}

// commonPath returns the deepest path that is, or holds, all the others.
func commonPath(paths []string) string {
	common := paths[0]
	for _, other := range paths {
		for common != filepath.Dir(common) {
			if inside, err := filepath.Rel(common, other); err == nil && filepath.IsLocal(inside) {
				break
			}
			common = filepath.Dir(common)
		}
	}
	return common
}
