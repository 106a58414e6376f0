package stats

import (
	"math"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat"
)

// ClopperPearson returns the exact interval for k successes in n trials:
//
//	[Beta(α/2; k, n-k+1), Beta(1-α/2; k+1, n-k)]
//
// It covers at least 95% at every rate and n. Neither need be whole.
func ClopperPearson(k, n float64) Interval {
	if n <= 0 {
		return unknownInterval()
	}
	interval := Interval{0, 1}
	if k > 0 {
		interval.Low = mathext.InvRegIncBeta(k, n-k+1, Alpha/2)
	}
	if k < n {
		interval.High = mathext.InvRegIncBeta(k+1, n-k, 1-Alpha/2)
	}
	return interval
}

// ScoreInterval returns an interval for the mean p of n independent values
// from 0 to 1. For values of 0 and 1 only it is [ClopperPearson]. Fractions
// vary less, so it is the same interval at an effective size, after Korn and
// Graubard:
//
//	n' = max(n, n · p(1-p)/v · (z/t)²),  v = (Σ(x-p)² + p² + (1-p)²)/(n+2)
//
// The variance v counts one more 0 and one more 1, so that a sample that
// happens to hold no extreme value does not look certain.
func ScoreInterval(values []float64) Interval {
	n := float64(len(values))
	if n == 0 {
		return unknownInterval()
	}
	p := stat.Mean(values, nil)
	size := n
	if n > 1 {
		v := (n*stat.PopVariance(values, nil) + p*p + (1-p)*(1-p)) / (n + 2)
		shrink := Z / studentsT(n-1).Quantile(1-Alpha/2)
		size = math.Max(n, n*p*(1-p)/v*shrink*shrink)
	}
	return ClopperPearson(p*size, size)
}
