// Package column makes a table's columns from a slice of records.
package column

import "github.com/assay-kernel/assay/stdlib/table"

// Texts returns one text field of each record.
func Texts[R any](name string, records []R, field func(R) string) table.Column {
	return table.Texts(name, table.Each(records, field))
}

// Numbers returns one number field of each record.
func Numbers[R any](name string, records []R, field func(R) float64) table.Column {
	return table.Numbers(name, table.Each(records, field))
}

// Integers returns one integer field of each record.
func Integers[R any](name string, records []R, field func(R) int) table.Column {
	return table.Integers(name, table.Each(records, field))
}
