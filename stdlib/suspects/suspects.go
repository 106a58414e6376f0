// Package suspects ranks the items whose results do not rise with ability as a
// sound item's do. That makes a queue for review, never a verdict.
// docs/methods/suspects.md gives the rule.
package suspects

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/assay-kernel/assay/stdlib/internal/latent"
	"github.com/assay-kernel/assay/stdlib/irt"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/stats"
)

// Options tunes the search. The zero value is the default.
type Options struct {
	// Fit, if not nil, is a default fit to the same responses, and saves making
	// another. In a cell, give fit.Raw().
	Fit *irt.Result
	// Simulations is the most sound benchmarks to simulate, and the p-value cannot be
	// under 1/(Simulations+1). The default is 99, or fewer for large data, whose
	// smallest p-values are then extrapolated.
	Simulations int
	// Seed is that of the simulations.
	Seed uint64
}

// Result is a review queue.
type Result struct {
	// Queue holds the flagged items, worst first. Flagged counts them all, even
	// after [Result.Top] has cut the queue, and Screened the items that vary.
	Queue             []Suspect
	Flagged, Screened int
	// ExpectedByChance is the mean number of flags on a sound benchmark like this.
	ExpectedByChance float64
	// MoreThanChance says that PValue, the chance of so many flags on a sound
	// benchmark, is at most 5%.
	MoreThanChance bool
	PValue         float64
	// WorstMisfit is that of the first item of the queue, and WorstPValue the chance
	// of one as large on a sound benchmark. A few plainly broken items show here,
	// though they hardly raise the count.
	WorstMisfit, WorstPValue float64
	// ManyReversed says that pass rates fall with ability far more often than on a sound
	// benchmark. With few systems that can show although no item can be singled out.
	ManyReversed bool
	// WithinMargin says that more items are flagged than in every simulation, and that only
	// the margin for wide data keeps that from being significant.
	WithinMargin bool
	// FromNearCopies says that the flags of wide data are significant only with some
	// near-copies of other systems. The p-values are then those without them.
	FromNearCopies bool
	// Excess is the flags beyond those expected, as a share of all the items.
	Excess float64
	// Statistics cannot tell these items from broken ones. A rarely solved item
	// has a pass rate of at most 2.5%.
	NeverSolved, RarelySolved []string
	Simulations               int // how many benchmarks were simulated

	fit              *latent.Fit
	worstSimulations int
	adjustments      string
	margin           float64
	nearCopies       int  // that might explain the flags
	showAll          bool // the reader chose the length of the queue
}

const (
	rareRate = 0.025
	// The test of the worst item is made at this share of the count's level, so that
	// the two together raise few more false alarms than the count alone.
	worstShare = 0.2
)

// WorseThanChance reports whether the worst item is odder than a sound benchmark's
// would be. The level is that at which PValue is judged, such as 0.05; WorstPValue
// must be at most a fifth of it.
func (r *Result) WorseThanChance(level float64) bool { return r.WorstPValue <= worstShare*level }

var need = latent.Need{Analysis: "the search for suspect items", Systems: 10, Items: 10, Cells: 200}

// Find flags each item whose discrimination is under a third of the median, or
// whose results level off at a ceiling or a floor, and then applies that rule to
// simulated sound benchmarks. With too little data the error wraps
// [responses.ErrTooFew].
func Find(ctx context.Context, m *responses.Responses, options Options) (*Result, error) {
	fit, err := latent.Hierarchical(ctx, m, options.Fit.Latent(), need)
	if err != nil {
		return nil, err
	}
	screened, nulls, err := test(ctx, fit, options)
	if err != nil {
		return nil, err
	}

	null, worst, reversal := nulls[0], nulls[1], nulls[2]
	r := &Result{
		Queue: queue(fit, screened), Screened: len(fit.Curves), Simulations: len(null.Values),
		PValue: null.PValue, MoreThanChance: null.PValue <= stats.Alpha, fit: fit,
		WorstMisfit: worst.Observed, WorstPValue: worst.PValue, worstSimulations: len(worst.Values), adjustments: latent.Adjustments(nulls[:2]),
	}
	r.Flagged, r.ExpectedByChance = len(r.Queue), null.Expected()*float64(r.Screened)
	r.ManyReversed = reversal.StandsOut(markedReversal)
	r.Excess = max(0, float64(r.Flagged)-r.ExpectedByChance) / float64(fit.Matrix.Source.NumItems())
	r.NeverSolved, _, _ = fit.Matrix.Constant()
	ids := fit.Matrix.ItemIDs()
	for i, rate := range fit.Matrix.ItemMeans() {
		if rate <= rareRate {
			r.RarelySolved = append(r.RarelySolved, ids[i])
		}
	}
	r.WithinMargin, r.margin = null.WithinMargin(), null.Allowance
	if fit.Matrix.Width() > 0 && r.alarms() {
		if err := r.allowForNearCopies(ctx, options); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (r *Result) alarms() bool { return r.MoreThanChance || r.WorseThanChance(stats.Alpha) }

// test screens a fit's items, and compares their [flagStatistics] with those of sound copies.
func test(ctx context.Context, fit *latent.Fit, options Options) ([]screening, []latent.Null, error) {
	screened, sound, err := screen(ctx, fit)
	if err != nil {
		return nil, nil, err
	}
	nulls, err := latent.Bootstrap{
		Label: "Counting flags on sound benchmarks", Simulations: options.Simulations, Usual: 99, Seed: options.Seed,
		Statistics: flagStatistics, Tests: []latent.Test{{Bias: 0.2}, {Bias: 0.5}, {Multiple: markedReversal}},
		Curves: func(f *latent.Fit, random *rand.Rand) []latent.Curve {
			return withSoundSlopes(f, sound.Prior.LogSlope, random)
		},
	}.Run(ctx, fit)
	return screened, nulls, err
}

// Top returns the result with only the n worst items in its queue. The counts
// still describe the whole benchmark.
func (r *Result) Top(n int) *Result {
	top := *r
	top.Queue = slices.Clone(r.Queue[:max(0, min(n, len(r.Queue)))])
	top.showAll = true
	return &top
}

// ItemIDs returns the items of the queue, worst first.
func (r *Result) ItemIDs() []string {
	ids := make([]string, len(r.Queue))
	for k, suspect := range r.Queue {
		ids[k] = suspect.Item
	}
	return ids
}
