// Package reliability says how much of the spread between systems' scores
// would survive another draw of items.
package reliability

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat"

	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/stats"
)

// Fewer systems or items than these leave alpha almost anywhere.
const (
	fewestSystems = 3
	fewestItems   = 5
)

// Alpha is Cronbach's alpha for some systems, on the items that all of them
// ran. It is NaN where there are too few, or the systems' scores are all equal.
type Alpha struct {
	Estimate       float64
	Interval       stats.Interval
	Systems, Items int
}

// Result is the reliability of the whole ranking, and of its top.
type Result struct {
	Overall, Leaders Alpha

	m *responses.Responses
}

// Estimate computes alpha over all systems and over the leaders.
func Estimate(m *responses.Responses) (*Result, error) {
	r := &Result{Overall: alphaOf(m, m.Ranking()), Leaders: alphaOf(m, m.Leaders()).allowingForSelection(), m: m}
	if r.Overall.Systems < fewestSystems || r.Overall.Items < fewestItems {
		return nil, fmt.Errorf("%w: reliability needs at least %d systems and %d items that all of them ran, and these data have %d and %d",
			responses.ErrTooFew, fewestSystems, fewestItems, r.Overall.Systems, r.Overall.Items)
	}
	return r, nil
}

// alphaOf uses the mean squares of the systems x items table:
//
//	alpha = 1 - MS(residual)/MS(systems)
//
// and Feldt's interval, by which (1-α)/(1-alpha) follows F(n-1, (n-1)(k-1)).
func alphaOf(m *responses.Responses, systems []int) Alpha {
	items := m.SharedItems(systems)
	nan := math.NaN()
	a := Alpha{Estimate: nan, Interval: stats.Interval{Low: nan, High: nan}, Systems: len(systems), Items: len(items)}
	if a.Systems < fewestSystems || a.Items < fewestItems {
		return a
	}

	n, k := float64(a.Systems), float64(a.Items)
	systemMeans, itemMeans, squares := make([]float64, a.Systems), make([]float64, a.Items), 0.0
	for s, system := range systems {
		for i, item := range items {
			x := m.Mean(system, item)
			systemMeans[s] += x / k
			itemMeans[i] += x / n
			squares += x * x
		}
	}
	mean := stat.Mean(systemMeans, nil)
	bySystem, byItem := k*stat.Variance(systemMeans, nil), n*stat.Variance(itemMeans, nil)
	residualDF := (n - 1) * (k - 1)
	residual := max(0, squares-n*k*mean*mean-(n-1)*bySystem-(k-1)*byItem) / residualDF

	if !responses.Tied(slices.Min(systemMeans), slices.Max(systemMeans)) {
		noise := residual / bySystem
		a.Estimate = math.Round(1e12*(1-noise)) / 1e12 // so that exactly 0.8 is not just under it
		a.Interval = stats.Interval{Low: 1 - noise*quantileF(1-stats.Alpha/2, n-1, residualDF), High: 1 - noise*quantileF(stats.Alpha/2, n-1, residualDF)}
	}
	return a
}

// allowingForSelection raises the upper bound for systems that were picked by
// these scores. Alpha takes their true variance to be the observed one less the
// noise, but the weaker of them got in by luck, which bunches their scores. By
// Kelley's formula it is r²·observed + r·noise, where the field's reliability r
// is at most 1. So the bound adds the noise.
func (a Alpha) allowingForSelection() Alpha {
	noise := 1 - a.Interval.High // over the observed variance
	a.Interval.High = (1 + noise) / (1 + 2*noise)
	return a
}

func quantileF(p, d1, d2 float64) float64 {
	x := mathext.InvRegIncBeta(d1/2, d2/2, p)
	return d2 * x / (d1 * (1 - x))
}
