// Package compare ranks systems and tests which of them really differ.
package compare

import (
	"math"
	"math/bits"
	"sync"

	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/stats"
)

// A profile is one system's mean on each item. Where those are all 0 or 1 it
// is a pair of bit sets, which makes testing all pairs of systems cheap.
type profile struct {
	ran, passed []uint64
	means       []float64        // nil unless some are fractions
	all         func() []float64 // the means in any case
}

func newProfile(m *responses.Responses, system int) profile {
	means := m.Means(system)
	p := profile{ran: make([]uint64, (len(means)+63)/64), passed: make([]uint64, (len(means)+63)/64)}
	p.all = sync.OnceValue(func() []float64 { return m.Means(system) })
	for item, mean := range means {
		if math.IsNaN(mean) {
			continue
		}
		p.ran[item/64] |= 1 << (item % 64)
		if mean == 1 {
			p.passed[item/64] |= 1 << (item % 64)
		} else if mean != 0 {
			p.means, p.all = means, func() []float64 { return means }
		}
	}
	return p
}

func (p profile) has(item int) bool { return p.ran[item/64]>>(item%64)&1 == 1 }

func (p profile) mean(item int) float64 {
	if p.means != nil {
		return p.means[item]
	}
	return float64(p.passed[item/64] >> (item % 64) & 1)
}

// differences returns the items that both systems ran, and a minus b on each.
func differences(a, b profile) (items []int, values []float64) {
	for word := range a.ran {
		for both := a.ran[word] & b.ran[word]; both != 0; both &= both - 1 {
			item := 64*word + bits.TrailingZeros64(both)
			items, values = append(items, item), append(values, a.mean(item)-b.mean(item))
		}
	}
	return items, values
}

// A pairing is how two systems did on the items that both ran.
type pairing struct {
	items         int
	ahead, behind int             // items on which the first did better, and worse
	graded        *stats.Estimate // of the differences; nil if they are all -1, 0 or 1
}

func pair(a, b profile) pairing {
	var p pairing
	if a.means == nil && b.means == nil {
		for word := range a.ran {
			both := a.ran[word] & b.ran[word]
			p.items += bits.OnesCount64(both)
			p.ahead += bits.OnesCount64(both & a.passed[word] &^ b.passed[word])
			p.behind += bits.OnesCount64(both & b.passed[word] &^ a.passed[word])
		}
		return p
	}

	return pairGraded(a.all(), b.all())
}

// pairGraded takes means that are NaN for an item not run. It is the inner loop
// of all pairs, so it makes one pass and avoids branching on the results.
func pairGraded(a, b []float64) pairing {
	const rounding = 1e-12
	var p pairing
	var sum, squares float64
	var fractions int
	for item, x := range a {
		d := x - b[item]
		if math.IsNaN(d) {
			continue
		}
		p.items, p.ahead, p.behind = p.items+1, p.ahead+oneIf(d > rounding), p.behind+oneIf(d < -rounding)
		fractions += oneIf(d*d > rounding*rounding) & oneIf(d*d < 1)
		sum, squares = sum+d, squares+d*d
	}
	if n := float64(p.items); fractions > 0 {
		p.graded = &stats.Estimate{Mean: sum / n, DF: n - 1}
		if spread := squares - sum*sum/n; spread > rounding*squares {
			p.graded.StdError = math.Sqrt(spread / (n * (n - 1)))
		}
	}
	return p
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func (p pairing) difference() float64 {
	if p.graded != nil {
		return p.graded.Mean
	}
	return float64(p.ahead-p.behind) / float64(p.items)
}

func (p pairing) interval() stats.Interval {
	if p.graded != nil {
		return p.graded.Interval().Within(-1, 1)
	}
	return stats.Tango(p.ahead, p.behind, p.items)
}

// pValue is exact McNemar's, or for fractions the paired t test's. When k
// items differ, no exact test can go under 2/2^k, so t is not let go under it.
func (p pairing) pValue() float64 {
	if p.graded == nil {
		return stats.McNemar(p.ahead, p.behind)
	}
	floor := stats.McNemar(p.ahead+p.behind, 0)
	if !p.graded.Informative() {
		return floor
	}
	return max(floor, p.graded.PValue())
}

func testName(graded bool) string {
	if graded {
		return "paired t test on each item's mean score, so that repeated runs do not count as extra items"
	}
	return "exact McNemar test"
}
