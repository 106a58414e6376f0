package responses

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/assay-kernel/assay/stdlib/words"
)

// Score returns a system's score, the mean over the items it attempted of its
// mean on each, and the number of those items. With none, the score is NaN.
func (m *Responses) Score(system int) (score float64, items int) {
	sum := 0.0
	for item := range m.NumItems() {
		if mean := m.Mean(system, item); !math.IsNaN(mean) {
			sum += mean
			items++
		}
	}
	return sum / float64(items), items
}

// Attempted returns a system's [Responses.Mean] on each item that has one.
func (m *Responses) Attempted(system int) []float64 {
	return slices.DeleteFunc(m.Means(system), math.IsNaN)
}

// Tied reports whether two scores are equal but for rounding, as sums of the
// same fractions in another order are.
func Tied(a, b float64) bool { return math.Abs(a-b) < 1e-12 }

// Ranking returns the systems that have a score, best first, ties by name.
func (m *Responses) Ranking() []int {
	scores := make([]float64, m.NumSystems())
	var ranking []int
	for system := range scores {
		var items int
		if scores[system], items = m.Score(system); items > 0 {
			ranking = append(ranking, system)
		}
	}
	slices.SortFunc(ranking, func(a, b int) int {
		if Tied(scores[a], scores[b]) {
			return cmp.Compare(m.systems.ids[a], m.systems.ids[b])
		}
		return cmp.Compare(scores[b], scores[a])
	})
	return ranking
}

// Leaders returns the top 20 of [Responses.Ranking], or the top half of fewer
// than 40, but not fewer than two.
func (m *Responses) Leaders() []int {
	ranking := m.Ranking()
	return ranking[:min(len(ranking), 20, max(2, (len(ranking)+1)/2))]
}

// Gaps counts the pairs of system and item that have no score, and the runs
// that ended in a harness error.
func (m *Responses) Gaps() (missing, errored int) {
	for system, runs := range m.runs {
		_, scored := m.Score(system)
		missing += m.NumItems() - scored
		for _, r := range runs {
			for _, status := range r.status {
				if status == Errored {
					errored++
				}
			}
		}
	}
	return missing, errored
}

// Caveats returns the warnings about gaps that every analysis passes on.
func (m *Responses) Caveats() []string {
	var caveats []string
	missing, errored := m.Gaps()
	if missing > 0 {
		caveats = append(caveats, fmt.Sprintf("%s of %s of system and item %s no score: left out, not counted as failed.",
			words.Int(missing), words.Count(m.NumSystems()*m.NumItems(), "pair"), words.Agree(missing, "has", "have")))
	}
	if errored > 0 {
		caveats = append(caveats, fmt.Sprintf("%s ended in a harness error: left out, not counted as failed.", words.Count(errored, "run")))
	}
	return caveats
}
