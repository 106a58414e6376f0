package latent

import "math"

// Covariance is a symmetric matrix over a curve's slope and intercept, with the
// variances of any asymptotes.
type Covariance struct {
	Slope, Both, Intercept float64
	LogitGuess, LogitSlip  float64
}

// invert inverts c over the parameters that an item has to itself.
func (m Model) invert(c Covariance) Covariance {
	if m.CommonSlope {
		return Covariance{Intercept: 1 / c.Intercept}
	}
	determinant := c.Slope*c.Intercept - c.Both*c.Both
	return Covariance{Slope: c.Intercept / determinant, Both: -c.Both / determinant, Intercept: c.Slope / determinant}
}

// Evidence is the gradient of an item's log-likelihood in its slope and
// intercept, and the information about them.
type Evidence struct {
	Slope, Intercept float64
	Information      Covariance
}

// Step moves a curve by one damped Newton step towards its posterior mode. It
// also returns the covariance of the parameters as they are estimated: of the
// log slope, where slopes have a prior.
func (m Model) Step(c Curve, e Evidence, prior Prior) (Curve, Covariance) {
	const longest = 1.5
	model := m
	if m.NoPrior && c.Unbounded() {
		m.CommonSlope = true // holds the slope, so that the step finds where the item splits the systems
	}
	// In log a the curvature exceeds the information by -a·∂/∂a. Where that is
	// large, as for a reversed item, a step that ignored it would overshoot.
	extra := 0.0
	if m.logSlopes() {
		extra = max(0, -c.Slope*e.Slope)
	}
	e = m.withPrior(c, e, prior)
	covariance := m.invert(e.Information)
	e.Information.Slope += extra
	gain := m.invert(e.Information)
	slope := gain.Slope*e.Slope + gain.Both*e.Intercept
	intercept := gain.Both*e.Slope + gain.Intercept*e.Intercept
	damping := longest / max(longest, 3*math.Abs(slope), math.Abs(intercept))
	c.Intercept += damping * intercept
	if m.logSlopes() {
		c.Slope *= math.Exp(damping * slope)
	} else {
		c.Slope += damping * slope
	}
	return model.bound(c), covariance
}

// withPrior turns the evidence of the likelihood into that of the posterior.
func (m Model) withPrior(c Curve, e Evidence, prior Prior) Evidence {
	if m.NoPrior {
		const ridge = 1e-9 // keeps the step finite where the likelihood is flat
		e.Information.Slope += ridge
		e.Information.Intercept += ridge
		return e
	}
	precision := 1 / (prior.Intercept.SD * prior.Intercept.SD)
	e.Intercept -= precision * (c.Intercept - prior.Intercept.Mean)
	e.Information.Intercept += precision
	if m.CommonSlope {
		return e
	}
	precision = 1 / (prior.LogSlope.SD * prior.LogSlope.SD)
	e.Slope *= c.Slope
	e.Information.Both *= c.Slope
	e.Information.Slope = e.Information.Slope*c.Slope*c.Slope + precision
	e.Slope -= precision * (math.Log(c.Slope) - prior.LogSlope.Mean)
	return e
}

// LogDensity is the log of the prior density at c, less a constant.
func (p Prior) LogDensity(c Curve) float64 {
	slope := (math.Log(c.Slope) - p.LogSlope.Mean) / p.LogSlope.SD
	intercept := (c.Intercept - p.Intercept.Mean) / p.Intercept.SD
	return -(slope*slope + intercept*intercept) / 2
}
