package latent

import "math"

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
	if e.Model.Fixed != nil {
		scale = e.modalScale(pooled)
	}
	for s, p := range e.posteriors {
		e.Abilities[s] = Normal{(p.Mean - scale.Mean) / scale.SD, p.SD / scale.SD}
	}
	for i, c := range e.Curves {
		c.Slope, c.Intercept = c.Slope*scale.SD, c.Intercept+c.Slope*scale.Mean
		e.Curves[i] = e.Model.bound(c)
	}
}

// modalScale is the shift and stretch that a fixed prior and the standard
// normal together like best. It is the identity at the posterior mode, which
// plain EM would approach very slowly.
func (e *em) modalScale(pooled spread) Normal {
	slope, intercept := e.Prior.LogSlope, e.Prior.Intercept
	shift, shiftCurvature := pooled.sum, pooled.count
	stretch, stretchCurvature := pooled.squares-pooled.count, 2*pooled.squares
	for _, c := range e.Curves {
		shift -= c.Slope * (c.Intercept - intercept.Mean) / (intercept.SD * intercept.SD)
		shiftCurvature += c.Slope * c.Slope / (intercept.SD * intercept.SD)
		if !e.Model.CommonSlope {
			stretch -= (math.Log(c.Slope) - slope.Mean) / (slope.SD * slope.SD)
			stretchCurvature += 1 / (slope.SD * slope.SD)
		}
	}
	return Normal{shift / shiftCurvature, math.Exp(stretch / stretchCurvature)}
}

func (e *em) learnPrior() {
	if e.Model.NoPrior || e.Model.Fixed != nil {
		return
	}
	var slopes, intercepts, guesses, slips spread
	for i, c := range e.Curves {
		slopes.add(math.Log(c.Slope), e.covariances[i].Slope)
		intercepts.add(c.Intercept, e.covariances[i].Intercept)
		if e.Model.Asymptotes > 0 {
			guesses.add(Logit(c.Guess), 0)
		}
		if e.Model.Asymptotes > 1 {
			slips.add(Logit(c.Slip), 0)
		}
	}
	was := e.Prior.LogSlope.SD
	e.Prior = Prior{
		LogSlope: slopes.tempered(usualPrior.LogSlope.SD), Intercept: intercepts.tempered(usualPrior.Intercept.SD),
		LogitGuess: guesses.centre(usualPrior.LogitGuess), LogitSlip: slips.centre(usualPrior.LogitSlip),
	}
	if e.Cycles >= e.scoring.from {
		e.Prior.LogSlope.SD = e.scoring.stretch(was, e.Prior.LogSlope.SD, e.covariances)
	}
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
	n := s.normal()
	n.SD = math.Sqrt((s.count*n.SD*n.SD + imaginary*usualSD*usualSD) / (s.count + imaginary))
	return n
}

const imaginary = 4

// centre moves the usual prior to the values' mean. Its imaginary values keep
// that finite when no item has an asymptote.
func (s *spread) centre(usual Normal) Normal {
	return Normal{(s.sum + imaginary*usual.Mean) / (s.count + imaginary), usual.SD}
}
