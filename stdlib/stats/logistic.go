package stats

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// LargestCluster bounds [Logistic.Clustered], whose time is cubic in it.
const LargestCluster = 2000

// Logistic is a logistic regression, fitted by maximum likelihood.
type Logistic struct {
	Coefficients  []float64
	StdErrors     []float64 // for independent outcomes
	LogLikelihood float64

	x                    mat.Matrix
	residuals, variances []float64     // y-p and p(1-p)
	covariance           *mat.SymDense // M = (X'VX)⁻¹
}

// FitLogistic fits logit P(y = 1) = x·b by Newton's method. x has a row for
// each outcome, and needs a column of ones for an intercept.
func FitLogistic(x mat.Matrix, y []float64) (*Logistic, error) {
	n, k := x.Dims()
	if n != len(y) {
		return nil, fmt.Errorf("%d rows of predictors for %d outcomes; give one for each", n, len(y))
	}
	for row, outcome := range y {
		if outcome != 0 && outcome != 1 {
			return nil, fmt.Errorf("outcome %d is %v; give 0 or 1, and leave out what is missing", row+1, outcome)
		}
	}
	l := &Logistic{Coefficients: make([]float64, k), x: x, residuals: make([]float64, n), variances: make([]float64, n)}
	b := mat.NewVecDense(k, l.Coefficients)
	for range 30 {
		if !l.evaluate(b, y) {
			break
		}
		var score, step mat.VecDense
		score.MulVec(x.T(), mat.NewVecDense(n, l.residuals))
		step.MulVec(l.covariance, &score)
		if mat.Norm(&step, 2) <= 1e-10*(1+mat.Norm(b, 2)) {
			for j := range k {
				l.StdErrors = append(l.StdErrors, math.Sqrt(l.covariance.At(j, j)))
			}
			return l, nil
		}
		b.AddVec(b, &step)
	}
	return nil, errors.New("the regression has no finite estimate; drop a predictor that repeats others or splits the outcomes perfectly")
}

// evaluate reports whether the information at b can be inverted.
func (l *Logistic) evaluate(b mat.Vector, y []float64) bool {
	information := mat.NewSymDense(b.Len(), nil)
	l.LogLikelihood, l.covariance = 0, mat.NewSymDense(b.Len(), nil)
	for i, outcome := range y {
		row := mat.NewVecDense(b.Len(), mat.Row(nil, i, l.x))
		p := 1 / (1 + math.Exp(-mat.Dot(row, b)))
		l.residuals[i], l.variances[i] = outcome-p, p*(1-p)
		l.LogLikelihood += math.Log(1 - math.Abs(outcome-p))
		information.SymRankOne(information, l.variances[i], row)
	}
	var factor mat.Cholesky
	return floats.Min(l.variances) > 0 && factor.Factorize(information) && factor.InverseTo(l.covariance) == nil
}

// Clustered returns the coefficients with CR2 standard errors, for outcomes
// that are independent only between clusters, numbered from 0. With q = A·X·M
// for each cluster g, and its column for one coefficient:
//
//	variance = Σ (q'e)²
//	df       = tr(P)² / ΣP²,  P[g,h] = δ·q'Vq - (X'Vq)[g]' M (X'Vq)[h]
func (l *Logistic) Clustered(clusters []int) ([]Estimate, error) {
	if len(clusters) != len(l.residuals) || slices.Min(clusters) == slices.Max(clusters) {
		return nil, fmt.Errorf("%d cluster labels for %d outcomes; label each outcome, in at least 2 clusters", len(clusters), len(l.residuals))
	}
	groups := members(clusters, len(clusters))
	if slices.ContainsFunc(groups, func(rows []int) bool { return len(rows) > LargestCluster }) {
		return nil, fmt.Errorf("a cluster has over %d outcomes; sample it or split it", LargestCluster)
	}
	k := len(l.Coefficients)
	variance, own, shared := make([]float64, k), make([][]float64, k), make([]*mat.Dense, k)
	for j := range k {
		own[j], shared[j] = make([]float64, len(groups)), mat.NewDense(len(groups), k, nil)
	}
	for g, rows := range groups {
		q := l.adjusted(rows)
		for j := range k {
			score := 0.0
			for at, i := range rows {
				score += q.At(at, j) * l.residuals[i]
				own[j][g] += q.At(at, j) * q.At(at, j) * l.variances[i]
				floats.AddScaled(shared[j].RawRowView(g), q.At(at, j)*l.variances[i], mat.Row(nil, i, l.x))
			}
			variance[j] += score * score
		}
	}
	estimates := make([]Estimate, k)
	for j := range k {
		var p mat.Dense
		p.Product(shared[j], l.covariance, shared[j].T())
		p.Sub(mat.NewDiagDense(len(groups), own[j]), &p)
		estimates[j] = Estimate{Mean: l.Coefficients[j], StdError: math.Sqrt(variance[j]), DF: math.Pow(mat.Trace(&p)/mat.Norm(&p, 2), 2)}
	}
	return estimates, nil
}

// adjusted returns A·X·M for one cluster's rows. With D = √V, the adjustment is
// A = D·B^(-1/2)·D, where B = D(V - V·X·M·X'·V)D.
func (l *Logistic) adjusted(rows []int) *mat.Dense {
	n := len(rows)
	x, v, d := mat.NewDense(n, len(l.Coefficients), nil), mat.NewDiagDense(n, nil), mat.NewDiagDense(n, nil)
	for at, i := range rows {
		x.SetRow(at, mat.Row(nil, i, l.x))
		v.SetDiag(at, l.variances[i])
		d.SetDiag(at, math.Sqrt(l.variances[i]))
	}
	var fitted, b, vectors, q mat.Dense
	fitted.Product(v, x, l.covariance, x.T(), v)
	fitted.Sub(v, &fitted)
	b.Product(d, &fitted, d)

	var eigen mat.EigenSym
	eigen.Factorize(mat.NewSymDense(n, b.RawMatrix().Data), true)
	eigen.VectorsTo(&vectors)
	inverseRoots := make([]float64, n)
	for i, value := range eigen.Values(nil) {
		if value > 1e-12 { // a direction that the fit uses up has no residual to adjust
			inverseRoots[i] = 1 / math.Sqrt(value)
		}
	}
	q.Product(d, &vectors, mat.NewDiagDense(n, inverseRoots), vectors.T(), d, x, l.covariance)
	return &q
}
