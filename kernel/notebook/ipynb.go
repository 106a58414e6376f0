package notebook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	formatMajor = 4
	formatMinor = 5
)

// Parse reads the contents of a .ipynb file.
func Parse(contents []byte) (*Notebook, error) {
	contents, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), contents) // what fails here is no JSON either
	var file Object
	decoder := newDecoder(contents)
	if err := decoder.Decode(&file); err != nil {
		return nil, notNotebook(contents, err)
	}
	if len(bytes.TrimSpace(contents[decoder.InputOffset():])) > 0 {
		return nil, errors.New("not a Jupyter notebook: text follows its closing brace")
	}
	if major := integer(file["nbformat"]); major != formatMajor && major != 0 {
		return nil, fmt.Errorf("nbformat %d is not supported; convert it with 'jupyter nbconvert --to notebook'", major)
	}
	cells, ok := take[[]any](file, "cells")
	if !ok {
		return nil, errors.New(`not a Jupyter notebook: it has no list of "cells"`)
	}
	notebook := &Notebook{Metadata: takeMetadata(file), other: file}
	for i, fields := range cells {
		cell, err := parseCell(fields)
		if err != nil {
			return nil, fmt.Errorf("cell %d %w", i+1, err)
		}
		notebook.Cells = append(notebook.Cells, cell)
	}
	return notebook, nil
}

func newDecoder(contents []byte) *json.Decoder {
	decoder := json.NewDecoder(bytes.NewReader(contents))
	decoder.UseNumber()
	return decoder
}

func notNotebook(contents []byte, err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(contents[:min(len(contents), int(syntax.Offset))], []byte("\n"))
		return fmt.Errorf("not a Jupyter notebook: line %d: %w", line, err)
	}
	return errors.New("not a Jupyter notebook: it is empty, cut short or not a JSON object")
}

func parseCell(value any) (*Cell, error) {
	fields, _ := value.(Object)
	cell := &Cell{Metadata: takeMetadata(fields), other: fields}
	cell.ID, _ = take[string](fields, "id")
	if cell.Type, _ = take[string](fields, "cell_type"); cell.Type == "" {
		return nil, errors.New(`has no "cell_type"`)
	}
	source, _ := take[any](fields, "source")
	var ok bool
	if cell.Source, ok = joinLines(source); !ok && slices.Contains([]string{Code, Markdown, Raw}, cell.Type) { // a later type may have none
		return nil, errors.New(`has no text as its "source"`)
	}
	cell.Source = strings.ReplaceAll(cell.Source, "\r\n", "\n") // as some editors on Windows save it
	count, _ := take[any](fields, "execution_count")
	cell.ExecutionCount = integer(count)
	outputs, _ := take[[]any](fields, "outputs")
	for _, output := range outputs {
		if output, ok := output.(Object); ok {
			cell.Outputs = append(cell.Outputs, output)
		}
	}
	return cell, nil
}

// take removes a field from an object, and returns it if it has the type.
func take[T any](object Object, key string) (T, bool) {
	value, ok := object[key].(T)
	delete(object, key)
	return value, ok
}

func takeMetadata(object Object) Object {
	if metadata, ok := take[Object](object, "metadata"); ok {
		return metadata
	}
	return Object{}
}

func integer(value any) int {
	number, _ := value.(json.Number)
	whole, _ := number.Int64()
	return int(whole)
}

// joinLines reads text in either of nbformat's spellings: whole, or as lines.
func joinLines(value any) (string, bool) {
	lines, ok := value.([]any)
	if !ok {
		lines = []any{value}
	}
	var text strings.Builder
	for _, line := range lines {
		line, ok := line.(string)
		if !ok {
			return "", false
		}
		text.WriteString(line)
	}
	return text.String(), true
}

// Marshal returns the contents of a .ipynb file, laid out as Jupyter saves it.
// Cells without an id get one.
func (n *Notebook) Marshal() ([]byte, error) {
	n.assignIDs()
	cells := make([]Object, len(n.Cells))
	for i, cell := range n.Cells {
		cells[i] = cell.fields()
	}
	file := merged(n.other, Object{
		"cells":          cells,
		"metadata":       merged(n.Metadata),
		"nbformat":       formatMajor,
		"nbformat_minor": max(formatMinor, integer(n.other["nbformat_minor"])),
	})
	var contents bytes.Buffer
	encoder := json.NewEncoder(&contents)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	err := encoder.Encode(file)
	return contents.Bytes(), err
}

func (c *Cell) fields() Object {
	fields := merged(c.other, Object{"id": c.ID, "cell_type": c.Type, "metadata": merged(c.Metadata), "source": splitLines(c.Source)})
	if c.Type != Code {
		return fields
	}
	outputs := make([]Object, len(c.Outputs))
	for i, output := range c.Outputs {
		outputs[i] = withLines(output)
	}
	fields["outputs"], fields["execution_count"] = outputs, nil
	if c.ExecutionCount > 0 {
		fields["execution_count"] = c.ExecutionCount
	}
	return fields
}

// withLines splits an output's text into lines, which diff well.
func withLines(output Object) Object {
	output = merged(output)
	if text, ok := output["text"].(string); ok {
		output["text"] = splitLines(text)
	}
	if forms, ok := output["data"].(Object); ok {
		forms = merged(forms)
		for mimeType, form := range forms {
			text, ok := form.(string)
			if ok && (strings.HasPrefix(mimeType, "text/") || mimeType == "image/svg+xml" || mimeType == "application/javascript") {
				forms[mimeType] = splitLines(text)
			}
		}
		output["data"] = forms
	}
	return output
}

func splitLines(text string) []string { return slices.AppendSeq([]string{}, strings.Lines(text)) }

// merged is never nil, since nbformat allows no null for an object.
func merged(objects ...Object) Object {
	all := Object{}
	for _, object := range objects {
		maps.Copy(all, object)
	}
	return all
}
