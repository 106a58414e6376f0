package latent

import (
	"context"
	"math"
	"slices"
)

// Model says which parameters are free and whether they share a prior. The
// zero value is the hierarchical two-parameter model.
type Model struct {
	CommonSlope bool
	NoPrior     bool
}

// logSlopes reports whether slopes have a prior, and so are estimated as logs.
func (m Model) logSlopes() bool { return !m.CommonSlope && !m.NoPrior }

// Curve is an item's chance of being passed: logistic(Slope·θ + Intercept).
type Curve struct {
	Slope, Intercept float64
}

// At returns the chance that a system of the given ability passes.
func (c Curve) At(ability float64) float64 { return Logistic(c.Slope*ability + c.Intercept) }

// Logistic turns log odds into a probability.
func Logistic(z float64) float64 { return 1 / (1 + math.Exp(-z)) }

// Normal is a normal distribution, or a distribution's mean and spread.
type Normal struct {
	Mean, SD float64
}

// Prior is the distribution of the items' parameters, learned from them.
type Prior struct {
	LogSlope, Intercept Normal
}

var usualPrior = Prior{LogSlope: Normal{0, 0.5}, Intercept: Normal{0, 2}}

// Fit is an estimated model, on the scale where the systems' abilities have
// mean 0 and variance 1.
type Fit struct {
	Matrix    *Matrix
	Model     Model
	Curves    []Curve
	Abilities []Normal
	Prior     Prior
	// LogLikelihood is marginal over ability and leaves out the items' prior.
	LogLikelihood float64
	Cycles        int
	// Settled says that the last cycle moved no parameter by the tolerance.
	Settled bool

	// covariances treat the abilities as known; see Uncertainty.
	covariances []Covariance
	grid        grid
}

const (
	// A fit that is reported is run to fineTolerance; one of many simulated
	// copies, whose statistic is noisy anyway, to roughTolerance.
	fineTolerance  = 1e-6
	roughTolerance = 2e-3
	maxCycles      = 1000

	// Without a prior, an item that splits the systems perfectly has no finite
	// estimate. These bounds stop it, and keep exp(slope·θ + intercept) finite.
	maxSlope     = 20.0
	maxIntercept = 60.0
	minSlope     = 0.01
)

// Unbounded reports whether the estimate ran into a bound, not a maximum.
func (c Curve) Unbounded() bool {
	return math.Abs(c.Slope) > 0.9*maxSlope || math.Abs(c.Intercept) > 0.9*maxIntercept
}

// Estimate fits a model to a matrix of varying items by marginal EM (Bock and
// Aitkin 1981). Where cells hold several trials it also estimates their
// correlation, which the matrix of the returned fit carries.
func Estimate(ctx context.Context, m *Matrix, model Model) (*Fit, error) {
	fit := firstGuess(m, model)
	if m.Repeated() {
		// The weights depend on the fit and the fit on the weights, but so
		// weakly that two rounds settle them.
		for range 2 {
			rough, err := fit.refine(ctx, roughTolerance)
			if err != nil {
				return nil, err
			}
			reweighted := *m
			reweighted.Correlation = rough.trialCorrelation()
			fit = rough.startFor(&reweighted)
		}
	}
	return fit.refine(ctx, fineTolerance)
}

// Refit fits the same model, starting from f, to a matrix that has some or all
// of f's items.
func (f *Fit) Refit(ctx context.Context, m *Matrix) (*Fit, error) {
	return f.startFor(m).refine(ctx, roughTolerance)
}

func firstGuess(m *Matrix, model Model) *Fit {
	fit := &Fit{Matrix: m, Model: model, grid: firstGrid, Prior: usualPrior}
	for _, mean := range m.ItemMeans() {
		fit.Curves = append(fit.Curves, Curve{Slope: 1, Intercept: math.Log(mean / (1 - mean))})
	}
	return fit
}

func (f *Fit) startFor(m *Matrix) *Fit {
	start := &Fit{Matrix: m, Model: f.Model, Prior: f.Prior, grid: f.grid, Curves: make([]Curve, len(m.Items))}
	for i, item := range m.Items {
		from, _ := slices.BinarySearch(f.Matrix.Items, item)
		start.Curves[i] = f.Curves[from]
	}
	return start
}

// refine runs EM cycles on f, in place, until they no longer move it.
func (f *Fit) refine(ctx context.Context, tolerance float64) (*Fit, error) {
	em := newEM(f)
	var speedup anderson
	from := f.pack()
	for {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		f.unpack(from)
		em.cycle()
		to := f.pack()
		f.Cycles++
		f.Settled = largest(difference(to, from)) < tolerance || f.vanished()
		if f.Settled || f.Cycles == maxCycles {
			f.fixSign()
			return f, nil
		}
		from = speedup.next(from, to)
	}
}

// vanished reports that the slopes have reached zero, as nearly as their logs
// can: the systems do not differ.
func (f *Fit) vanished() bool {
	return f.Model.logSlopes() && f.Prior.LogSlope.Mean < math.Log(2*minSlope)
}

// pack lays the parameters out as one vector, on the scales where they are
// estimated.
func (f *Fit) pack() []float64 {
	x := make([]float64, 0, 2*len(f.Curves)+4)
	for _, c := range f.Curves {
		if f.Model.logSlopes() {
			c.Slope = math.Log(c.Slope)
		}
		x = append(x, c.Slope, c.Intercept)
	}
	slope, intercept := f.Prior.LogSlope, f.Prior.Intercept
	return append(x, slope.Mean, math.Log(slope.SD), intercept.Mean, math.Log(intercept.SD))
}

func (f *Fit) unpack(x []float64) {
	for i := range f.Curves {
		c := Curve{Slope: x[2*i], Intercept: x[2*i+1]}
		if f.Model.logSlopes() {
			c.Slope = math.Exp(c.Slope)
		}
		f.Curves[i] = f.Model.bound(c)
	}
	x = x[2*len(f.Curves):]
	f.Prior = Prior{
		LogSlope:  Normal{x[0], math.Exp(x[1])},
		Intercept: Normal{x[2], math.Exp(x[3])},
	}
}

func (m Model) bound(c Curve) Curve {
	c = Curve{Slope: clamp(c.Slope, maxSlope), Intercept: clamp(c.Intercept, maxIntercept)}
	if m.CommonSlope || !m.NoPrior {
		c.Slope = max(c.Slope, minSlope)
	}
	return c
}

func clamp(x, limit float64) float64 { return max(-limit, min(limit, x)) }

// fixSign makes higher ability mean passing more. Only free slopes without a
// prior can come out the other way round.
func (f *Fit) fixSign() {
	total := 0.0
	for _, c := range f.Curves {
		p := c.At(0)
		total += math.Tanh(c.Slope) * p * (1 - p)
	}
	if total >= 0 {
		return
	}
	for i := range f.Curves {
		f.Curves[i].Slope *= -1
		f.covariances[i].Both *= -1
	}
	for s := range f.Abilities {
		f.Abilities[s].Mean *= -1
	}
	f.grid.low, f.grid.high = -f.grid.high, -f.grid.low
}

// trialCorrelation solves for ρ, over the cells with n > 1 trials,
//
//	Σ (y - p)² = Σ p(1-p)·(1/n + ρ·(1 - 1/n))
//
// allowing for the degrees of freedom that the fit used (Williams 1982).
func (f *Fit) trialCorrelation() float64 {
	var squares, independent, shared float64
	for s, ability := range f.Abilities {
		scores, trials := f.Matrix.Row(s)
		for i, n := range trials {
			if n < 2 {
				continue
			}
			p := f.Curves[i].At(ability.Mean)
			residual := float64(scores[i]) - p
			squares += residual * residual
			independent += p * (1 - p) / float64(n)
			shared += p * (1 - p) * (1 - 1/float64(n))
		}
	}
	parameters := len(f.Abilities) + 2*len(f.Curves)
	if f.Model.CommonSlope {
		parameters -= len(f.Curves)
	}
	free := max(0.5, 1-float64(parameters)/float64(f.Matrix.Observed()))
	return max(0, min(1, (squares/free-independent)/shared))
}
