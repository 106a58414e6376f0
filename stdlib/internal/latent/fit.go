package latent

import (
	"context"
	"math"
	"slices"
)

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
	// hurried marks the fit to a copy of large data, which takes shortcuts that would
	// show in the last digits of a reported fit.
	hurried bool
}

const (
	// A fit that is reported is run to fineTolerance; one of many simulated
	// copies, whose statistic is noisy anyway, to roughTolerance.
	fineTolerance  = 1e-6
	roughTolerance = 2e-3
	// With scoring, a hurried fit's moves are about as long as its distance from the maximum, and this
	// is far less than that maximum varies between copies.
	hurriedTolerance = 1e-2
	// Asymptotes are so weakly determined that their last digits take long.
	asymptoteTolerance = 1e-5
	maxCycles          = 1000
	// SlowCycles is how long a reported fit to large data goes without Fisher scoring. Most
	// end sooner, and so keep the last digits that stored cards have.
	SlowCycles = 50
)

// Estimate fits a model to a matrix of varying items by marginal EM (Bock and
// Aitkin 1981). Where cells hold several trials it also estimates their
// correlation, which the matrix of the returned fit carries.
func Estimate(ctx context.Context, m *Matrix, model Model) (*Fit, error) {
	return estimate(ctx, m, model, m.Repeated())
}

// Rival fits another model to f's matrix, with the cells weighted as they are in
// f. Only then can the two log-likelihoods be compared.
func (f *Fit) Rival(ctx context.Context, model Model) (*Fit, error) {
	return estimate(ctx, f.Matrix, model, false)
}

func estimate(ctx context.Context, m *Matrix, model Model, reweight bool) (*Fit, error) {
	if model.Asymptotes > 0 {
		nested := model
		nested.Asymptotes--
		start, err := estimate(ctx, m, nested, reweight)
		if err != nil {
			return nil, err
		}
		return start.withAsymptote().refine(ctx, asymptoteTolerance)
	}
	fit := firstGuess(m, model)
	if reweight {
		var err error
		if fit, err = fit.settleWeights(ctx); err != nil {
			return nil, err
		}
	}
	return fit.refine(ctx, fineTolerance)
}

// settleWeights alternates between the fit and the trials' correlation, each of
// which depends on the other. It starts by counting each cell once: trials wrongly
// taken as independent make the posteriors so narrow that EM crawls, and leave
// a needlessly fine grid to every later refit.
func (f *Fit) settleWeights(ctx context.Context) (*Fit, error) {
	const mostRounds, tolerance = 10, 1e-3
	with := func(correlation float64) *Fit {
		reweighted := *f.Matrix
		reweighted.Correlation = correlation
		return f.startFor(&reweighted)
	}
	f = with(1)
	for range mostRounds {
		if _, err := f.refine(ctx, roughTolerance); err != nil {
			return nil, err
		}
		used := f.Matrix.Correlation
		if f = with(f.trialCorrelation()); math.Abs(f.Matrix.Correlation-used) < tolerance {
			break
		}
	}
	return f, nil
}

// Refit fits the same model, starting from f, to a matrix that has some or all
// of f's systems and items.
func (f *Fit) Refit(ctx context.Context, m *Matrix) (*Fit, error) {
	return f.startFor(m).refine(ctx, roughTolerance)
}

func firstGuess(m *Matrix, model Model) *Fit {
	fit := &Fit{Matrix: m, Model: model, grid: firstGrid, Prior: usualPrior, Abilities: slices.Repeat([]Normal{{0, 1}}, len(m.Systems))}
	if model.Fixed != nil {
		fit.Prior = *model.Fixed
	}
	for _, mean := range m.ItemMeans() {
		fit.Curves = append(fit.Curves, Curve{Slope: 1, Intercept: Logit(mean)})
	}
	return fit
}

// withAsymptote starts the next larger model from a fit. An item that levels off
// often has a second, poorer mode as a flat curve, which a small start would find.
func (f *Fit) withAsymptote() *Fit {
	const generous = 0.25
	start := f.startFor(f.Matrix)
	start.Model.Asymptotes++
	for i := range start.Curves {
		if start.Model.Asymptotes == 1 {
			start.Curves[i].Guess = generous
		} else {
			start.Curves[i].Slip = generous
		}
	}
	return start
}

func (f *Fit) startFor(m *Matrix) *Fit {
	start := &Fit{Matrix: m, Model: f.Model, Prior: f.Prior, grid: f.grid, hurried: f.hurried, Curves: make([]Curve, len(m.Items))}
	for i, item := range m.Items {
		from, _ := slices.BinarySearch(f.Matrix.Items, item)
		start.Curves[i] = f.Curves[from]
	}
	for _, system := range m.Systems {
		from, _ := slices.BinarySearch(f.Matrix.Systems, system)
		start.Abilities = append(start.Abilities, f.Abilities[from])
	}
	return start
}

// refine runs EM cycles on f, in place, until they no longer move it.
func (f *Fit) refine(ctx context.Context, tolerance float64) (*Fit, error) {
	em := newEM(f)
	if f.hurried {
		em.spacing = roughSpacing
	}
	switch {
	case f.Model != Model{}: // scoring is for the default model, and without it no looser tolerance is safe
	case f.hurried:
		const nearTheirModes = 2 // the cycles that the items take
		em.scoring.from, tolerance = nearTheirModes, hurriedTolerance
	case tolerance == fineTolerance && f.Matrix.Effort() < 1:
		em.scoring.from = SlowCycles
	}
	var speedup Anderson
	from := f.pack()
	for {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		f.unpack(from)
		em.cycle()
		to := f.pack()
		f.Cycles++
		if slices.ContainsFunc(f.Curves, Curve.Unbounded) {
			tolerance = max(tolerance, roughTolerance) // there is no maximum to be exact about
		}
		f.Settled = largest(difference(to, from)) < tolerance || f.vanished()
		if f.Settled || f.Cycles == maxCycles {
			f.fixSign()
			return f, nil
		}
		from = speedup.Next(from, to)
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
	x := make([]float64, 0, (2+f.Model.Asymptotes)*len(f.Curves)+6)
	for _, c := range f.Curves {
		x = f.Model.appendCurve(x, c)
	}
	p := f.Prior
	return append(x, p.LogSlope.Mean, math.Log(p.LogSlope.SD), p.Intercept.Mean, math.Log(p.Intercept.SD), p.LogitGuess.Mean, p.LogitSlip.Mean)
}

func (f *Fit) unpack(x []float64) {
	for i := range f.Curves {
		f.Curves[i], x = f.Model.curve(x), x[2+f.Model.Asymptotes:]
	}
	f.Prior.LogSlope, f.Prior.Intercept = Normal{x[0], math.Exp(x[1])}, Normal{x[2], math.Exp(x[3])}
	f.Prior.LogitGuess.Mean, f.Prior.LogitSlip.Mean = x[4], x[5]
}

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
	parameters := len(f.Abilities) + f.Model.Parameters()*len(f.Curves)
	free := max(0.5, 1-float64(parameters)/float64(f.Matrix.Observed()))
	return max(0, min(1, (squares/free-independent)/shared))
}
