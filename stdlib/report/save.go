package report

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/assay-kernel/assay/stdlib/atomicfile"
)

// Save writes the report as JSON, HTML, Markdown, LaTeX or text, by the path's
// extension.
func (r *Report) Save(path string) error {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".json":
		return SaveJSON(r, path)
	case ".html":
		return atomicfile.WriteString(path, r.page())
	case ".md":
		return atomicfile.WriteString(path, r.Markdown())
	case ".tex":
		return atomicfile.WriteString(path, r.LaTeX())
	case ".txt":
		return atomicfile.WriteString(path, r.Text()+"\n")
	}
	return fmt.Errorf("cannot write %s: a result is saved as .json, .html, .md, .tex or .txt; end the name with one of those", path)
}

// SaveJSON writes a report, or a document made of reports, indented.
func SaveJSON(document json.Marshaler, path string) error {
	text, err := json.MarshalIndent(document, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.WriteString(path, string(text)+"\n")
}
