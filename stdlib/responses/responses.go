// Package responses holds a benchmark's results: what each system did on each
// item in each run, with metadata and provenance.
package responses

import (
	"errors"
	"math"
	"slices"
	"sort"

	"github.com/assay-kernel/assay/stdlib/table"
)

// ErrTooFew is wrapped by analyses when the data are sound but too few for an
// answer. The message says how much would do.
var ErrTooFew = errors.New("too little data")

// Names of the columns that have a meaning.
const (
	SystemColumn    = "system"
	ItemColumn      = "item"
	ClusterColumn   = "cluster"   // of items that are not independent, such as a repository's
	BenchmarkColumn = "benchmark" // that an item is from, where several are combined
	ModelIDColumn   = "model_id"  // one spelling for a system's model, on every benchmark
	RunColumn       = "run"
	PublishedColumn = "published_score" // a system's score as its makers or a leaderboard gave it
)

// Responses is an immutable system x item x run array of cells. Systems and
// items are addressed by position. Make one with a [Builder].
type Responses struct {
	systems, items axis
	runs           [][]run // by system, in order of number
	provenance     Provenance
	account        *lazyCoverage // of these runs
	details        *table.Table  // what else the runs recorded, which their rows point into; nil if nothing
	tiesByName     bool          // even where they straddle the last of the leaders
}

// withRuns returns the responses with other cells.
func (m *Responses) withRuns(runs [][]run) *Responses {
	changed := *m
	changed.runs, changed.account = runs, new(lazyCoverage)
	return &changed
}

type run struct {
	number int
	row
}

// An axis is the systems or the items: their ids, and a table with a row for
// each whose first column is those ids.
type axis struct {
	noun     string
	ids      []string
	position map[string]int
	metadata *table.Table
	narrowed *narrowing // nil before any selection
}

func newAxis(metadata *table.Table) axis {
	key := metadata.Columns()[0]
	a := axis{noun: key.Name(), ids: key.Texts(), position: make(map[string]int, key.Len()), metadata: metadata}
	for i, id := range a.ids {
		a.position[id] = i
	}
	return a
}

// NumSystems returns the number of systems.
func (m *Responses) NumSystems() int { return len(m.systems.ids) }

// NumItems returns the number of items.
func (m *Responses) NumItems() int { return len(m.items.ids) }

// SystemIDs returns the systems' names in order.
func (m *Responses) SystemIDs() []string { return slices.Clone(m.systems.ids) }

// ItemIDs returns the items' ids in order.
func (m *Responses) ItemIDs() []string { return slices.Clone(m.items.ids) }

// SystemTable returns a row for each system: "system", then its metadata.
func (m *Responses) SystemTable() *table.Table { return m.systems.metadata }

// ItemTable returns a row for each item: "item", then its metadata.
func (m *Responses) ItemTable() *table.Table { return m.items.metadata }

// Runs returns the numbers of a system's runs, in rising order.
func (m *Responses) Runs(system int) []int {
	numbers := make([]int, len(m.runs[system]))
	for i, r := range m.runs[system] {
		numbers[i] = r.number
	}
	return numbers
}

// Cell returns what a system did on an item in the run of the given number.
func (m *Responses) Cell(system, item, number int) Cell {
	if index, ok := findRun(m.runs[system], number); ok {
		return m.runs[system][index].cell(item)
	}
	return Unscored(NotRun)
}

func findRun(runs []run, number int) (int, bool) {
	return sort.Find(len(runs), func(i int) int { return number - runs[i].number }) // by index, since a run is large to copy
}

// Tally sums a system's scored runs on an item. Successes is fractional where
// there is partial credit.
func (m *Responses) Tally(system, item int) (successes float64, trials int) {
	for i := range m.runs[system] {
		if r := &m.runs[system][i]; r.statusOf(item).Scored() {
			n := r.trialsOf(item)
			successes += r.scoreOf(item) * float64(n)
			trials += n
		}
	}
	return successes, trials
}

// Mean returns a system's mean score on an item, or NaN if no run was scored.
func (m *Responses) Mean(system, item int) float64 {
	successes, trials := m.Tally(system, item)
	if trials == 0 {
		return math.NaN()
	}
	return successes / float64(trials)
}

// Means returns a system's [Responses.Mean] on every item.
func (m *Responses) Means(system int) []float64 {
	means := make([]float64, m.NumItems())
	for item := range means {
		means[item] = m.Mean(system, item)
	}
	return means
}

// Clusters numbers the items' clusters from 0 and counts them. An item without
// one is a cluster of its own. Without a cluster column it returns nil and 0.
func (m *Responses) Clusters() (ofItem []int, count int) {
	column, ok := m.items.metadata.Lookup(ClusterColumn)
	if !ok || len(column.Levels()) == 0 {
		return nil, 0
	}
	numbers := map[string]int{}
	ofItem = make([]int, m.NumItems())
	for item, name := range column.Texts() {
		number, seen := numbers[name]
		if !seen || name == "" {
			number = count
			numbers[name] = number
			count++
		}
		ofItem[item] = number
	}
	return ofItem, count
}
