// Package notebook reads and writes Jupyter notebooks (nbformat 4.5), and reads
// Go scripts in the percent format as notebooks.
package notebook

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/assay-kernel/assay/stdlib/atomicfile"
)

// Object is a JSON object. Numbers read from a file keep their spelling.
type Object = map[string]any

// The types of cell.
const (
	Code     = "code"
	Markdown = "markdown"
	Raw      = "raw"
)

// maxFileSize bounds the memory that reading a file can take.
const maxFileSize = 512 << 20

// Notebook is a list of cells. Fields of the file that it does not name are
// written back unchanged.
type Notebook struct {
	Cells    []*Cell
	Metadata Object

	other Object
}

// Cell is one piece of code or text.
type Cell struct {
	ID       string
	Type     string
	Source   string
	Metadata Object
	// ExecutionCount is 0 for a cell that has not run.
	ExecutionCount int
	Outputs        []Object
	// Line is where the cell starts in its script, or 0.
	Line int

	other Object
}

// HasTag reports whether the cell's metadata lists the tag.
func (c *Cell) HasTag(tag string) bool {
	tags, _ := c.Metadata["tags"].([]any)
	return slices.ContainsFunc(tags, func(other any) bool { return other == any(tag) })
}

// FromCode returns a notebook of one code cell.
func FromCode(source string) *Notebook {
	return &Notebook{Cells: []*Cell{{Type: Code, Source: source, Metadata: Object{}}}, Metadata: Object{}}
}

// IsNotebookName reports whether a file's name ends in .ipynb.
func IsNotebookName(path string) bool { return strings.EqualFold(filepath.Ext(path), ".ipynb") }

// beginsAsJSON knows a notebook that a browser saved as .json or .txt.
var beginsAsJSON = regexp.MustCompile(`\A\s*\{\s*"\w+"\s*:`)

// Read reads a notebook, or a script if neither the name nor the text is a notebook's.
func Read(path string) (*Notebook, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	parse := ParseScript
	if IsNotebookName(path) || beginsAsJSON.Match(text) {
		parse = Parse
	}
	notebook, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return notebook, nil
}

// readText undoes the byte order marks and UTF-16 that Windows tools write.
func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	tooLarge := fmt.Errorf("%s is larger than %d MiB; clear its outputs first", path, maxFileSize>>20)
	if info, err := file.Stat(); err == nil && info.Size() > maxFileSize {
		return nil, tooLarge
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileSize+1))
	switch {
	case err != nil:
		return nil, err
	case len(text) > maxFileSize:
		return nil, tooLarge
	case bytes.IndexByte(text, 0) >= 0:
		return nil, fmt.Errorf("%s is not text; give a .ipynb notebook or a .go script", path)
	}
	if line := firstInvalidLine(text); line > 0 {
		return nil, fmt.Errorf("%s: line %d is not UTF-8; save the file in that encoding", path, line)
	}
	return text, nil
}

func firstInvalidLine(text []byte) int {
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if !utf8.Valid(line) {
			return number
		}
	}
	return 0
}

// Write replaces the file in one step, so a failure leaves the old one whole.
func (n *Notebook) Write(path string) error {
	contents, err := n.Marshal()
	if err != nil {
		return err
	}
	return atomicfile.WriteString(path, string(contents))
}

var validID = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// assignIDs names each cell that lacks a valid id of its own after its source,
// so that editing one cell of a script changes no other cell's id.
func (n *Notebook) assignIDs() {
	owners := map[string]*Cell{}
	for _, cell := range n.Cells {
		if validID.MatchString(cell.ID) && owners[cell.ID] == nil {
			owners[cell.ID] = cell
		}
	}
	repeats := map[string]int{}
	for _, cell := range n.Cells {
		for owners[cell.ID] != cell {
			sum := sha256.Sum256(fmt.Appendf(nil, "%d %s", repeats[cell.Source], cell.Source))
			repeats[cell.Source]++
			if cell.ID = hex.EncodeToString(sum[:4]); owners[cell.ID] == nil {
				owners[cell.ID] = cell
			}
		}
	}
}
