package card

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay-kernel/assay/stdlib/atomicfile"
	"github.com/assay-kernel/assay/stdlib/report"
	"github.com/assay-kernel/assay/stdlib/words"
)

// The names in a card's folder.
const (
	PageFile     = "card.html"
	JSONFile     = "card.json"
	InputsFolder = "inputs"
)

// IsFolder says whether [Card.Save] would write a folder or one file at path.
// It is an error if it could write neither.
func IsFolder(path string) (bool, error) {
	info, err := os.Stat(path)
	switch {
	case path == "":
	case err == nil && info.IsDir():
		return true, nil
	case slices.Contains([]string{".html", ".md", ".json"}, extension(path)):
		return false, nil
	case err == nil:
		return false, fmt.Errorf("cannot write a card to %q: it is a file; end the name with .html, .md or .json, or name a folder", path)
	case extension(path) == "":
		return true, nil
	}
	return false, fmt.Errorf("cannot write a card to %q; end the name with .html, .md or .json, or with / for a folder", path)
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// Save writes the card as a .html, .md or .json file, or as a folder with
// card.html and card.json. It returns the paths written.
func (c *Card) Save(path string) ([]string, error) {
	folder, err := IsFolder(path)
	switch {
	case err != nil:
	case folder:
		return c.SaveFolder(path, path)
	case extension(path) == ".json":
		err = report.SaveJSON(c, path)
	case extension(path) == ".md":
		err = atomicfile.WriteString(path, c.Markdown())
	default:
		err = atomicfile.WriteString(path, c.Page())
	}
	if err != nil {
		return nil, err
	}
	return []string{path}, nil
}

// SaveFolder writes the page and the JSON, and copies the card's inputs and
// notebooks from the folder stage. A file that is in the way, and is not as an
// earlier card left it, is moved to a new subfolder. It returns what it wrote,
// in words.
func (c *Card) SaveFolder(path, stage string) ([]string, error) {
	folder := openDestination(path)
	if err := c.fill(folder, stage); err != nil {
		return nil, err
	}
	folder.removeStale()

	written := []string{filepath.Join(path, PageFile), filepath.Join(path, JSONFile)}
	if c.Origin.Notebooks {
		written = append(written, words.Count(len(c.Sections), "notebook"))
	}
	if slices.ContainsFunc(c.Origin.Inputs, Input.IsCopy) {
		written = append(written, "copies of your files in "+filepath.Join(path, InputsFolder))
	}
	if folder.kept != "" {
		written = append(written, "your files that were in the way in "+folder.kept)
	}
	return written, nil
}

// fill writes the JSON last, and that lists the other files, so a folder that
// was left half written does not verify.
func (c *Card) fill(folder *destination, stage string) error {
	var names []string
	for _, input := range c.Origin.Inputs {
		if input.IsCopy() {
			names = append(names, input.Name)
		}
	}
	for _, section := range c.Sections {
		if name := c.Notebook(section.ID); name != "" {
			names = append(names, name)
		}
	}
	for _, name := range names {
		content, err := os.ReadFile(filepath.Join(stage, name))
		if err == nil {
			err = folder.write(name, content)
		}
		if err != nil {
			return err
		}
	}
	if err := folder.write(PageFile, []byte(c.Page())); err != nil {
		return err
	}
	text, err := c.marshal(folder.written)
	if err != nil {
		return err
	}
	var indented bytes.Buffer
	if err := json.Indent(&indented, append(text, '\n'), "", "  "); err != nil {
		return err
	}
	return folder.write(JSONFile, indented.Bytes())
}
