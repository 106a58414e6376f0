package stats

import (
	"math"

	"gonum.org/v1/gonum/stat"
)

// Estimate is a mean with a standard error that follows Student's t.
type Estimate struct {
	Mean, StdError, DF float64
}

// Informative reports whether the values varied, so that the standard error
// says something. Otherwise the interval and the p-value are NaN.
func (e Estimate) Informative() bool {
	const rounding = 1e-12
	return e.StdError > rounding && e.DF > 0
}

// Interval returns the t interval.
func (e Estimate) Interval() Interval {
	if !e.Informative() {
		return unknownInterval()
	}
	margin := studentsT(e.DF).Quantile(1-Alpha/2) * e.StdError
	return Interval{e.Mean - margin, e.Mean + margin}
}

// PValue returns the two-sided p-value for a true mean of 0.
func (e Estimate) PValue() float64 {
	if !e.Informative() {
		return math.NaN()
	}
	return math.Min(1, 2*studentsT(e.DF).Survival(math.Abs(e.Mean)/e.StdError))
}

// Mean estimates the mean of independent values.
func Mean(values []float64) Estimate {
	n := float64(len(values))
	mean, sd := stat.MeanStdDev(values, nil)
	return Estimate{Mean: mean, StdError: sd / math.Sqrt(n), DF: n - 1}
}

// ClusteredMean estimates the mean of values that are independent only between
// clusters, numbered from 0. It uses Bell and McCaffrey's CR2 variance with
// Satterthwaite's degrees of freedom. With e the sum of a cluster's residuals,
// m its size and w = 1/(1 - m/n):
//
//	variance = Σ w·e² / n²
//	df       = n² / (Σ m² + Σ_{g≠h} w_g·m_g²·w_h·m_h² / n²)
//
// One cluster gives no standard error.
func ClusteredMean(values []float64, clusters []int) Estimate {
	type cluster struct{ size, residual float64 }
	n, mean := float64(len(values)), stat.Mean(values, nil)
	var sums []cluster
	for i, value := range values {
		for clusters[i] >= len(sums) {
			sums = append(sums, cluster{})
		}
		sums[clusters[i]].size++
		sums[clusters[i]].residual += value - mean
	}
	var variance, squares, earlier, cross float64
	for _, c := range sums {
		if c.size == n {
			return Estimate{Mean: mean, StdError: math.NaN(), DF: math.NaN()}
		}
		w := 1 / (1 - c.size/n)
		variance += w * c.residual * c.residual
		squares += c.size * c.size
		cross += 2 * earlier * w * c.size * c.size
		earlier += w * c.size * c.size
	}
	return Estimate{Mean: mean, StdError: math.Sqrt(variance) / n, DF: n * n / (squares + cross/(n*n))}
}
