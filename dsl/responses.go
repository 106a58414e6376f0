package dsl

import (
	"errors"

	"github.com/assay-kernel/assay/data"
	"github.com/assay-kernel/assay/stdlib/describe"
	"github.com/assay-kernel/assay/stdlib/formats"
	"github.com/assay-kernel/assay/stdlib/responses"
)

// LoadOptions settle what a file leaves open. [Env.Load] asks for one by name
// when it needs it.
type LoadOptions = formats.Options

// Load reads a benchmark's results: a catalogue name, or a Parquet or CSV
// file, long or wide.
//
//	m := Load("sample")
//	m := Load("results.csv", LoadOptions{Rows: "items"})
func (e *Env) Load(source string, options ...LoadOptions) *Responses {
	return newResponses(must(data.Open(e.context(), source, optional(options))))
}

// Responses are a benchmark's results: what each system did on each item in
// each run. They never change; a selection returns new ones.
type Responses struct {
	raw *responses.Responses
}

func newResponses(raw *responses.Responses) *Responses { return &Responses{raw: raw} }

// Raw returns the library's value, for use with the stdlib packages.
func (m *Responses) Raw() *responses.Responses {
	if m == nil || m.raw == nil {
		raise(errors.New("these responses were never loaded; run the cell that loads them again"))
	}
	return m.raw
}

// SystemIDs returns the systems' names.
func (m *Responses) SystemIDs() []string { return m.Raw().SystemIDs() }

// ItemIDs returns the items' ids.
func (m *Responses) ItemIDs() []string { return m.Raw().ItemIDs() }

// SystemTable returns a row of metadata for each system.
func (m *Responses) SystemTable() *Table { return newTable(m.Raw().SystemTable(), m.Raw().Label()) }

// ItemTable returns a row of metadata for each item.
func (m *Responses) ItemTable() *Table { return newTable(m.Raw().ItemTable(), m.Raw().Label()) }

// Score returns a system's score, from 0 to 1: the mean, over the items that
// it attempted, of its mean on each. [Env.Leaderboard] adds the interval.
func (m *Responses) Score(system string) float64 {
	score, _ := m.Raw().Score(must(m.Raw().FindSystem(system)))
	return score
}

// Mean returns a system's mean score on one item, or NaN if it has none.
func (m *Responses) Mean(system, item string) float64 {
	return m.Raw().Mean(must(m.Raw().FindSystem(system)), must(m.Raw().FindItem(item)))
}

// String shows the shape and the metadata as text.
func (m *Responses) String() string { return describe.Summarise(m.Raw()).Brief().Text() }

// HTML shows the shape and the metadata in a notebook.
func (m *Responses) HTML() string { return describe.Summarise(m.Raw()).Brief().HTML() }
