package dsl

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/assay-kernel/assay/data"
	"github.com/assay-kernel/assay/stdlib/chart"
	"github.com/assay-kernel/assay/stdlib/report"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/words"
)

// A table on its own shows this many rows, or as many as Head asked for.
const rowsShown = 20

// Table is rows of metadata or of a result. It never changes; its methods
// return new tables.
type Table struct {
	raw      *table.Table
	data     string // the label of the responses that it is about
	shown    int
	warnings []string
}

// LoadTable reads labels, reviews, metadata or published totals: a table of the
// catalogue, or a file. Its ids go in a column "item" or "system".
//
//	labels := LoadTable("sample-audit")
//	models := LoadTable("models.csv")
func (e *Env) LoadTable(source string, options ...LoadOptions) *Table {
	name, _, _ := strings.Cut(filepath.Base(source), "?") // a URL's query may be a secret
	if data.Simulated(source) {
		name += " (simulated)"
	}
	return newTable(must(data.OpenTable(e.context(), source, optional(options))), name)
}

func newTable(raw *table.Table, data string) *Table {
	return &Table{raw: raw, data: data, shown: rowsShown}
}

func (t *Table) derive(raw *table.Table) *Table {
	return &Table{raw: raw, data: t.data, shown: t.shown, warnings: t.warnings}
}

// Raw returns the library's value, for use with the stdlib packages.
func (t *Table) Raw() *table.Table { return t.raw }

// Len returns the number of rows.
func (t *Table) Len() int { return t.raw.Len() }

// Names returns the columns' names.
func (t *Table) Names() []string { return t.raw.Names() }

// Head returns the first n rows, and shows them all.
func (t *Table) Head(n int) *Table {
	return &Table{raw: t.raw.Head(n), data: t.data, shown: max(n, 1), warnings: t.warnings}
}

// SortBy orders the rows by columns. A leading "-" sorts one downwards.
//
//	t.SortBy("-score", "system")
func (t *Table) SortBy(columns ...string) *Table { return t.derive(must(t.raw.SortBy(columns...))) }

// Select keeps the columns named.
func (t *Table) Select(columns ...string) *Table { return t.derive(must(t.raw.Select(columns...))) }

// Where keeps the rows that meet a condition, as [Responses.Systems] does.
//
//	t.Where(`rank_low == 1`)
func (t *Table) Where(condition any) *Table {
	return t.derive(t.raw.Take(rowsWhere(t.raw, condition)))
}

// GroupBy returns a row for each value of a column, or of several separated by
// commas, with the number of rows "n" and the summaries asked for: mean, median,
// sum, min, max or count. They pass over missing values.
//
//	t.Join(m.SystemTable()).GroupBy("agent, effort", "mean(score)", "max(date)")
func (t *Table) GroupBy(columns string, summaries ...string) *Table {
	by := []string{columns}
	if _, ok := t.raw.Lookup(columns); !ok {
		by = table.Each(strings.Split(columns, ","), strings.TrimSpace)
	}
	return t.derive(must(t.raw.Summarise(by, summaries)))
}

// Join adds another table's columns to the rows that match in the columns
// named, or by default in "system" and "item". It warns of rows with no match.
// A column that both tables have gets "_2" after its name.
//
//	t.Join(m.SystemTable())
func (t *Table) Join(other *Table, by ...string) *Table {
	if len(by) == 0 {
		by = slices.DeleteFunc([]string{responses.SystemColumn, responses.ItemColumn}, func(name string) bool {
			return !slices.Contains(t.Names(), name) || !slices.Contains(other.Names(), name)
		})
	}
	if len(by) == 0 {
		raise(errors.New(`the tables share no column "system" or "item"; name the columns to join by`))
	}
	rows, unmatched, err := t.raw.Join(other.raw, by...)
	joined := t.derive(must(rows, err))
	if other.data != t.data {
		joined.data += " + " + other.data
	}
	if unmatched > 0 {
		joined.warnings = append(slices.Clone(t.warnings), fmt.Sprintf("%s of %s had no match by %s in the table joined.",
			words.Int(unmatched), words.Count(t.Len(), "row"), words.List(by, len(by))))
	}
	return joined
}

// Plot draws column y against column x, a point for each row.
//
//	t.Join(m.SystemTable()).Plot("date", "score")
func (t *Table) Plot(x, y string) *Chart {
	c := must(chart.Of(t.raw, x, y))
	c.Simulated = strings.Contains(t.data, "(simulated)")
	return c
}

// Texts returns a column's values as text. A missing one is empty.
func (t *Table) Texts(column string) []string { return must(t.raw.Column(column)).Texts() }

// Numbers returns a column's numbers. A missing one is NaN.
func (t *Table) Numbers(column string) []float64 {
	return columnOf(t.raw, column, table.Number, table.Integer, table.Bool).Numbers()
}

// Rows returns the rows, to range over.
func (t *Table) Rows() []Row {
	rows := make([]Row, t.Len())
	for i := range rows {
		rows[i] = Row{t.raw, i}
	}
	return rows
}

// String shows the table as text.
func (t *Table) String() string { return t.report().Text() }

// HTML shows the table in a notebook.
func (t *Table) HTML() string { return t.report().HTML() }

func (t *Table) report() *report.Report {
	return &report.Report{Analysis: "table", Tables: []report.Table{{Name: "rows", Rows: t.raw, Shown: t.shown}}, Warnings: t.warnings, Data: t.data}
}

// Row is one row of a table.
type Row struct {
	table *table.Table
	index int
}

// Text returns a value as text. A missing one is empty.
func (r Row) Text(column string) string { return must(r.table.Column(column)).Text(r.index) }

// Number returns a number. A missing one is NaN.
func (r Row) Number(column string) float64 {
	return columnOf(r.table, column, table.Number, table.Integer, table.Bool).Number(r.index)
}

// Bool returns a true/false value. A missing one is false.
func (r Row) Bool(column string) bool {
	return columnOf(r.table, column, table.Bool).Number(r.index) == 1
}

// Time returns a date. A missing one is the zero time.
func (r Row) Time(column string) time.Time {
	return columnOf(r.table, column, table.Time).Time(r.index)
}

// Missing reports whether the row has no value in a column.
func (r Row) Missing(column string) bool { return must(r.table.Column(column)).Missing(r.index) }

// String shows the row under its header.
func (r Row) String() string { return newTable(r.table.Take([]int{r.index}), "").String() }

func columnOf(t *table.Table, name string, kinds ...table.Kind) table.Column {
	column := must(t.Column(name))
	for _, kind := range kinds {
		if column.Kind() == kind {
			return column
		}
	}
	panic(&Error{Err: fmt.Errorf("column %q is %s, not %s; read it as text instead", name, column.Kind(), kinds[0])})
}
