package stats

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// McNemar returns the exact two-sided p-value for two systems run on the same
// independent items, of which b were solved only by the first and c only by
// the second:
//
//	p = min(1, 2·P[X ≤ min(b, c)]),  X ~ Binomial(b+c, 1/2)
func McNemar(b, c int) float64 {
	fewer, more := min(b, c), max(b, c)
	if more-fewer <= 1 {
		return 1
	}
	return 2 * mathext.RegIncBeta(float64(more), float64(fewer+1), 0.5)
}

// Tango returns the score interval for the difference (b-c)/n of two paired
// rates: every δ for which
//
//	|b - c - nδ| - 1 ≤ z·√(n(2q + δ(1-δ)))
//
// where q is the most likely rate of "only the second", given δ. The 1 corrects
// for continuity, which keeps the interval in step with [McNemar].
func Tango(b, c, n int) Interval { return TangoEffective(float64(b), float64(c), float64(n)) }

// TangoEffective is [Tango] for counts scaled to an effective size.
func TangoEffective(b, c, n float64) Interval {
	if n == 0 {
		return unknownInterval()
	}
	return Interval{-tangoUpper(c, b, n), tangoUpper(b, c, n)}
}

func tangoUpper(b, c, n float64) float64 {
	inside, outside := (b-c)/n, 1.0
	for range 60 {
		delta := (inside + outside) / 2
		w := -b - c + (2*n-b+c)*delta
		q := (math.Sqrt(math.Max(0, w*w+8*n*c*delta*(1-delta))) - w) / (4 * n)
		if n*delta-(b-c)-1 <= Z*math.Sqrt(math.Max(0, n*(2*q+delta*(1-delta)))) {
			inside = delta
		} else {
			outside = delta
		}
	}
	return outside
}
