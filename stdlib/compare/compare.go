package compare

import (
	"fmt"
	"math"
	"slices"

	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/stats"
)

// Comparison answers two questions about two systems. Do they differ on items
// like these, from these clusters? And would they on other clusters?
type Comparison struct {
	First, Second string
	Items         int // that both ran; everything below is about these
	Ahead, Behind int // items on which the first did better, and worse

	Difference float64 // the first's score minus the second's
	Interval   stats.Interval
	StdError   float64
	PValue     float64

	Clusters  int            // among those items; 0 if the items have none
	Clustered stats.Estimate // of the difference, with clusters as the units

	m       *responses.Responses
	scores  [2][]float64 // each system's means on the shared items
	shared  []int
	graded  bool
	widened bool // by linear.Unseen
}

// Systems compares two systems on the items that both ran.
func Systems(m *responses.Responses, first, second string) (*Comparison, error) {
	a, b, err := findTwo(m, first, second)
	if err != nil {
		return nil, err
	}
	c := newComparison(m, first, second, newProfile(m, a), newProfile(m, b))
	if c.Items == 0 {
		return nil, fmt.Errorf("%w: %q and %q have no scored item in common; run both on the same items", responses.ErrTooFew, first, second)
	}
	return c, nil
}

func findTwo(m *responses.Responses, first, second string) (a, b int, err error) {
	if a, err = m.FindSystem(first); err != nil {
		return 0, 0, err
	}
	if b, err = m.FindSystem(second); err != nil {
		return 0, 0, err
	}
	return a, b, distinct(first, second)
}

func distinct(first, second string) error {
	if first == second {
		return fmt.Errorf("%q is compared with itself; name two different systems", first)
	}
	return nil
}

func newComparison(m *responses.Responses, first, second string, a, b profile) *Comparison {
	p := pair(a, b)
	shared, values := differences(a, b)
	c := &Comparison{
		First: first, Second: second, Items: p.items, Ahead: p.ahead, Behind: p.behind,
		Difference: p.difference(), Interval: p.interval(), StdError: stats.Mean(values).StdError, PValue: p.pValue(),
		Clustered: stats.Estimate{Mean: p.difference(), StdError: math.NaN(), DF: math.NaN()},
		m:         m, shared: shared, graded: p.graded != nil,
	}
	if c.graded {
		c.StdError, c.widened = p.graded.StdError, a.grain.Clashes(b.grain)
	}
	for _, item := range shared {
		c.scores[0], c.scores[1] = append(c.scores[0], a.mean(item)), append(c.scores[1], b.mean(item))
	}
	if ofItem, _ := m.Clusters(); ofItem != nil && len(shared) > 0 {
		clusters := make([]int, len(shared))
		for i, item := range shared {
			clusters[i] = ofItem[item]
		}
		c.Clustered = stats.ClusteredMean(values, clusters)
		slices.Sort(clusters)
		c.Clusters = len(slices.Compact(clusters))
	}
	return c
}

// Differ reports whether the test on items like these rejects at 5%.
func (c *Comparison) Differ() bool { return c.PValue < stats.Alpha }
