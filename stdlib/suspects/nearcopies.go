package suspects

import (
	"context"
	"errors"

	"github.com/assay-kernel/assay/stdlib/dimensions"
	"github.com/assay-kernel/assay/stdlib/internal/latent"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/stats"
	"github.com/assay-kernel/assay/stdlib/table"
)

// allowForNearCopies repeats the tests without them. A near-copy repeats another system's
// surprises, which the simulated systems do not, and on wide data that alone is significant.
func (r *Result) allowForNearCopies(ctx context.Context, options Options) error {
	m := r.fit.Matrix
	copies, err := dimensions.FindNearCopies(ctx, m.Whole, dimensions.Options{Fit: options.Fit})
	if r.nearCopies = len(copies); errors.Is(err, responses.ErrTooFew) {
		return nil // the finding says that there are near-copies
	} else if err != nil || len(copies) == 0 {
		return err
	}
	names := table.Each(copies, func(c dimensions.NearCopy) string { return c.System })
	distinct, err := latent.Estimate(ctx, m.WithoutSystems(names), latent.Model{})
	if err != nil {
		return err
	}
	_, nulls, err := test(ctx, distinct, options)
	if err != nil {
		return err
	}
	without := Result{MoreThanChance: nulls[0].PValue <= stats.Alpha, WorstPValue: nulls[1].PValue}
	if without.alarms() || nulls[2].StandsOut(markedReversal) {
		r.nearCopies = 0
		return nil
	}
	r.FromNearCopies, r.MoreThanChance, r.ManyReversed, r.WithinMargin = true, false, false, false
	r.PValue, r.WorstPValue = nulls[0].PValue, nulls[1].PValue
	return nil
}
