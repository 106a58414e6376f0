package suspects

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/assay-kernel/assay/stdlib/internal/latent"
)

const (
	// An item is flagged if its slope is under this share of the median slope,
	lowSlopeShare = 1.0 / 3
	// or if a ceiling or floor raises twice its log posterior by more than this.
	boundGain = 3.0
)

// bounds are the lowest and highest chances of passing that a curve allows.
type bounds struct {
	floor, ceiling float64
}

var (
	unbounded = bounds{0, 1}
	// The ceilings and the floors that are tried, mildest first.
	ladders = [][]bounds{
		{{0, 0.8}, {0, 0.65}, {0, 0.5}, {0, 0.35}},
		{{0.2, 1}, {0.35, 1}, {0.5, 1}},
	}
)

// screening is what the rule saw in one item.
type screening struct {
	profile  profile
	lowSlope bool
	// best is the bounded curve that gained most, if any gained enough.
	best    boundedCurve
	bounded bool
}

func (s screening) flagged() bool { return s.lowSlope || s.bounded }

// screen applies the rule to each item of a fit, with abilities held fixed.
func screen(f *latent.Fit) []screening {
	lowSlope := lowSlopeShare * medianSlope(f.Curves)
	all := make([]screening, len(f.Curves))
	for i, p := range profiles(f) {
		all[i] = screening{profile: p, lowSlope: f.Curves[i].Slope < lowSlope}
		plain := p.fit(f.Model, f.Prior, boundedCurve{f.Curves[i], unbounded})
		baseline, record := p.logLikelihood(plain)+f.Prior.LogDensity(plain.Curve), boundGain
		for _, ladder := range ladders {
			curve := plain
			for _, curve.bounds = range ladder {
				curve = p.fit(f.Model, f.Prior, curve)
				gain := 2 * (p.logLikelihood(curve) + f.Prior.LogDensity(curve.Curve) - baseline)
				if gain > record {
					all[i].best, all[i].bounded, record = curve, true, gain
				}
				if gain < 0 {
					break // a tighter bound would fit worse still
				}
			}
		}
	}
	return all
}

func flaggedShare(f *latent.Fit) float64 {
	flagged := 0
	for _, s := range screen(f) {
		if s.flagged() {
			flagged++
		}
	}
	return float64(flagged) / float64(len(f.Curves))
}

func medianSlope(curves []latent.Curve) float64 {
	slopes := make([]float64, len(curves))
	for i, c := range curves {
		slopes[i] = c.Slope
	}
	slices.Sort(slopes)
	return (slopes[(len(slopes)-1)/2] + slopes[len(slopes)/2]) / 2
}

// soundCurves draws items like those of the fit, but with none broken: each
// keeps its pass rate and takes a new slope from a log-normal distribution.
// Broken items stretch the lower half of the slopes, so the distribution's
// spread is taken from the upper half.
func soundCurves(f *latent.Fit, random *rand.Rand) []latent.Curve {
	curves := f.DrawCurves(random)
	median, squares := medianSlope(curves), 0.0
	for _, c := range curves {
		above := max(0, math.Log(c.Slope/median))
		squares += above * above
	}
	spread := math.Sqrt(2 * squares / float64(len(curves)))
	for i, c := range curves {
		slope := median * math.Exp(spread*random.NormFloat64())
		// The pass rate depends almost only on d / √(1.7² + a²).
		curves[i] = latent.Curve{Slope: slope, Intercept: c.Intercept * math.Hypot(1.7, slope) / math.Hypot(1.7, c.Slope)}
	}
	return curves
}
