package latent

import (
	"math"
	"slices"

	"github.com/assay-kernel/assay/stdlib/table"
)

// expect finds each system's posterior, on a grid good enough for all of them.
func (e *em) expect() {
	integrate := e.integrateCells
	if e.Model.Asymptotes == 0 {
		slopes, constant := make([]float64, len(e.Curves)), 0.0
		for i, c := range e.Curves {
			slopes[i] = c.Slope
			constant += e.passes[i] * c.Intercept
		}
		sufficient := e.scores.bySystem(slopes)
		integrate = func() float64 { return constant + e.integrate(sufficient) }
	}
	for {
		e.LogLikelihood = integrate()
		better := e.grid.suitedTo(e.posteriors)
		if better == e.grid {
			return
		}
		e.grid = better
	}
}

// integrate seeks each posterior near where it last was, since unusual cells are costly
// to sum at every ability. One that has moved out of that window is sought again.
func (e *em) integrate(sufficient []float64) (logLikelihood float64) {
	e.lattice = latticeFor(e.grid, e.Curves, e.spacing)
	e.tabulateOdds()
	ofSystem, escaped := make([]float64, len(sufficient)), make([]bool, len(sufficient))
	for pending := table.Sequence(len(sufficient)); len(pending) > 0; {
		sums := e.sumSoftplus(pending)
		split(len(pending), 300).each(func(from, to int) {
			scratch := make([]float64, e.grid.nodes())
			for _, s := range pending[from:to] {
				p := &e.posteriors[s]
				reach := p.reach
				escaped[s] = false
				ofSystem[s] = p.integrate(e.grid, scratch, func(node int) float64 {
					softplus, known := e.softplus(&sums, s, node)
					if !known {
						escaped[s] = true
						return math.Inf(-1)
					}
					ability := e.grid.at(node)
					return ability*(sufficient[s]-ability/2) - softplus
				})
				if escaped[s] {
					p.reach = 2*reach + e.grid.step
				}
			}
		})
		pending = slices.DeleteFunc(pending, func(s int) bool { return !escaped[s] })
	}
	for _, own := range ofSystem {
		logLikelihood += own + e.grid.logNodeWeight()
	}
	return logLikelihood
}
