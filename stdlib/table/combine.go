package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Slice returns the rows from one position up to another.
func (c Column) Slice(from, to int) Column {
	if c.kind == Text {
		c.texts = c.texts[from:to:to]
	} else {
		c.numbers = c.numbers[from:to:to]
	}
	return c
}

// Same reports whether a row holds what a row of another column does. Two
// missing values are the same.
func (c Column) Same(row int, other Column, otherRow int) bool {
	if c.kind == Text || c.kind != other.kind {
		return c.Text(row) == other.Text(otherRow)
	}
	a, b := c.numbers[row], other.numbers[otherRow]
	return a == b || a != a && b != b
}

func (c Column) blank() bool {
	for row := range c.Len() {
		if !c.Missing(row) {
			return false
		}
	}
	return true
}

// Concat returns one column after another, under the first one's name. Integers
// and numbers make numbers; any other mixture makes text.
func Concat(first Column, rest ...Column) Column {
	if len(rest) == 0 {
		return first
	}
	parts := append([]Column{first}, rest...)
	whole, rows, settled := Column{name: first.name, kind: first.kind}, 0, false
	for _, part := range parts {
		rows += part.Len()
		switch {
		case part.blank():
		case !settled:
			whole.kind, whole.style, settled = part.kind, part.style, true
		case part.kind == whole.kind:
		case part.kind.numeric() && whole.kind.numeric():
			whole.kind = Number
		default:
			whole.kind = Text
		}
	}
	for _, part := range parts {
		switch {
		case whole.kind == Text && part.kind == Text:
			whole.texts = append(slices.Grow(whole.texts, rows-len(whole.texts)), part.texts...)
		case whole.kind == Text:
			whole.texts = append(whole.texts, part.Texts()...)
		case part.kind == Text:
			whole.numbers = append(whole.numbers, part.Numbers()...)
		default:
			whole.numbers = append(slices.Grow(whole.numbers, rows-len(whole.numbers)), part.numbers...)
		}
	}
	return whole
}

func (k Kind) numeric() bool { return k == Number || k == Integer }

// Stack returns the rows of one table after another's. A column that a table
// lacks is missing in its rows.
func Stack(tables ...*Table) *Table {
	var columns []Column
	seen := map[string]bool{}
	for _, t := range tables {
		for _, name := range t.Names() {
			if seen[name] {
				continue
			}
			seen[name] = true
			parts := Each(tables, func(t *Table) Column {
				if column, ok := t.Lookup(name); ok {
					return column
				}
				return Column{name: name, texts: make([]string, t.Len())}
			})
			columns = append(columns, Concat(parts[0], parts[1:]...))
		}
	}
	return &Table{columns: columns}
}

// keys returns a text for each row that is equal where the named columns are.
func (t *Table) keys(names []string) ([]string, error) {
	by, err := t.Select(names...)
	if err != nil {
		return nil, err
	}
	return Each(Sequence(t.Len()), func(row int) string {
		return strings.Join(Each(by.columns, func(c Column) string { return strconv.Quote(c.Text(row)) }), ", ")
	}), nil
}

// Join adds the columns of another table, from its one row with the same
// values in the key columns. It also counts the rows that have no such row,
// which get missing values. A missing key matches nothing.
func (t *Table) Join(other *Table, keys ...string) (joined *Table, unmatched int, err error) {
	ours, err := t.keys(keys)
	if err != nil {
		return nil, 0, err
	}
	theirs, err := other.keys(keys)
	if err != nil {
		return nil, 0, err
	}
	by, _ := other.Select(keys...)
	position := make(map[string]int, len(theirs))
	for row, key := range theirs {
		if slices.ContainsFunc(by.columns, func(c Column) bool { return c.Missing(row) }) {
			continue
		}
		if position[key] > 0 {
			return nil, 0, fmt.Errorf("the table to join has two rows for %s; keep one, or join by more columns", key)
		}
		position[key] = row + 1
	}
	rows := Each(ours, func(key string) int {
		if position[key] == 0 {
			unmatched++
		}
		return position[key] - 1
	})
	columns := t.Columns()
	for _, column := range other.Take(rows).columns {
		if slices.Contains(keys, column.name) {
			continue
		}
		if t.position(column.name) >= 0 {
			column.name += "_2"
		}
		columns = append(columns, column)
	}
	joined, err = New(columns...)
	return joined, unmatched, err
}
