package notebook

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	cellMarker = regexp.MustCompile(`^// ?%%(\s.*)?$`)
	cellType   = regexp.MustCompile(`\[(markdown|md|raw)\]`)
	optionKey  = regexp.MustCompile(`(?:^|\s)([\w.-]+)=`)
	// fileHeader matches what is there for other tools: a shebang line, a build
	// constraint and jupytext's settings.
	fileHeader = regexp.MustCompile(`\A(?:#!.*\n|//go:build .*\n|// -\*- coding.*\n|// ---\n(?://.*\n)*?// ---\n|[ \t]*\n)*`)
	// noCode matches a package clause with no code after it.
	noCode = regexp.MustCompile(`\A(?:package \w+)?\s*\z`)
)

// ParseScript reads Go source in jupytext's percent format, where a line such
// as one of these opens a cell:
//
//	// %%
//	// %% A title [markdown]
//	// %% tags=["parameters"]
//
// A script without such lines is a single cell.
func ParseScript(contents []byte) (*Notebook, error) {
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(contents))
	header := fileHeader.FindString(text)
	lines := strings.Split(text[len(header):], "\n")
	firstLine := 1 + strings.Count(header, "\n")

	notebook := &Notebook{Metadata: Object{}}
	cell, start := &Cell{Type: Code, Metadata: Object{}}, 0
	finish := func(end int) {
		cell.setSource(lines[start:end], firstLine+start)
		if start > 0 || !noCode.MatchString(cell.Source) {
			notebook.Cells = append(notebook.Cells, cell)
		}
	}
	inRawString := rawStringLines(lines)
	for i, line := range lines {
		marker := cellMarker.FindStringSubmatch(line)
		if marker == nil || inRawString[i] {
			continue
		}
		finish(i)
		var err error
		if cell, err = openCell(marker[1]); err != nil {
			return nil, fmt.Errorf("line %d: %w", firstLine+i, err)
		}
		start = i + 1
	}
	finish(len(lines))
	return notebook, nil
}

var commentOrLiteral = regexp.MustCompile(`//.*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|(?s:/\*.*?\*/)|` + "`[^`]*`")

// rawStringLines marks the lines that start inside a raw string, where a cell
// marker is only text.
func rawStringLines(lines []string) map[int]bool {
	text := strings.Join(lines, "\n")
	inside := map[int]bool{}
	line, counted := 0, 0
	for _, span := range commentOrLiteral.FindAllStringIndex(text, -1) {
		if text[span[0]] != '`' {
			continue
		}
		line += strings.Count(text[counted:span[0]], "\n")
		for range strings.Count(text[span[0]:span[1]], "\n") {
			line++
			inside[line] = true
		}
		counted = span[1]
	}
	return inside
}

// openCell reads what follows a marker: a title, a type, and key=JSON options.
func openCell(marker string) (*Cell, error) {
	cell := &Cell{Type: Code, Metadata: Object{}}
	title, options := marker, ""
	if key := optionKey.FindStringIndex(marker); key != nil {
		title, options = marker[:key[0]], marker[key[0]:]
	}
	switch cellType.FindString(title) {
	case "[markdown]", "[md]":
		cell.Type = Markdown
	case "[raw]":
		cell.Type = Raw
	}
	if title = strings.TrimSpace(cellType.ReplaceAllString(title, "")); title != "" {
		cell.Metadata["title"] = title
	}
	for strings.TrimSpace(options) != "" {
		key, rest, _ := strings.Cut(strings.TrimSpace(options), "=")
		var value any
		decoder := newDecoder([]byte(rest))
		if decoder.Decode(&value) != nil {
			return nil, fmt.Errorf(`the cell option %q needs a JSON value, as in tags=["parameters"]`, key)
		}
		cell.Metadata[key], options = value, rest[decoder.InputOffset():]
	}
	if tags, given := cell.Metadata["tags"]; given && !areTags(tags) {
		return nil, errors.New(`the cell's tags must be a list of different names without commas, as in tags=["parameters"]`)
	}
	cell.ID, _ = take[string](cell.Metadata, "id")
	return cell, nil
}

func areTags(value any) bool {
	tags, isList := value.([]any)
	for i, tag := range tags {
		if name, _ := tag.(string); name == "" || strings.Contains(name, ",") || slices.Contains(tags[:i], tag) {
			return false
		}
	}
	return isList
}

func (c *Cell) setSource(lines []string, firstLine int) {
	for len(lines) > 0 && strings.TrimSpace(lines[0]) == "" {
		lines, firstLine = lines[1:], firstLine+1
	}
	var source strings.Builder
	for _, line := range lines {
		if text, isComment := strings.CutPrefix(line, "//"); isComment && c.Type != Code {
			line = strings.TrimPrefix(text, " ")
		}
		source.WriteString(line + "\n")
	}
	c.Source, c.Line = strings.TrimRight(source.String(), " \t\n"), firstLine
}
