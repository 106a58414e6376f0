package card

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/assay-kernel/assay/stdlib/atomicfile"
	"github.com/assay-kernel/assay/stdlib/report"
)

// CheckPath says whether [Card.Save] knows what to write at path.
func CheckPath(path string) error {
	_, err := files(path)
	return err
}

// Save writes the card as a .html, .md or .json file, or as a folder with
// card.html and card.json. It returns the files written.
func (c *Card) Save(path string) ([]string, error) {
	paths, err := files(path)
	if err != nil {
		return nil, err
	}
	for _, file := range paths {
		switch extension(file) {
		case ".json":
			err = report.SaveJSON(c, file)
		case ".md":
			err = atomicfile.WriteString(file, c.Markdown())
		default:
			err = atomicfile.WriteString(file, c.Page())
		}
		if err != nil {
			return nil, err
		}
	}
	return paths, nil
}

func files(path string) ([]string, error) {
	info, err := os.Stat(path)
	switch folder := err == nil && info.IsDir(); {
	case path == "":
	case folder || extension(path) == "":
		return []string{filepath.Join(path, "card.html"), filepath.Join(path, "card.json")}, nil
	case extension(path) == ".html" || extension(path) == ".md" || extension(path) == ".json":
		return []string{path}, nil
	}
	return nil, fmt.Errorf("cannot write a card to %q; end the name with .html, .md or .json, or with / for a folder", path)
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }
