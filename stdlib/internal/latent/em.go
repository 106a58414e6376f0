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
	weighted []float32 // w·y for each cell
	passes   []float64 // Σ w·y for each item
	usual    []float64 // each system's commonest weight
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
		Fit: f, weighted: m.Score, passes: make([]float64, items), usual: make([]float64, systems),
		bySystem: make([][]correction, systems), byItem: make([][]correction, items),
		posteriors: make([]posterior, systems),
	}
	weights := m.Weights()
	if m.Repeated() {
		e.weighted = make([]float32, len(m.Score))
		for cell, n := range m.Trials {
			e.weighted[cell] = m.Score[cell] * float32(weights[n])
		}
	}
	for s := range systems {
		_, trials := m.Row(s)
		usual := commonest(trials)
		e.usual[s] = weights[usual]
		for i, passed := range e.row(s) {
			e.passes[i] += float64(passed)
			if trials[i] != usual {
				extra := float32(weights[trials[i]] - weights[usual])
				e.bySystem[s] = append(e.bySystem[s], correction{int32(i), extra})
				e.byItem[i] = append(e.byItem[i], correction{int32(s), extra})
				e.anyUnusual = true
			}
		}
	}
	return e
}

func commonest(trials []uint8) uint8 {
	var counts [math.MaxUint8 + 1]int
	for _, n := range trials {
		counts[n]++
	}
	return uint8(slices.Index(counts[:], slices.Max(counts[:])))
}

func (e *em) row(s int) []float32 { return e.weighted[s*len(e.Curves) : (s+1)*len(e.Curves)] }

func (e *em) cycle() {
	e.expect()
	e.maximise()
	e.standardise()
	e.learnPrior()
}

// expect finds each system's posterior, on a grid good enough for all of them.
func (e *em) expect() {
	slopes := make([]float64, len(e.Curves))
	constant := 0.0
	for i, c := range e.Curves {
		slopes[i] = c.Slope
		constant += e.passes[i] * c.Intercept
	}
	sufficient := make([]float64, len(e.posteriors))
	for s := range sufficient {
		sufficient[s] = dot(e.row(s), slopes)
	}
	for {
		e.LogLikelihood = constant + e.integrate(sufficient)
		better := e.grid.suitedTo(e.posteriors)
		if better == e.grid {
			return
		}
		e.grid = better
	}
}

func (e *em) integrate(sufficient []float64) (logLikelihood float64) {
	totals := e.tabulate()
	scratch := make([]float64, len(totals))
	logNodeWeight := math.Log(e.grid.step / math.Sqrt(2*math.Pi))
	for s := range e.posteriors {
		logLikelihood += logNodeWeight + e.posteriors[s].integrate(e.grid, scratch, func(node int) float64 {
			ability := e.grid.at(node)
			value := ability*(sufficient[s]-ability/2) - e.usual[s]*totals[node]
			for _, c := range e.bySystem[s] {
				value -= float64(c.weight) * e.softplus[node*len(e.Curves)+int(c.other)]
			}
			return value
		})
	}
	return logLikelihood
}

// tabulate returns Σ log(1 + odds) over items at each node. The odds grow by a
// fixed factor from node to node and the sum is the log of a product, so that
// complete data need almost no calls of exp or log.
func (e *em) tabulate() []float64 {
	const nearOverflow = 1e140
	odds, growth := make([]float64, len(e.Curves)), make([]float64, len(e.Curves))
	for i, c := range e.Curves {
		odds[i], growth[i] = c.oddsAlong(e.grid)
	}
	totals := make([]float64, e.grid.nodes())
	e.softplus = e.softplus[:0]
	for node := range totals {
		product := 1.0
		for _, o := range odds {
			if product *= 1 + o; product > nearOverflow {
				totals[node] += math.Log(product)
				product = 1
			}
		}
		totals[node] += math.Log(product)
		if e.anyUnusual {
			for _, o := range odds {
				e.softplus = append(e.softplus, math.Log(1+o))
			}
		}
		floats.Mul(odds, growth)
	}
	return totals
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
	moments := make([]float64, len(e.Curves))
	for s, p := range e.posteriors {
		floats.AddScaled(usual[p.first:p.first+len(p.mass)], e.usual[s], p.mass)
		row := e.row(s)
		for i := range moments[:len(row)] {
			moments[i] += p.Mean * float64(row[i])
		}
	}
	all := make([]Evidence, len(e.Curves))
	corrected := make([]float64, len(usual))
	for i, curve := range e.Curves {
		attempts := usual
		if len(e.byItem[i]) > 0 {
			attempts = corrected
			copy(attempts, usual)
			for _, c := range e.byItem[i] {
				p := &e.posteriors[c.other]
				floats.AddScaled(attempts[p.first:p.first+len(p.mass)], float64(c.weight), p.mass)
			}
		}
		all[i] = curve.expectedEvidence(e.grid, attempts)
		all[i].Slope += moments[i]
		all[i].Intercept += e.passes[i]
	}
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

// standardise gives the pooled posterior mean 0 and variance 1 and moves the
// items to match. Without it, hundreds of slope priors would set the scale in
// place of the systems. Without priors it leaves the maximum where it is and
// gets there sooner (Liu, Rubin and Wu 1998).
func (e *em) standardise() {
	var pooled spread
	for _, p := range e.posteriors {
		pooled.add(p.Mean, p.SD*p.SD)
	}
	scale := pooled.normal()
	for s, p := range e.posteriors {
		e.Abilities[s] = Normal{(p.Mean - scale.Mean) / scale.SD, p.SD / scale.SD}
	}
	for i, c := range e.Curves {
		e.Curves[i] = e.Model.bound(Curve{c.Slope * scale.SD, c.Intercept + c.Slope*scale.Mean})
	}
}

func (e *em) learnPrior() {
	if e.Model.NoPrior {
		return
	}
	var slopes, intercepts spread
	for i, c := range e.Curves {
		slopes.add(math.Log(c.Slope), e.covariances[i].Slope)
		intercepts.add(c.Intercept, e.covariances[i].Intercept)
	}
	e.Prior = Prior{slopes.tempered(usualPrior.LogSlope.SD), intercepts.tempered(usualPrior.Intercept.SD)}
}

// spread pools uncertain values: its variance is that of their means plus the
// mean of their variances.
type spread struct {
	count, sum, squares float64
}

func (s *spread) add(mean, variance float64) {
	s.count++
	s.sum += mean
	s.squares += mean*mean + variance
}

func (s *spread) normal() Normal {
	mean := s.sum / s.count
	return Normal{mean, math.Sqrt(s.squares/s.count - mean*mean)}
}

// tempered adds a few imaginary values of the usual spread. With few systems the
// estimate would otherwise often fall to zero, and make every item look alike
// and precisely known.
func (s *spread) tempered(usualSD float64) Normal {
	const imaginary = 4
	n := s.normal()
	n.SD = math.Sqrt((s.count*n.SD*n.SD + imaginary*usualSD*usualSD) / (s.count + imaginary))
	return n
}

// dot keeps four sums, so that each addition need not wait for the last.
func dot(x []float32, y []float64) float64 {
	var a, b, c, d float64
	for len(x) >= 4 && len(y) >= 4 {
		a += float64(x[0]) * y[0]
		b += float64(x[1]) * y[1]
		c += float64(x[2]) * y[2]
		d += float64(x[3]) * y[3]
		x, y = x[4:], y[4:]
	}
	for k := range x {
		a += float64(x[k]) * y[k]
	}
	return a + b + c + d
}
