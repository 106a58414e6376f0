// Package latent estimates one-trait logistic models and simulates from them.
// It is the arithmetic that packages irt, dimensions and suspects share.
package latent

import (
	"bytes"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/table"
)

// Matrix holds each system's mean score on each item, a system to a row.
type Matrix struct {
	// Whole is the responses as they were given, and Source the part that was read.
	Whole, Source *responses.Responses
	// Systems and Items give each row's and column's position in Source.
	Systems, Items []int
	// Score is 0 where Trials is 0, which marks a cell that was not observed.
	Score  []float32
	Trials []uint8
	// Correlation is that between two trials of one cell, given the model.
	Correlation float64
	// PartialCredit says that the trials are nominal; see ReadAll.
	PartialCredit bool
}

// blank returns a matrix like m with no cell observed.
func (m *Matrix) blank() *Matrix {
	blank, cells := *m, len(m.Systems)*len(m.Items)
	blank.Score, blank.Trials = make([]float32, cells), make([]uint8, cells)
	return &blank
}

// Size returns the numbers of systems and items.
func (m *Matrix) Size() (systems, items int) { return len(m.Systems), len(m.Items) }

// SystemIDs returns the rows' names.
func (m *Matrix) SystemIDs() []string { return pick(m.Source.SystemIDs(), m.Systems) }

// ItemIDs returns the columns' ids.
func (m *Matrix) ItemIDs() []string { return pick(m.Source.ItemIDs(), m.Items) }

// Row returns one system's scores and trial counts.
func (m *Matrix) Row(s int) ([]float32, []uint8) {
	n := len(m.Items)
	return m.Score[s*n : (s+1)*n], m.Trials[s*n : (s+1)*n]
}

// Weights gives, by number of trials n, how many independent trials a cell is
// worth: n / (1 + (n-1)·ρ), with ρ the correlation between its trials.
func (m *Matrix) Weights() *[math.MaxUint8 + 1]float64 {
	var weights [math.MaxUint8 + 1]float64
	for n := 1; n < len(weights); n++ {
		weights[n] = float64(n) / (1 + float64(n-1)*m.Correlation)
	}
	return &weights
}

// Repeated reports whether any cell holds more than one trial.
func (m *Matrix) Repeated() bool { return countOf(m.Trials, 1) < m.Observed() }

// Observed counts the cells that have a score.
func (m *Matrix) Observed() int { return len(m.Trials) - countOf(m.Trials, 0) }

// Binary reports whether every cell holds one trial, passed or failed.
func (m *Matrix) Binary() bool { return countOf(m.Trials, 1) == len(m.Trials) }

func countOf(trials []uint8, n uint8) int { return bytes.Count(trials, []byte{n}) }

// ItemMeans returns each item's mean score over the systems that attempted it,
// NaN where none did.
func (m *Matrix) ItemMeans() []float64 {
	systems, items := m.Size()
	both := split(systems, items).sum(2*items, func(from, to int, both []float64) {
		sums, counts := both[:items], both[items:]
		for s := from; s < to; s++ {
			scores, trials := m.Row(s)
			for i, score := range scores {
				sums[i] += float64(score)
				counts[i] += float64(min(trials[i], 1))
			}
		}
	})
	floats.Div(both[:items], both[items:])
	return both[:items:items]
}

// Varying leaves out the items that all systems fail or all pass, whose curves
// cannot be estimated, and then the systems that attempted no other.
func (m *Matrix) Varying() *Matrix { return m.subset(m.varying()) }

// varyingInPlace is Varying for a matrix that nothing else uses. It saves a copy.
func (m *Matrix) varyingInPlace() *Matrix {
	rows, columns := m.varying()
	if cells := len(rows) * len(columns); cells < len(m.Score) {
		return m.gather(rows, columns, m.Score[:cells], m.Trials[:cells])
	}
	return m
}

func (m *Matrix) varying() (rows, columns []int) {
	for i, mean := range m.ItemMeans() {
		if mean > 0 && mean < 1 {
			columns = append(columns, i)
		}
	}
	for s := range m.Systems {
		_, trials := m.Row(s)
		for _, i := range columns {
			if trials[i] > 0 {
				rows = append(rows, s)
				break
			}
		}
	}
	return rows, columns
}

// Rows keeps the given rows.
func (m *Matrix) Rows(rows []int) *Matrix { return m.subset(rows, table.Sequence(len(m.Items))) }

// WithoutSystems leaves out the named systems, and then what no longer varies.
func (m *Matrix) WithoutSystems(names []string) *Matrix {
	all := m.SystemIDs()
	return m.Rows(slices.DeleteFunc(table.Sequence(len(all)), func(s int) bool { return slices.Contains(names, all[s]) })).Varying()
}

// Columns keeps the given columns.
func (m *Matrix) Columns(columns []int) *Matrix {
	return m.subset(table.Sequence(len(m.Systems)), columns)
}

func (m *Matrix) subset(rows, columns []int) *Matrix {
	if len(rows) == len(m.Systems) && len(columns) == len(m.Items) {
		return m
	}
	cells := len(rows) * len(columns)
	return m.gather(rows, columns, make([]float32, cells), make([]uint8, cells))
}

// gather copies cells, from rows and columns in rising order, to the given space.
func (m *Matrix) gather(rows, columns []int, scores []float32, trials []uint8) *Matrix {
	sub := *m
	sub.Systems, sub.Items, sub.Score, sub.Trials = pick(m.Systems, rows), pick(m.Items, columns), scores, trials
	for to, from := range rows {
		scores, trials := m.Row(from)
		subScores, subTrials := sub.Row(to)
		for k, i := range columns {
			subScores[k], subTrials[k] = scores[i], trials[i]
		}
	}
	return &sub
}

func pick[T any](values []T, positions []int) []T {
	picked := make([]T, len(positions))
	for k, position := range positions {
		picked[k] = values[position]
	}
	return picked
}
