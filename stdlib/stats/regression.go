package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Slope estimates by least squares the coefficient of x in a regression of y on
// x, the controls and a constant. Its standard error is CR2, with
// Satterthwaite's degrees of freedom, as in [ClusteredMean]; with nil clusters
// each value is its own, which gives HC2. A control that repeats the others is
// passed over. If x does, the result is NaN.
func Slope(y, x []float64, controls [][]float64, clusters []int) Estimate {
	var basis [][]float64
	for _, column := range append([][]float64{slices.Repeat([]float64{1}, len(y))}, controls...) {
		basis, _ = extend(basis, column)
	}
	basis, length := extend(basis, x)
	if length == 0 {
		return Estimate{math.NaN(), math.NaN(), math.NaN()}
	}
	k, residuals := len(basis), remainder(basis, y)

	// With Q the basis, cluster g has weights a = Q_g·(I - Q_g'Q_g)^(-1/2)·e_k.
	// The degrees of freedom are tr(G)²/|G|², where G = diag(a'a) - B'B and the
	// columns of B are Q_g'a.
	var variance, trace, squares float64
	outer, b := make([]float64, k*k), make([]float64, k)
	for _, rows := range members(clusters, len(y)) {
		clear(b)
		var score, aa float64
		for at, a := range leveraged(basis, rows) {
			score, aa = score+a*residuals[rows[at]], aa+a*a
			for j := range b {
				b[j] += a * basis[j][rows[at]]
			}
		}
		bb := floats.Dot(b, b)
		variance, trace, squares = variance+score*score, trace+aa-bb, squares+aa*aa-2*aa*bb
		for j := range b {
			floats.AddScaled(outer[j*k:(j+1)*k], b[j], b)
		}
	}
	return Estimate{
		Mean: floats.Dot(basis[k-1], y) / length, StdError: math.Sqrt(variance) / length,
		DF: trace * trace / (squares + floats.Dot(outer, outer)),
	}
}

const negligible = 1e-8

// extend adds to an orthonormal basis what is new in a column, and returns the
// length of that part.
func extend(basis [][]float64, column []float64) ([][]float64, float64) {
	rest := remainder(basis, column)
	length := floats.Norm(rest, 2)
	if length <= negligible*floats.Norm(column, 2) {
		return basis, 0
	}
	floats.Scale(1/length, rest)
	return append(basis, rest), length
}

func remainder(basis [][]float64, column []float64) []float64 {
	rest := slices.Clone(column)
	for _, unit := range basis {
		floats.AddScaled(rest, -floats.Dot(rest, unit), unit)
	}
	return rest
}

func members(clusters []int, n int) [][]int {
	var rows [][]int
	for row := range n {
		cluster := row
		if clusters != nil {
			cluster = clusters[row]
		}
		for cluster >= len(rows) {
			rows = append(rows, nil)
		}
		rows[cluster] = append(rows[cluster], row)
	}
	return slices.DeleteFunc(rows, func(r []int) bool { return r == nil })
}

// leveraged returns one cluster's weights a.
func leveraged(basis [][]float64, rows []int) []float64 {
	k := len(basis)
	if len(rows) == 1 {
		left := 1.0
		for _, unit := range basis {
			left -= unit[rows[0]] * unit[rows[0]]
		}
		return []float64{basis[k-1][rows[0]] * inverseRoot(left)}
	}
	q := mat.NewDense(k, len(rows), nil)
	for j, unit := range basis {
		for at, row := range rows {
			q.Set(j, at, unit[row])
		}
	}
	var gram mat.SymDense
	var eigen mat.EigenSym
	var vectors mat.Dense
	gram.SymOuterK(1, q)
	eigen.Factorize(&gram, true)
	eigen.VectorsTo(&vectors)
	direction, weights := mat.NewVecDense(k, nil), mat.NewVecDense(len(rows), nil)
	for j, value := range eigen.Values(nil) {
		direction.AddScaledVec(direction, vectors.At(k-1, j)*inverseRoot(1-value), vectors.ColView(j))
	}
	weights.MulVec(q.T(), direction)
	return weights.RawVector().Data
}

func inverseRoot(x float64) float64 {
	if x < negligible {
		return 0
	}
	return 1 / math.Sqrt(x)
}
