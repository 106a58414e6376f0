package latent

import "math"

// Model says which parameters are free and what prior they have. The zero value
// is the hierarchical two-parameter model.
type Model struct {
	CommonSlope bool
	// Asymptotes is 1 if items have a Guess, and 2 if they have a Slip as well.
	Asymptotes int
	NoPrior    bool
	// Fixed, if not nil, is used in place of a learned prior. The scale is then
	// set by the prior and the standard normal together, as in textbooks.
	Fixed *Prior
}

// logSlopes reports whether slopes have a prior, and so are estimated as logs.
func (m Model) logSlopes() bool { return !m.CommonSlope && !m.NoPrior }

// Parameters counts those that each item has to itself.
func (m Model) Parameters() int {
	if m.CommonSlope {
		return 1
	}
	return 2 + m.Asymptotes
}

// Curve is an item's chance of being passed:
//
//	(1 - Slip)·(Guess + (1 - Guess)·logistic(Slope·θ + Intercept))
type Curve struct {
	Slope, Intercept, Guess, Slip float64
}

// At returns the chance that a system of the given ability passes.
func (c Curve) At(ability float64) float64 {
	return (1 - c.Slip) * (c.Guess + (1-c.Guess)*Logistic(c.Slope*ability+c.Intercept))
}

// fillChances is [Curve.At] for many curves. It takes half the time, because calls of exp
// overlap in a loop that does nothing else.
func fillChances(chances []float64, curves []Curve, ability float64) {
	for i := range curves {
		chances[i] = math.Exp(-(curves[i].Slope*ability + curves[i].Intercept))
	}
	for i := range curves {
		c := &curves[i]
		chances[i] = (1 - c.Slip) * (c.Guess + (1-c.Guess)*(1/(1+chances[i])))
	}
}

// Information is P'²/(P(1-P)): what one trial tells about an ability.
func (c Curve) Information(ability float64) float64 {
	inner, p := Logistic(c.Slope*ability+c.Intercept), c.At(ability)
	rise := c.Slope * (1 - c.Slip) * (1 - c.Guess) * inner * (1 - inner)
	return rise * rise / max(p*(1-p), 1e-300)
}

// LogLikelihood is that of one trial's score.
func (c Curve) LogLikelihood(ability, score float64) float64 {
	const margin = 1e-15
	p := max(margin, min(1-margin, c.At(ability)))
	return score*math.Log(p) + (1-score)*math.Log(1-p)
}

// Logistic turns log odds into a probability.
func Logistic(z float64) float64 { return 1 / (1 + math.Exp(-z)) }

// Logit turns a probability into log odds.
func Logit(p float64) float64 { return math.Log(p / (1 - p)) }

// Normal is a normal distribution, or a distribution's mean and spread.
type Normal struct {
	Mean, SD float64
}

// Prior is the distribution of the items' parameters.
type Prior struct {
	LogSlope, Intercept, LogitGuess, LogitSlip Normal
}

var usualPrior = Prior{LogSlope: Normal{0, 0.5}, Intercept: Normal{0, 2}, LogitGuess: Normal{-3, 2}, LogitSlip: Normal{-3, 2}}

const (
	// Without a prior, an item that splits the systems perfectly has no finite
	// estimate. These bounds stop it, and keep exp(slope·θ + intercept) finite.
	maxSlope     = 20.0
	maxIntercept = 60.0
	minSlope     = 0.01
	maxLogit     = 15.0
)

// Unbounded reports whether the estimate ran into a bound, not a maximum.
func (c Curve) Unbounded() bool {
	return math.Abs(c.Slope) > 0.9*maxSlope || math.Abs(c.Intercept) > 0.9*maxIntercept
}

func (m Model) bound(c Curve) Curve {
	c.Slope, c.Intercept = clamp(c.Slope, maxSlope), clamp(c.Intercept, maxIntercept)
	if c.Slope < minSlope && (m.CommonSlope || !m.NoPrior) {
		c.Slope = minSlope
	}
	return c
}

func clamp(x, limit float64) float64 {
	if math.Abs(x) > limit { // far quicker than min and max
		return math.Copysign(limit, x)
	}
	return x
}

// appendCurve adds a curve's parameters to x, on the scales where they are
// estimated.
func (m Model) appendCurve(x []float64, c Curve) []float64 {
	if m.logSlopes() {
		c.Slope = math.Log(c.Slope)
	}
	x = append(x, c.Slope, c.Intercept)
	for _, chance := range []float64{c.Guess, c.Slip}[:m.Asymptotes] {
		x = append(x, Logit(chance))
	}
	return x
}

// curve undoes appendCurve.
func (m Model) curve(x []float64) Curve {
	c := Curve{Slope: x[0], Intercept: x[1]}
	if m.logSlopes() {
		c.Slope = math.Exp(c.Slope)
	}
	if m.Asymptotes > 0 {
		c.Guess = Logistic(clamp(x[2], maxLogit))
	}
	if m.Asymptotes > 1 {
		c.Slip = Logistic(clamp(x[3], maxLogit))
	}
	return m.bound(c)
}
