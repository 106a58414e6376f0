package latent

import "math"

// scoring speeds up the learning of the log slopes' variance. With r each item's
// reliability, a cycle of EM covers only the share mean(r²) of the way, which with
// 20 systems can be under a hundredth. Fisher scoring has the same fixed point.
type scoring struct {
	from int // the first cycle to use it
	// The items lag a cycle behind their prior, which can make the steps overshoot to and
	// fro. Each time that they do, all later ones are halved.
	overshoots int
	last       float64 // the last step, in the log of the variance
}

// stretch returns the SD to use, where EM would move it from one value to another.
func (s *scoring) stretch(was, is float64, covariances []Covariance) float64 {
	const mostFactor = 2
	variance, usual := was*was, usualPrior.LogSlope.SD*usualPrior.LogSlope.SD
	information := imaginary * max(1, 2*usual/variance-1)
	for i := range covariances {
		reliability := 1 - covariances[i].Slope/variance
		information += reliability * reliability
	}
	factor := 1 + (is*is/variance-1)*float64(len(covariances)+imaginary)/information
	step := math.Log(max(1.0/mostFactor, min(mostFactor, factor)))
	if step*s.last < 0 && math.Abs(step) > math.Abs(s.last)/2 {
		s.overshoots++
	}
	s.last = step
	if step = math.Ldexp(step, -s.overshoots); math.Abs(step) < math.Abs(math.Log(is*is/variance)) {
		return is
	}
	return was * math.Exp(step/2)
}
