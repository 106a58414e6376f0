package assist

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/assay-kernel/assay/kernel/bindings"
	"github.com/assay-kernel/assay/kernel/session"
)

func completeString(_ *session.Session, source string, cursor int, open surroundings) Completion {
	start := open.quote + 1
	if open.afterImport {
		return Choose(named("module", bindings.Paths()), source, start, cursor)
	}
	return Choose(Paths(source[start:cursor]), source, start, cursor)
}

func named(kind string, names []string) []Match {
	matches := make([]Match, len(names))
	for i, name := range names {
		matches[i] = Match{Text: name, Kind: kind}
	}
	return matches
}

// Paths offers the entries of the folder in which a partly typed path lies.
func Paths(typed string) []Match {
	folder, name := filepath.Split(typed)
	entries, _ := os.ReadDir(filepath.Clean(folder))
	var paths []string
	for _, entry := range entries {
		switch {
		case strings.HasPrefix(entry.Name(), ".") && !strings.HasPrefix(name, "."):
		case entry.IsDir():
			paths = append(paths, folder+entry.Name()+"/")
		default:
			paths = append(paths, folder+entry.Name())
		}
	}
	return named("path", paths)
}
