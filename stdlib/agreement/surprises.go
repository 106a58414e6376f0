package agreement

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/assay-kernel/assay/stdlib/stats"
	"github.com/assay-kernel/assay/stdlib/table"
)

// findSurprises gives each system the lesser of its surprises on two scales.
// Arcsines even out the scores' noise, but bend the trend if one benchmark is
// much harder. Probits keep it straight, but magnify the noise near 0 and 1.
func (b *Benchmarks) findSurprises(names []string, first, second []float64) {
	x, y := offTheEnds(first, b.sides[0].NumItems()), offTheEnds(second, b.sides[1].NumItems())
	on := func(scale func(float64) float64) []float64 {
		return studentised(table.Each(x, scale), table.Each(y, scale))
	}
	even, straight := on(func(p float64) float64 { return math.Asin(math.Sqrt(p)) }), on(distuv.UnitNormal.Quantile)
	for i, name := range names {
		p := Pairing{System: name, First: first[i], Second: second[i], PValue: 1}
		if even[i]*straight[i] > 0 {
			p.Surprise = math.Copysign(min(math.Abs(even[i]), math.Abs(straight[i])), even[i])
			p.PValue = stats.Estimate{Mean: p.Surprise, StdError: 1, DF: float64(len(names) - 3)}.PValue()
		}
		b.Systems = append(b.Systems, p)
	}
	for i, p := range stats.Holm(table.Each(b.Systems, func(p Pairing) float64 { return p.PValue })) {
		b.Systems[i].StandsOut = p < stats.Alpha
	}
	slices.SortStableFunc(b.Systems, func(p, q Pairing) int { return cmp.Compare(p.PValue, q.PValue) })
}

// offTheEnds adds half a pass and half a failure, since both scales are steepest at 0 and 1.
func offTheEnds(scores []float64, items int) []float64 {
	n := float64(items)
	return table.Each(scores, func(score float64) float64 { return (n*score + 0.5) / (n + 1) })
}

// studentised divides each residual by its standard error in a line fitted to the other points.
func studentised(x, y []float64) []float64 {
	n := float64(len(x))
	intercept, slope := stat.LinearRegression(x, y, nil, false)
	mean, variance := stat.MeanVariance(x, nil)
	squares := (n - 1) * (stat.Variance(y, nil) - slope*slope*variance)
	return table.Each(table.Sequence(len(x)), func(i int) float64 {
		residual, free := y[i]-intercept-slope*x[i], 1-1/n-(x[i]-mean)*(x[i]-mean)/((n-1)*variance)
		return residual / math.Sqrt(max(1e-12, squares*free-residual*residual)/(n-3))
	})
}
