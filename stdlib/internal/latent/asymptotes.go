package latent

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// With a guess or a slip there is no sufficient statistic, so these steps of
// the cycle visit every cell at every node.

func (e *em) integrateCells() (logLikelihood float64) {
	nodes, weights := e.grid.nodes(), e.Matrix.Weights()
	passing, failing := mat.NewDense(len(e.Curves), nodes, nil), mat.NewDense(len(e.Curves), nodes, nil)
	split(len(e.Curves), 20*nodes).each(func(from, to int) {
		for i := from; i < to; i++ {
			c, pass, fail := e.Curves[i], passing.RawRowView(i), failing.RawRowView(i)
			odds, growth := c.oddsAlong(e.grid)
			for node := range nodes {
				unsolved := (1 - c.Guess) / (1 + odds)
				pass[node], fail[node] = math.Log((1-c.Slip)*(1-unsolved)), math.Log(c.Slip+(1-c.Slip)*unsolved)
				odds *= growth
			}
		}
	})
	return split(len(e.posteriors), len(e.Curves)*nodes/4).sum(1, func(from, to int, total []float64) {
		density := make([]float64, nodes)
		for s := from; s < to; s++ {
			for node := range density {
				density[node] = -e.grid.at(node) * e.grid.at(node) / 2
			}
			scores, trials := e.Matrix.Row(s)
			for i, n := range trials {
				if scores[i] > 0 {
					floats.AddScaled(density, weights[n]*float64(scores[i]), passing.RawRowView(i))
				}
				if n > 0 && scores[i] < 1 {
					floats.AddScaled(density, weights[n]*float64(1-scores[i]), failing.RawRowView(i))
				}
			}
			p := &e.posteriors[s]
			p.Mean = e.grid.at(floats.MaxIdx(density)) // there may be several modes
			total[0] += e.grid.logNodeWeight() + p.integrate(e.grid, density, func(node int) float64 { return density[node] })
		}
	})[0]
}

// expectedCounts returns an item's expected attempts and passes at each node.
func (e *em) expectedCounts(item int, weights *[256]float64) (attempts, passes []float64) {
	attempts, passes = make([]float64, e.grid.nodes()), make([]float64, e.grid.nodes())
	for s, p := range e.posteriors {
		cell := s*len(e.Curves) + item
		weight := weights[e.Matrix.Trials[cell]]
		floats.AddScaled(attempts[p.first:p.first+len(p.mass)], weight, p.mass)
		if score := float64(e.Matrix.Score[cell]); score > 0 {
			floats.AddScaled(passes[p.first:p.first+len(p.mass)], weight*score, p.mass)
		}
	}
	return attempts, passes
}

// cellEvidence returns the gradient of an item's expected log posterior, the
// information and the curvature, on the scales where its parameters are estimated.
func (e *em) cellEvidence(item int, weights *[256]float64) (gradient []float64, information, curvature *mat.SymDense) {
	attempts, passes := e.expectedCounts(item, weights)
	c, n := e.Curves[item], e.Model.Parameters()
	gradient, expected, observed := make([]float64, n), make([]float64, n*n), make([]float64, n*n)
	odds, growth := c.oddsAlong(e.grid)
	for node, attempted := range attempts {
		pass, fail, first, second := c.derivatives(e.grid.at(node), odds)
		perPass, perFail := passes[node]/pass, (attempted-passes[node])/fail
		fisher, actual := attempted/(pass*fail), perPass/pass+perFail/fail
		for j := range n {
			gradient[j] += (perPass - perFail) * first[j]
			for k := j; k < n; k++ {
				expected[j*n+k] += fisher * first[j] * first[k]
				observed[j*n+k] += actual*first[j]*first[k] - (perPass-perFail)*second[j][k]
			}
		}
		odds *= growth
	}
	priors := []Normal{e.Prior.LogSlope, e.Prior.Intercept, e.Prior.LogitGuess, e.Prior.LogitSlip}
	for j, x := range e.Model.appendCurve(nil, c) {
		precision := 1 / (priors[j].SD * priors[j].SD)
		gradient[j] -= precision * (x - priors[j].Mean)
		expected[j*n+j] += precision
		observed[j*n+j] += precision
	}
	return gradient, mat.NewSymDense(n, expected), mat.NewSymDense(n, observed)
}

// derivatives returns the chances of passing and failing where the logistic part
// has the given odds, and the former's derivatives in log slope, intercept, logit
// guess and logit slip. The second ones fill the upper triangle.
func (c Curve) derivatives(ability, odds float64) (pass, fail float64, first [4]float64, second [4][4]float64) {
	unable := 1 / (1 + odds)
	unsolved, lever := (1-c.Slip)*(1-c.Guess)*unable, c.Slope*ability
	pass, rise := 1-c.Slip-unsolved, unsolved*odds*unable
	bend := rise * (2*unable - 1)
	first = [4]float64{rise * lever, rise, unsolved * c.Guess, -pass * c.Slip}
	second[0] = [4]float64{(bend*lever + rise) * lever, bend * lever, -first[0] * c.Guess, -first[0] * c.Slip}
	second[1] = [4]float64{1: bend, -first[1] * c.Guess, -first[1] * c.Slip}
	second[2] = [4]float64{2: first[2] * (1 - 2*c.Guess), -first[2] * c.Slip}
	second[3][3] = first[3] * (1 - 2*c.Slip)
	return pass, c.Slip + unsolved, first, second
}

// maximiseCells takes a step for each item. Fisher scoring can overshoot for ever
// and Newton's method can head downhill, so it mixes the two.
func (e *em) maximiseCells() {
	const fisherShare, longest = 0.25, 1.0
	weights := e.Matrix.Weights()
	split(len(e.Curves), 20*(len(e.posteriors)+e.grid.nodes())).each(func(from, to int) {
		for i := from; i < to; i++ {
			gradient, information, mixed := e.cellEvidence(i, weights)
			mixed.ScaleSym(1-fisherShare, mixed)
			floats.AddScaled(mixed.RawSymmetric().Data, fisherShare, information.RawSymmetric().Data)
			covariance, gain := Invert(information), Invert(mixed)
			if math.IsNaN(gain.At(0, 0)) {
				gain = covariance
			}
			move := mat.NewVecDense(len(gradient), nil)
			move.MulVec(gain, mat.NewVecDense(len(gradient), gradient))
			x, step := e.Model.appendCurve(nil, e.Curves[i]), move.RawVector().Data
			floats.AddScaled(x, longest/max(longest, largest(step)), step)
			e.Curves[i], e.covariances[i] = e.Model.curve(x), e.Model.block(covariance, 0)
		}
	})
}

// block reads one item's part of a covariance matrix, starting at a row.
func (m Model) block(all mat.Symmetric, row int) Covariance {
	c := Covariance{Slope: all.At(row, row), Both: all.At(row, row+1), Intercept: all.At(row+1, row+1), LogitGuess: all.At(row+2, row+2)}
	if m.Asymptotes > 1 {
		c.LogitSlip = all.At(row+3, row+3)
	}
	return c
}

// curvatureBlocks inverts the curvature of the marginal log posterior, found by
// differencing its gradient.
func (e *em) curvatureBlocks(ctx context.Context) ([]Covariance, error) {
	const nudge = 1e-5
	weights := e.Matrix.Weights()
	gradient := func() (all []float64) {
		e.expect()
		for i := range e.Curves {
			own, _, _ := e.cellEvidence(i, weights)
			all = append(all, own...)
		}
		return all
	}
	centre, n := gradient(), e.Model.Parameters()
	curvature := mat.NewSymDense(len(centre), nil)
	for j := range centre {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		estimate := e.Curves[j/n]
		x := e.Model.appendCurve(nil, estimate)
		x[j%n] += nudge
		e.Curves[j/n] = e.Model.curve(x)
		for k, moved := range gradient()[:j+1] {
			curvature.SetSym(j, k, (centre[k]-moved)/nudge)
		}
		e.Curves[j/n] = estimate
	}
	inverse, blocks := Invert(curvature), make([]Covariance, len(e.Curves))
	for i := range blocks {
		blocks[i] = e.Model.block(inverse, i*n)
	}
	return blocks, nil
}
