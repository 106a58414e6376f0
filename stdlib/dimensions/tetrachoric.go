package dimensions

import (
	"math"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/assay-kernel/assay/stdlib/internal/latent"
)

// tetrachorics returns, for each pair of items, the correlation of two normal
// variables that would give their fourfold table. It counts the tables with an
// empty cell, to which it adds half a system.
func tetrachorics(m *latent.Matrix) (correlations *mat.SymDense, sparse int) {
	correlations, solver := diagonal(len(m.Items), 1), newOrthant()
	for j := range m.Items {
		for i := range j {
			var counts [4]float64 // neither, only j, only i, both
			for s := range m.Systems {
				if scores, trials := m.Row(s); trials[i] > 0 && trials[j] > 0 {
					counts[2*int(scores[i])+int(scores[j])]++
				}
			}
			if min(counts[0], counts[1], counts[2], counts[3]) == 0 {
				sparse++
			}
			// Where either item is constant among the systems that ran both, the
			// table says nothing.
			if min(counts[0]+counts[1], counts[2]+counts[3], counts[0]+counts[2], counts[1]+counts[3]) > 0 {
				correlations.SetSym(i, j, solver.correlation(max(0.5, counts[0]), max(0.5, counts[1]), max(0.5, counts[2]), max(0.5, counts[3])))
			}
		}
	}
	return correlations, sparse
}

// orthant is a Gauss-Legendre rule on [0, 1].
type orthant struct {
	nodes, weights []float64
}

func newOrthant() orthant {
	const size = 12
	o := orthant{make([]float64, size), make([]float64, size)}
	quad.Legendre{}.FixedLocations(o.nodes, o.weights, 0, 1)
	return o
}

// correlation solves for ρ = sin(angle), with thresholds h and k from the margins,
//
//	P(both) - P(first)·P(second) = ∫₀^angle exp(-(h² + k² - 2hk·sin t) / (2cos² t)) / 2π dt
//
// by Newton's method, bisecting where that would leave the bracket.
func (o orthant) correlation(neither, onlySecond, onlyFirst, both float64) float64 {
	n := neither + onlySecond + onlyFirst + both
	first, second := (onlyFirst+both)/n, (onlySecond+both)/n
	h, k := distuv.UnitNormal.Quantile(first), distuv.UnitNormal.Quantile(second)
	density := func(t float64) float64 {
		sin := math.Sin(t)
		return math.Exp(-(h*h+k*k-2*h*k*sin)/(2*(1-sin*sin))) / (2 * math.Pi)
	}
	low, angle, high := -math.Pi/2, 0.0, math.Pi/2
	for range 50 {
		excess := first*second - both/n
		for j, node := range o.nodes {
			excess += angle * o.weights[j] * density(angle*node)
		}
		if excess > 0 {
			high = angle
		} else {
			low = angle
		}
		step := excess / density(angle)
		if math.Abs(step) < 1e-6 {
			break
		}
		if angle -= step; !(angle > low && angle < high) {
			angle = (low + high) / 2
		}
	}
	return math.Sin(angle)
}
