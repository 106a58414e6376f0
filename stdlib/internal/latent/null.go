package latent

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/assay-kernel/assay/stdlib/stats"
	"github.com/assay-kernel/assay/stdlib/table"
)

// Null is the outcome of a bootstrap test.
type Null struct {
	Observed float64
	Values   []float64 // the statistic in each copy
	PValue   float64
	// Allowance is the share by which Observed must exceed a copy's value.
	Allowance float64
	// Exceedances counts the copies that it did not so exceed, until there were enough.
	Exceedances int
	// Extrapolated says that PValue is smaller than so few copies could show by counting.
	Extrapolated bool
}

// Expected is the mean of the statistic in the copies.
func (n Null) Expected() float64 { return stat.Mean(n.Values, nil) }

// StandsOut reports whether Observed exceeds every copy, and is over some multiple of their mean.
func (n Null) StandsOut(multiple float64) bool {
	return n.Exceedances == 0 && n.Observed > multiple*n.Expected()
}

// WithinMargin reports whether Observed exceeds every copy, and only the allowance
// keeps the test from rejecting.
func (n Null) WithinMargin() bool {
	return n.Exceedances > 0 && n.PValue > stats.Alpha && n.Observed > slices.Max(n.Values)
}

func (n Null) discounted() float64 { return n.Observed / (1 + n.Allowance) }

// add takes further copies. The p-value is final once enough of them have reached the
// observed value (Besag and Clifford 1991).
func (n *Null) add(values []float64, enough int) {
	for _, value := range values {
		n.Values = append(n.Values, value)
		if n.Exceedances == enough {
			continue
		}
		if value >= n.discounted() {
			n.Exceedances++
		}
		if n.PValue = float64(n.Exceedances+1) / float64(len(n.Values)+1); n.Exceedances == enough {
			n.PValue = float64(enough) / float64(len(n.Values))
		}
	}
}

// extrapolate lowers, as far as least, the p-value of an observed value that no copy
// reached. It takes the upper half of the n copies as an exponential tail. If k of
// them pass u by S in all, a further copy passes u + y with the chance
//
//	(k + 1)/(n + 1) · (1 + y/S)^-k
//
// whatever the tail's scale. The statistics here are sums and maxima, whose tails
// fall at least that fast, so this errs towards a large p-value.
func (n *Null) extrapolate(least float64) {
	sorted := slices.Sorted(slices.Values(n.Values))
	k := len(sorted) / 2
	u, excess := sorted[len(sorted)-k-1], 0.0
	for _, value := range sorted[len(sorted)-k:] {
		excess += value - u
	}
	chance := float64(k+1) / float64(len(sorted)+1) * math.Pow(1+(n.discounted()-u)/excess, -float64(k))
	if excess > 0 && chance < n.PValue {
		n.PValue, n.Extrapolated = max(least, chance), true
	}
}

// Adjustments returns sentences for a method, each with a space before it, on what the
// data's size and shape changed in the tests.
func Adjustments(nulls []Null) (text string) {
	if nulls[0].Allowance > 0 {
		margins := table.Each(nulls, func(n Null) string { return fmt.Sprintf("%.1f%%", 100*n.Allowance) })
		text = " With so many items for each system, simulated data are a little more regular than real data, " +
			"so a statistic counts as larger than a simulated one only if it exceeds it by a margin (" + strings.Join(margins, " and ") + ")."
	}
	if slices.ContainsFunc(nulls, func(n Null) bool { return n.Extrapolated }) {
		text += " These data are large, so fewer simulations were run, and a p-value beyond all of them was extrapolated from their upper tail."
	}
	if slices.ContainsFunc(nulls, func(n Null) bool { return len(n.Values) < MinCopies }) {
		text += " On data this large, a test stops after a few simulations if they already show that it cannot be significant."
	}
	return text
}
