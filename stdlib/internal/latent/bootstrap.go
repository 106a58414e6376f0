package latent

import (
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/assay-kernel/assay/internal/memo"
	"github.com/assay-kernel/assay/stdlib/internal/parallel"
	"github.com/assay-kernel/assay/stdlib/progress"
	"github.com/assay-kernel/assay/stdlib/table"
)

// Bootstrap is a test that compares a statistic with its values in copies of
// the data, simulated from a fit and then fitted in their turn.
type Bootstrap struct {
	Label string // names the work in progress reports
	// Simulations is the most to make. If it is 0, that is Usual, or for large data
	// the [Matrix.Effort]'s share of it.
	Simulations, Usual int
	Seed               uint64
	// Curves returns the items from which to simulate one copy.
	Curves func(*Fit, *rand.Rand) []Curve
	// Statistics are each large when the model is wrong. Tests has an entry for each.
	Statistics func(context.Context, *Fit) ([]float64, error)
	Tests      []Test
}

// Test says how one statistic is judged.
type Test struct {
	// Bias is the share by which the statistic of sound but very wide data may exceed
	// that of their copies. See [Matrix.Width]. Further is the share to add for data so
	// wide that no noise is left to hide the bias.
	Bias, Further float64
	// Multiple, if not 0, says that only [Null.StandsOut] by it matters, and not the p-value.
	Multiple float64
}

func (t Test) allowance(m *Matrix) float64 { return t.Bias*m.Width() + t.Further*m.widthPast(500) }

const (
	// MinCopies is the fewest with which a test can reject at 5%.
	MinCopies = 19
	maxCopies = 100_000
)

// schedule says how many copies to make. Its batches have a fixed size, so that the
// number does not depend on the number of cores.
type schedule struct {
	most, batch int
	// Once this many copies have reached the observed value, a test stops.
	enough int
}

func (b Bootstrap) schedule(m *Matrix) schedule {
	const batch, enough, smallBatch = 20, 10, 4
	effort := m.Effort()
	if b.Simulations != 0 {
		return schedule{b.Simulations, batch, enough}
	} else if effort == 1 {
		return schedule{b.Usual, batch, enough}
	}
	// One short of a multiple of 20 makes 5% a level that counting can meet exactly. With at
	// most 199 usual copies, a test that stops could not have rejected at that level.
	most := max(1, int(effort*float64(b.Usual+1))/batch)*batch - 1
	return schedule{most, smallBatch, max(2, int(math.Ceil(effort*enough)))}
}

// Run tests a fit by each statistic. The tests share their copies, but each stops
// as it would alone.
func (b Bootstrap) Run(ctx context.Context, f *Fit) ([]Null, error) {
	plan := b.schedule(f.Matrix)
	if err := checkCopies(plan.most); err != nil {
		return nil, err
	}
	nulls, err := b.follow(ctx, f, plan)
	for k := range nulls {
		if b.Simulations == 0 && plan.most < b.Usual && nulls[k].Exceedances == 0 {
			nulls[k].extrapolate(1 / float64(b.Usual+1))
		}
	}
	return nulls, err
}

// Ratio returns the first statistic over its mean in one batch of copies.
func (b Bootstrap) Ratio(ctx context.Context, f *Fit) (float64, error) {
	plan := b.schedule(f.Matrix)
	plan.most = min(MinCopies, plan.batch)
	nulls, err := b.follow(ctx, f, plan)
	if err != nil {
		return 0, err
	}
	return nulls[0].Observed / nulls[0].Expected(), nil
}

func (b Bootstrap) follow(ctx context.Context, f *Fit, plan schedule) ([]Null, error) {
	defer progress.Report(ctx, b.Label, plan.most, plan.most)
	return memo.Do(ctx, func(w io.Writer) {
		fmt.Fprintln(w, b.Label, plan, b.Seed)
		f.Fingerprint(w)
	}, func() ([]Null, error) { return b.simulate(ctx, f, plan) })
}

func (b Bootstrap) simulate(ctx context.Context, f *Fit, plan schedule) ([]Null, error) {
	progress.Report(ctx, b.Label, 0, plan.most)
	observed, err := b.Statistics(ctx, f)
	if err != nil {
		return nil, err
	}
	nulls := make([]Null, len(observed))
	for k, value := range observed {
		nulls[k] = Null{Observed: value, Allowance: b.Tests[k].allowance(f.Matrix)}
	}
	open := table.Sequence(len(nulls)) // the tests whose answer more copies could change
	var finished atomic.Int64
	for done := 0; done < plan.most && len(open) > 0; done += plan.batch {
		batch := make([][]float64, min(plan.batch, plan.most-done))
		err := parallel.For(ctx, len(batch), func(k int) error {
			refit, err := f.Copy(ctx, Random(b.Seed, uint64(done+k)), b.Curves)
			if err == nil {
				batch[k], err = b.Statistics(ctx, refit)
				progress.Report(ctx, b.Label, int(finished.Add(1)), plan.most)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		for _, k := range open {
			nulls[k].add(table.Each(batch, func(values []float64) float64 { return values[k] }), plan.enough)
		}
		open = slices.DeleteFunc(open, func(k int) bool {
			return nulls[k].Exceedances == plan.enough || b.Tests[k].Multiple > 0 && !nulls[k].StandsOut(b.Tests[k].Multiple)
		})
	}
	return nulls, nil
}

func checkCopies(copies int) error {
	if copies < MinCopies || copies > maxCopies {
		return fmt.Errorf("the option Simulations is %d; choose from %d to %d, or leave it out", copies, MinCopies, maxCopies)
	}
	return nil
}
