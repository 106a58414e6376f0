package stats

import "math"

// Value is an estimate with its interval.
type Value struct {
	Estimate float64
	Interval
}

// Unknown returns the value that the data cannot give.
func Unknown() Value { return Value{math.NaN(), unknownInterval()} }

// Known reports whether there is an estimate.
func (v Value) Known() bool { return !math.IsNaN(v.Estimate) }

// Rate returns k/n with its [ClopperPearson] interval.
func Rate(k, n int) Value {
	return Value{float64(k) / float64(n), ClopperPearson(float64(k), float64(n))}
}

// Value returns the mean with its t interval.
func (e Estimate) Value() Value { return Value{e.Mean, e.Interval()} }

// WeightedSum returns Σ w·v for independent values. Each end of its interval
// adds in squares the terms' distances to their own ends (the method of
// variance estimates recovery), and so keeps their skew.
func WeightedSum(weights []float64, values ...Value) Value {
	var sum, below, above float64
	for i, v := range values {
		low, high := weights[i]*(v.Estimate-v.Low), weights[i]*(v.High-v.Estimate)
		if weights[i] < 0 {
			low, high = high, low
		}
		sum, below, above = sum+weights[i]*v.Estimate, below+low*low, above+high*high
	}
	return Value{sum, Interval{sum - math.Sqrt(below), sum + math.Sqrt(above)}}
}

// Quantile returns a quantile of Student's t.
func Quantile(p, df float64) float64 { return studentsT(df).Quantile(p) }
