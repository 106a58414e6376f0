package stats

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Holm adjusts p-values so that the chance of any false rejection stays under
// the level: the i-th smallest of m becomes max over j ≤ i of (m-j+1)·p(j).
func Holm(p []float64) []float64 {
	adjusted, running := make([]float64, len(p)), 0.0
	for rank, at := range rising(p) {
		running = max(running, float64(len(p)-rank)*p[at])
		adjusted[at] = min(1, running)
	}
	return adjusted
}

// BenjaminiHochberg adjusts p-values so that the expected share of false
// rejections stays under the level: the i-th smallest of m becomes min over
// j ≥ i of m/j·p(j).
func BenjaminiHochberg(p []float64) []float64 {
	adjusted, running := make([]float64, len(p)), 1.0
	for rank, at := range slices.Backward(rising(p)) {
		running = min(running, float64(len(p))/float64(rank+1)*p[at])
		adjusted[at] = running
	}
	return adjusted
}

func rising(values []float64) []int {
	order := make([]int, len(values))
	floats.Argsort(slices.Clone(values), order)
	return order
}
