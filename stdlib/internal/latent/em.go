package latent

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// em is the working state of a fit. A system's log-likelihood is
//
//	θ·Σ w·y·a + Σ w·y·d - Σ w·log(1 + exp(a·θ + d))
//
// over items. Only the last sum needs the grid, and systems whose cells all
// have one weight w share it. So a cycle costs cells + (systems + items)·nodes,
// plus a correction for each cell whose weight is unusual in its row.
type em struct {
	*Fit
	scores products
	passes []float64 // Σ w·y for each item
	usual  []float64 // each system's commonest weight
	// The unusual cells, listed by system and again by item.
	bySystem, byItem [][]correction
	anyUnusual       bool

	posteriors []posterior
	softplus   []float64 // log(1 + exp(a·θ + d)) by node and item, if anyUnusual
}

// correction is a cell's weight less the usual one. Other is its item in a
// list by system, and its system in a list by item.
type correction struct {
	other  int32
	weight float32
}

func newEM(f *Fit) *em {
	m := f.Matrix
	systems, items := m.Size()
	f.Abilities, f.covariances = make([]Normal, systems), make([]Covariance, items)
	e := &em{
		Fit: f, scores: newProducts(m), usual: make([]float64, systems),
		bySystem: make([][]correction, systems), byItem: make([][]correction, items),
		posteriors: make([]posterior, systems),
	}
	e.passes = e.scores.byItem(slices.Repeat([]float64{1}, systems))
	weights := m.Weights()
	for s := range systems {
		_, trials := m.Row(s)
		usual := commonest(trials)
		e.usual[s] = weights[usual]
		if countOf(trials, usual) == items {
			continue
		}
		e.anyUnusual = true
		for i, n := range trials {
			if n != usual {
				extra := float32(weights[n] - weights[usual])
				e.bySystem[s] = append(e.bySystem[s], correction{int32(i), extra})
				e.byItem[i] = append(e.byItem[i], correction{int32(s), extra})
			}
		}
	}
	return e
}

func commonest(trials []uint8) uint8 {
	if 2*countOf(trials, trials[0]) > len(trials) {
		return trials[0]
	}
	var counts [math.MaxUint8 + 1]int
	for _, n := range trials {
		counts[n]++
	}
	return uint8(slices.Index(counts[:], slices.Max(counts[:])))
}

func (e *em) cycle() {
	e.expect()
	if e.Model.Asymptotes > 0 {
		e.maximiseCells()
	} else {
		e.maximise()
	}
	e.standardise()
	e.learnPrior()
}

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

func (e *em) integrate(sufficient []float64) (logLikelihood float64) {
	totals, logNodeWeight := e.tabulate(), e.grid.logNodeWeight()
	return split(len(sufficient), 15*(20+len(e.bySystem[0]))).sum(1, func(from, to int, total []float64) {
		scratch := make([]float64, len(totals))
		for s := from; s < to; s++ {
			total[0] += logNodeWeight + e.posteriors[s].integrate(e.grid, scratch, func(node int) float64 {
				ability := e.grid.at(node)
				value := ability*(sufficient[s]-ability/2) - e.usual[s]*totals[node]
				for _, c := range e.bySystem[s] {
					value -= float64(c.weight) * e.softplus[node*len(e.Curves)+int(c.other)]
				}
				return value
			})
		}
	})[0]
}

// tabulate returns Σ log(1 + odds) over items at each node. The odds grow by a
// fixed factor from node to node and the sum is the log of a product, so that
// complete data need almost no calls of exp or log.
func (e *em) tabulate() []float64 {
	const nearOverflow = 1e140
	items, nodes := len(e.Curves), e.grid.nodes()
	if e.anyUnusual && len(e.softplus) != items*nodes {
		e.softplus = make([]float64, items*nodes)
	}
	return split(items, 2*nodes).sum(nodes, func(from, to int, totals []float64) {
		odds, growth := make([]float64, to-from), make([]float64, to-from)
		for k, c := range e.Curves[from:to] {
			odds[k], growth[k] = c.oddsAlong(e.grid)
		}
		for node := range totals {
			if e.anyUnusual {
				for k, o := range odds {
					if len(e.byItem[from+k]) > 0 {
						e.softplus[node*items+from+k] = math.Log(1 + o)
					}
				}
			}
			product := 1.0
			for k, o := range odds {
				odds[k] *= growth[k]
				if product *= 1 + o; product > nearOverflow {
					totals[node] += math.Log(product)
					product = 1
				}
			}
			totals[node] += math.Log(product)
		}
	})
}

// oddsAlong returns the odds of passing at a grid's first node, and their
// ratio from each node to the next.
func (c Curve) oddsAlong(g grid) (first, growth float64) {
	return math.Exp(c.Slope*g.low + c.Intercept), math.Exp(c.Slope * g.step)
}

// maximise takes one Newton step for each item.
func (e *em) maximise() {
	for i, evidence := range e.evidence() {
		e.Curves[i], e.covariances[i] = e.Model.Step(e.Curves[i], evidence, e.Prior)
	}
}

// evidence returns the derivatives of each item's expected log-likelihood.
func (e *em) evidence() []Evidence {
	usual := make([]float64, e.grid.nodes()) // expected attempts at each node
	means := make([]float64, len(e.posteriors))
	for s, p := range e.posteriors {
		floats.AddScaled(usual[p.first:p.first+len(p.mass)], e.usual[s], p.mass)
		means[s] = p.Mean
	}
	moments, all := e.scores.byItem(means), make([]Evidence, len(e.Curves))
	split(len(all), 2*len(usual)+10*len(e.byItem[0])).each(func(from, to int) {
		corrected := make([]float64, len(usual))
		for i := from; i < to; i++ {
			attempts := usual
			if len(e.byItem[i]) > 0 {
				attempts = corrected
				copy(attempts, usual)
				for _, c := range e.byItem[i] {
					p := &e.posteriors[c.other]
					floats.AddScaled(attempts[p.first:p.first+len(p.mass)], float64(c.weight), p.mass)
				}
			}
			all[i] = e.Curves[i].expectedEvidence(e.grid, attempts)
			all[i].Slope += moments[i]
			all[i].Intercept += e.passes[i]
		}
	})
	return all
}

// expectedEvidence is the part of the evidence that does not depend on scores.
func (c Curve) expectedEvidence(g grid, attempts []float64) Evidence {
	var passes, moment, v0, v1, v2 float64
	odds, growth := c.oddsAlong(g)
	ability := g.low
	for _, n := range attempts {
		fail := 1 / (1 + odds)
		expected := n * odds * fail
		variance := expected * fail
		passes += expected
		moment += expected * ability
		v0 += variance
		v1 += variance * ability
		v2 += variance * ability * ability
		odds *= growth
		ability += g.step
	}
	return Evidence{Slope: -moment, Intercept: -passes, Information: Covariance{Slope: v2, Both: v1, Intercept: v0}}
}
