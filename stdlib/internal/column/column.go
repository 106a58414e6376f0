// Package column makes a table's columns from a slice of records.
package column

import "github.com/assay-kernel/assay/stdlib/table"

// Texts returns one text field of each record.
func Texts[R any](name string, records []R, field func(R) string) table.Column {
	return table.Texts(name, collect(records, field))
}

// Numbers returns one number field of each record.
func Numbers[R any](name string, records []R, field func(R) float64) table.Column {
	return table.Numbers(name, collect(records, field))
}

// Integers returns one integer field of each record.
func Integers[R any](name string, records []R, field func(R) int) table.Column {
	return table.Integers(name, collect(records, field))
}

func collect[R, V any](records []R, field func(R) V) []V {
	values := make([]V, len(records))
	for k, record := range records {
		values[k] = field(record)
	}
	return values
}
