package dimensions

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/assay-kernel/assay/stdlib/internal/latent"
)

// residuals holds what a model leaves unexplained in each cell, √w·(y - p), and
// its variance p(1-p). Both are 0 where a cell was not observed.
type residuals struct {
	value, variance *mat.Dense
}

func residualsOf(f *latent.Fit) residuals {
	value, variance := f.Residuals()
	return residuals{value, variance}
}

// balance evens out the variances of rows and columns, in place, and returns
// the values. Dividing each cell by its own SD would let one surprising cell
// pass for a trait.
func (r residuals) balance() *mat.Dense {
	const cushion = 0.02
	systems, items := r.value.Dims()
	columns := make([]float64, items)
	for s := range systems {
		floats.Add(columns, r.variance.RawRowView(s))
	}
	for i, total := range columns {
		columns[i] = 1 / math.Sqrt(total/float64(systems)+cushion)
	}
	for s := range systems {
		row := r.value.RawRowView(s)
		floats.Mul(row, columns)
		floats.Scale(1/math.Sqrt(floats.Sum(r.variance.RawRowView(s))/float64(items)+cushion), row)
	}
	return r.value
}

// leadingShare is the test's statistic: the share of the balanced residuals'
// sum of squares that their first principal component takes.
func leadingShare(_ context.Context, f *latent.Fit) ([]float64, error) {
	return []float64{firstComponentShare(residualsOf(f).balance())}, nil
}

// leadingCorrelation is the statistic for wide data, which gives every system's residuals
// the same sum of squares. With many items, a system whose residuals are merely a little
// larger than the fit expects would pass for a trait.
func leadingCorrelation(_ context.Context, f *latent.Fit) ([]float64, error) {
	balanced := residualsOf(f).balance()
	for s := range f.Abilities {
		row := balanced.RawRowView(s)
		if squares := floats.Dot(row, row); squares > 0 {
			floats.Scale(1/math.Sqrt(squares), row)
		}
	}
	return []float64{firstComponentShare(balanced)}, nil
}

func firstComponentShare(r *mat.Dense) float64 {
	squares, _ := leadingComponent(r)
	all := r.RawMatrix().Data
	return squares / floats.Dot(all, all)
}

// leadingComponent returns the largest eigenvalue of R·Rᵀ and its unit
// eigenvector, by Lanczos iteration.
func leadingComponent(r *mat.Dense) (float64, []float64) {
	const maxSteps = 24
	systems, _ := r.Dims()
	next, random := make([]float64, systems), latent.Random(0, 0)
	for s := range next {
		next[s] = random.NormFloat64()
	}
	var basis [][]float64
	gramTimes := gramOf(r)
	projected := mat.NewSymDense(maxSteps, nil)
	for k := range min(maxSteps, systems) {
		length := floats.Norm(next, 2)
		if k > 0 && length <= 1e-8*projected.At(0, 0) {
			break // the basis already spans all that R·Rᵀ reaches
		}
		floats.Scale(1/length, next)
		basis = append(basis, next)
		next = gramTimes(next)
		for range 2 { // one pass leaves rounding errors that grow from step to step
			for j, direction := range basis {
				overlap := floats.Dot(next, direction)
				projected.SetSym(j, k, projected.At(j, k)+overlap)
				floats.AddScaled(next, -overlap, direction)
			}
		}
	}

	var eigen mat.EigenSym
	vector, last := make([]float64, systems), len(basis)-1
	if !eigen.Factorize(projected.SliceSym(0, len(basis)), true) {
		return math.NaN(), vector
	}
	for j, direction := range basis {
		floats.AddScaled(vector, eigen.RawQ().At(j, last), direction)
	}
	return eigen.RawValues()[last], vector
}

// gramOf returns a function that multiplies a vector by R·Rᵀ.
func gramOf(r *mat.Dense) func(x []float64) []float64 {
	const (
		fewSystems = 64     // for which forming that matrix costs less than using R at every step
		blockCells = 64_000 // which stay in the processor's cache between their two uses
	)
	systems, items := r.Dims()
	if systems <= fewSystems {
		var gram mat.SymDense
		gram.SymOuterK(1, r)
		return func(x []float64) []float64 {
			var product mat.VecDense
			product.MulVec(&gram, mat.NewVecDense(systems, x))
			return product.RawVector().Data
		}
	}
	width := max(128, blockCells/systems)
	return func(x []float64) []float64 {
		product := make([]float64, systems)
		for first := 0; first < items; first += width {
			block := r.Slice(0, systems, first, min(first+width, items)).(*mat.Dense)
			byItem := combineRows(block, x)
			for s := range product {
				product[s] += floats.Dot(block.RawRowView(s), byItem)
			}
		}
		return product
	}
}

// combineRows returns Rᵀ·x.
func combineRows(r *mat.Dense, x []float64) []float64 {
	_, items := r.Dims()
	sum := make([]float64, items)
	for s, weight := range x {
		floats.AddScaled(sum, weight, r.RawRowView(s))
	}
	return sum
}
