// Package stats holds classical intervals and tests, as small functions over
// numbers. Where the data give no answer, the result is NaN.
package stats

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Level is the confidence level of every interval, and Alpha the size of
// every test.
const (
	Level = 0.95
	Alpha = 0.05
)

// Z is the normal quantile for a two-sided interval at [Level].
const Z = 1.959963984540054

// Interval is a two-sided confidence interval at [Level].
type Interval struct {
	Low, High float64
}

// Contains reports whether x lies in the interval, ends included.
func (i Interval) Contains(x float64) bool { return i.Low <= x && x <= i.High }

// Within cuts the interval to the values that the quantity can take.
func (i Interval) Within(low, high float64) Interval {
	return Interval{math.Max(i.Low, low), math.Min(i.High, high)}
}

func unknownInterval() Interval { return Interval{math.NaN(), math.NaN()} }

func studentsT(df float64) distuv.StudentsT { return distuv.StudentsT{Sigma: 1, Nu: df} }
