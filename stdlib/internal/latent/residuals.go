package latent

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// Residuals returns what the fit leaves unexplained in each cell, √w·(y - p),
// and its variance p(1-p). Both are 0 where a cell was not observed.
func (f *Fit) Residuals() (value, variance *mat.Dense) {
	systems, items := f.Matrix.Size()
	value, variance = mat.NewDense(systems, items, nil), mat.NewDense(systems, items, nil)
	roots := f.Matrix.Weights()
	for n, weight := range roots[:manyTrials+1] {
		roots[n] = math.Sqrt(weight)
	}
	for s, ability := range f.Abilities {
		scores, trials := f.Matrix.Row(s)
		values, variances := value.RawRowView(s), variance.RawRowView(s)
		fillChances(values, f.Curves, ability.Mean)
		for i, n := range trials {
			p := values[i]
			values[i], variances[i] = roots[n]*(float64(scores[i])-p), p*(1-p)*float64(min(n, 1))
		}
	}
	return value, variance
}
