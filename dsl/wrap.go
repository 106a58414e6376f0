package dsl

import (
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/table"
)

// ResponsesOf gives the verbs responses that the library made. It undoes
// [Responses.Raw].
func ResponsesOf(raw *responses.Responses) *Responses { return newResponses(raw) }

// TableOf does the same for a table. The label says what data it is from.
func TableOf(raw *table.Table, label string) *Table { return newTable(raw, label) }
