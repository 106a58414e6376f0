// Package need reads the columns that an analysis needs, and says how to
// supply those that are missing.
package need

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/words"
)

// Metadata returns a column of the systems' or the items' table that has some
// value. The meaning says what it would hold.
func Metadata(metadata *table.Table, name, meaning string) (table.Column, error) {
	if column, ok := Filled(metadata, name); ok {
		return column, nil
	}
	return table.Column{}, fmt.Errorf("the %ss have no column %q (%s); %s", metadata.Names()[0], name, meaning, Remedy(metadata, name))
}

// Remedy says how to add a column to the systems' or the items' table.
func Remedy(metadata *table.Table, name string) string {
	return fmt.Sprintf(`add it to the file as %s.%s, or with m.Join(LoadTable("%[1]ss.csv"))`, metadata.Names()[0], name)
}

// Filled returns a column if it is there and has some value.
func Filled(t *table.Table, name string) (table.Column, bool) {
	column, ok := t.Lookup(name)
	return column, ok && len(column.Levels()) > 0
}

// Texts returns a column's values, which are all empty if it is not there.
func Texts(t *table.Table, name string) []string {
	if column, ok := t.Lookup(name); ok {
		return column.Texts()
	}
	return make([]string, t.Len())
}

// Absent returns the ids that are not among the known ones.
func Absent(ids, known []string) []string {
	isKnown := make(map[string]bool, len(known))
	for _, id := range known {
		isKnown[id] = true
	}
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return isKnown[id] })
}

// Dates is [Metadata] for a column that must hold dates.
func Dates(metadata *table.Table, name, meaning string) (table.Column, error) {
	column, err := Metadata(metadata, name, meaning)
	if err == nil && column.Kind() != table.Time {
		if column = column.Infer(); column.Kind() != table.Time {
			err = fmt.Errorf("the %ss' column %q holds %s, not dates; write every value as 2024-03-31, or leave it empty", metadata.Names()[0], name, column.Kind())
		}
	}
	return column, err
}

// Column returns a column of a user's table.
func Column(t *table.Table, name, meaning string) (table.Column, error) {
	column, ok := t.Lookup(name)
	if !ok {
		return column, fmt.Errorf("the table has no column %q (%s), only %s; add it, or rename the one that holds this", name, meaning, words.List(t.Names(), 8))
	}
	return column, nil
}

// Flags is [Column] for yes and no, which it returns as 1 and 0, with NaN for
// an empty cell.
func Flags(t *table.Table, name, meaning string) ([]float64, error) {
	column, err := Column(t, name, meaning)
	if err != nil {
		return nil, err
	}
	flags := make([]float64, column.Len())
	for row, text := range column.Texts() {
		switch strings.ToLower(strings.TrimSpace(text)) {
		case "true", "yes", "y", "1":
			flags[row] = 1
		case "false", "no", "n", "0":
		default:
			if flags[row] = math.NaN(); !table.IsMissing(strings.TrimSpace(text)) {
				return nil, fmt.Errorf("column %q, row %d: %q is neither true nor false; write one of those, or leave it empty", name, row+1, words.Shorten(text, 40))
			}
		}
	}
	return flags, nil
}

// Numbers is [Column] for numbers, with NaN for an empty cell.
func Numbers(t *table.Table, name, meaning string) ([]float64, error) {
	column, err := Column(t, name, meaning)
	if err != nil {
		return nil, err
	}
	if column.Kind() == table.Text {
		column = column.Infer()
	}
	if kind := column.Kind(); kind != table.Number && kind != table.Integer && len(column.Levels()) > 0 {
		return nil, fmt.Errorf("column %q (%s) holds %s; write plain numbers, and leave unknown ones empty", name, meaning, kind)
	}
	return column.Numbers(), nil
}
