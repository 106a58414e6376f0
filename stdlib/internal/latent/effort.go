package latent

import (
	"math"
	"slices"
)

// Effort is the share of the usual simulations that data of this size are given.
// It is 1 up to about 130 systems by 870 items, and then falls so that the whole
// cost grows as the root of the size. Large data need fewer, since whatever
// matters in them lies far beyond chance.
func (m *Matrix) Effort() float64 {
	const (
		itemCost  = 100 // in cells, whatever the number of systems
		fullUntil = 200_000
	)
	systems, items := m.Size()
	return min(1, math.Sqrt(fullUntil/(float64(items)*float64(systems+itemCost))))
}

// Width is 0 for up to ten items a system, and rises towards 1 with more. Each item's
// curve is known only as well as the number of systems allows, so copies simulated from a
// fit are a little too regular. More items shrink the noise of a test but not that bias,
// which in the end would make it reject sound data every time.
func (m *Matrix) Width() float64 { return m.widthPast(10) }

// widthPast is 0 for up to so many items a system, and rises towards 1 with more.
func (m *Matrix) widthPast(itemsEach float64) float64 {
	systems, items := m.Size()
	return max(0, 1-itemsEach*float64(systems)/float64(items))
}

// Sample returns the fit, or for large data the fit with only some of its items, drawn
// at random. Nothing is estimated again.
func (f *Fit) Sample(seed uint64) *Fit {
	const count = 2500
	if f.Matrix.Effort() == 1 || len(f.Curves) <= count {
		return f
	}
	columns := Random(seed, math.MaxUint64-3).Perm(len(f.Curves))[:count]
	slices.Sort(columns)
	sample := *f
	sample.Matrix, sample.Curves, sample.covariances = f.Matrix.Columns(columns), pick(f.Curves, columns), pick(f.covariances, columns)
	return &sample
}
