package task

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const jsonShapes = "expected JSON lines, a JSON array, or a JSON object keyed by instance_id"

// jsonRows reads records in any of the three shapes.
func jsonRows(data []byte) ([]*row, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	// A decoder would replace the bad bytes, and with them a patch's meaning.
	if err != nil || !utf8.Valid(data) {
		return nil, errors.New("not UTF-8 text; save it as UTF-8 JSON")
	}
	var rows []*row
	lines := lineCounter{data: data}
	decoder := json.NewDecoder(bytes.NewReader(data))
	for {
		rest := bytes.TrimLeft(data[decoder.InputOffset():], " \t\r\n")
		line := lines.at(len(data) - len(rest))
		var value any
		err := decoder.Decode(&value)
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w; %s", line+linesBeforeFault(rest), err, jsonShapes)
		}
		found, err := rowsOf(value, fmt.Sprintf("line %d", line))
		if err != nil {
			return nil, err
		}
		rows = append(rows, found...)
	}
}

// rowsOf returns the records in one top-level value.
func rowsOf(value any, place string) ([]*row, error) {
	switch value := value.(type) {
	case []any:
		rows := make([]*row, len(value))
		for i, element := range value {
			fields, ok := element.(map[string]any)
			if !ok {
				return nil, fmt.Errorf("entry %d is not an object; %s", i+1, jsonShapes)
			}
			rows[i] = &row{place: fmt.Sprintf("entry %d", i+1), fields: fields}
		}
		return rows, nil
	case map[string]any:
		if isKeyed(value) {
			return keyedRows(value)
		}
		return []*row{{place: place, fields: value}}, nil
	}
	return nil, fmt.Errorf("%s is not an object; %s", place, jsonShapes)
}

func isKeyed(object map[string]any) bool {
	for _, member := range object {
		if _, ok := member.(map[string]any); !ok {
			return false
		}
	}
	return true
}

func keyedRows(object map[string]any) ([]*row, error) {
	var rows []*row
	for _, id := range slices.Sorted(maps.Keys(object)) {
		fields := object[id].(map[string]any)
		if inner := fields["instance_id"]; inner != nil && inner != id {
			return nil, fmt.Errorf("entry %q has instance_id %#v; make the two agree", id, inner)
		}
		fields["instance_id"] = id
		rows = append(rows, &row{place: fmt.Sprintf("entry %q", id), fields: fields})
	}
	return rows, nil
}

// linesBeforeFault counts the whole lines of a broken value that are sound.
func linesBeforeFault(value []byte) int {
	syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(value, new(any)))
	if !ok || syntax.Offset == 0 {
		return 0
	}
	return bytes.Count(value[:syntax.Offset-1], []byte("\n"))
}

// lineCounter turns increasing offsets into line numbers in one pass.
type lineCounter struct {
	data           []byte
	offset, breaks int
}

func (c *lineCounter) at(offset int) int {
	c.breaks += bytes.Count(c.data[c.offset:offset], []byte("\n"))
	c.offset = offset
	return c.breaks + 1
}
