// Package dimensions asks whether one number is a fair summary of a system: it
// tests for structure beyond one trait, and counts the traits that help to
// predict results. docs/methods/dimensions.md gives the methods.
package dimensions

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/assay-kernel/assay/stdlib/internal/latent"
	"github.com/assay-kernel/assay/stdlib/internal/meter"
	"github.com/assay-kernel/assay/stdlib/irt"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/stats"
	"github.com/assay-kernel/assay/stdlib/table"
)

// Options tunes the test. The zero value is the default.
type Options struct {
	// Fit, if not nil, is a default fit to the same responses, and saves making
	// another. In a cell, give fit.Raw().
	Fit *irt.Result
	// Simulations is the most data sets to simulate, and the p-value cannot be under
	// 1/(Simulations+1). The default is 199, or fewer for large data, whose smallest
	// p-values are then extrapolated.
	Simulations int
	// Seed is that of the simulations.
	Seed uint64
}

// Result is the test and the count, both made without the near-copies.
type Result struct {
	// Dimensions is the cross-validated number of traits, at most 5, and Steps
	// the models that were tried.
	Dimensions int
	Steps      []Step
	// Rejected says that PValue is at most 5%: one trait does not explain it all.
	Rejected bool
	PValue   float64
	// Ratio is the size of the strongest leftover pattern over its mean size in
	// one-trait data. RatioWithCopies is the same with every system included.
	Ratio, RatioWithCopies float64
	// LeadingShare is the pattern's share of the residuals, with every system included.
	LeadingShare float64
	NearCopies   []NearCopy
	// Systems and Items count what was analysed, and Simulations what was simulated.
	Systems, Items, Simulations int
	// Undecided says that one trait was counted, but the items fall into two sets and
	// too few systems ran both to show whether those call for the same ability.
	Undecided bool
	// WithinMargin says that the pattern is stronger than in every simulation, and that only
	// the margin for wide data keeps the test from rejecting.
	WithinMargin bool

	nullRatios []float64
	margin     float64
	fit        *latent.Fit    // with the near-copies
	distinct   *latent.Matrix // without them
	bridge     int
	// countedOn is the number of items on which the traits were counted.
	countedOn   int
	adjustments string
}

// NearCopy is a system that was set aside because it passes and fails so much
// like another. Correlation is that of their residuals, on the Items that both ran.
type NearCopy struct {
	System, Of  string
	Correlation float64
	Items       int
}

var need = latent.Need{Analysis: "the test of dimensions", Systems: 10, Items: 10, Cells: 200}

// Test compares what the hierarchical 2PL leaves unexplained with what it
// leaves in data simulated from it, and counts traits by cross-validation. With
// too little data the error wraps [responses.ErrTooFew].
func Test(ctx context.Context, m *responses.Responses, options Options) (*Result, error) {
	const label = "Testing for a second trait"
	bootstrap := latent.Bootstrap{
		Label: label, Simulations: options.Simulations, Usual: 199, Seed: options.Seed,
		Statistics: leadingShare, Tests: []latent.Test{{Bias: 0.05, Further: 0.07}},
		// Items drawn from their posteriors leave a smaller share than the true ones
		// do, by about a tenth of its SD, and the test would reject too often.
		Curves: func(f *latent.Fit, _ *rand.Rand) []latent.Curve { return f.Curves },
	}
	all, err := latent.Hierarchical(ctx, m, options.Fit.Latent(), need)
	if err != nil {
		return nil, err
	}
	r := &Result{fit: all}
	bar := meter.New(ctx, label, 3)
	defer bar.Close()
	counting, counted := bar.Part(1)
	distinct, err := r.count(counting, options.Seed)
	counted()
	if err != nil {
		return nil, err
	}
	r.Systems, r.Items = distinct.Matrix.Size()
	r.bridge, r.distinct = distinct.Matrix.Bridge(), distinct.Matrix
	r.Undecided = r.Dimensions == 1 && r.bridge < min(r.Systems, traitsNeed.Systems)

	if distinct.Matrix.Width() > 0 {
		bootstrap.Statistics = leadingCorrelation
	}
	runs := float64(1 + min(1, len(r.NearCopies)))
	testing, _ := bar.Part(2 / runs)
	nulls, err := bootstrap.Run(testing, distinct)
	if err != nil {
		return nil, err
	}
	null := nulls[0]
	r.adjustments, r.WithinMargin, r.margin = latent.Adjustments(nulls), null.WithinMargin(), null.Allowance
	expected := null.Expected()
	r.PValue, r.Rejected, r.Simulations = null.PValue, null.PValue <= stats.Alpha, len(null.Values)
	r.Ratio, r.RatioWithCopies = null.Observed/expected, null.Observed/expected
	for _, value := range null.Values {
		r.nullRatios = append(r.nullRatios, value/expected)
	}
	if len(r.NearCopies) > 0 {
		measuring, _ := bar.Part(1)
		if r.RatioWithCopies, err = bootstrap.Ratio(measuring, all); err != nil {
			return nil, err
		}
	}
	r.LeadingShare = firstComponentShare(residualsOf(all).balance())
	return r, nil
}

// count finds the near-copies and the number of traits, and returns the fit to
// the other systems. Two systems that are extreme on the same trait can pass for
// copies, so once the traits are known the copies are judged again.
func (r *Result) count(ctx context.Context, seed uint64) (*latent.Fit, error) {
	distinct, err := r.setAsideNearCopies(ctx)
	for err == nil {
		sample := distinct.Sample(seed)
		r.countedOn = len(sample.Curves)
		if r.Steps, err = crossValidate(ctx, sample, seed); err != nil {
			break
		}
		for _, step := range r.Steps {
			if step.kept() {
				r.Dimensions = step.Traits
			}
		}
		suspected := len(r.NearCopies)
		if r.Dimensions > 1 && suspected > 0 {
			r.NearCopies, err = alikeBeyondTraits(ctx, r.fit.Sample(seed), r.Dimensions, r.NearCopies)
		}
		if err != nil || len(r.NearCopies) == suspected {
			break
		}
		distinct, err = r.withoutNearCopies(ctx)
	}
	return distinct, err
}

// setAsideNearCopies lists them, and returns the fit to the other systems. A
// large family bends the fit towards itself and so hides some of its members,
// which show once the first are gone.
func (r *Result) setAsideNearCopies(ctx context.Context) (*latent.Fit, error) {
	fit := r.fit
	for {
		pairs, err := findNearCopies(ctx, fit)
		if err != nil || len(pairs) == 0 {
			return fit, err
		}
		names := fit.Matrix.SystemIDs()
		for _, p := range pairs {
			r.NearCopies = append(r.NearCopies, NearCopy{System: names[p.aside], Of: names[p.kept], Correlation: min(1, p.correlation), Items: p.items})
		}
		if fit, err = r.withoutNearCopies(ctx); err != nil {
			return nil, err
		}
	}
}

func (r *Result) withoutNearCopies(ctx context.Context) (*latent.Fit, error) {
	distinct := r.fit.Matrix.WithoutSystems(table.Each(r.NearCopies, func(c NearCopy) string { return c.System }))
	if err := need.Check(distinct); err != nil {
		return nil, fmt.Errorf("%w, once the near-copies of other systems (%d) are set aside", err, len(r.NearCopies))
	}
	return r.fit.Refit(ctx, distinct)
}
