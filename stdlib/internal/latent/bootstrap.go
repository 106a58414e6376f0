package latent

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/assay-kernel/assay/stdlib/progress"
)

// Bootstrap is a test that compares a statistic with its values in copies of
// the data, simulated from a fit and then fitted in their turn.
type Bootstrap struct {
	Label  string // names the work in progress reports
	Copies int    // the most to make
	Seed   uint64
	// Curves returns the items from which to simulate one copy.
	Curves func(*Fit, *rand.Rand) []Curve
	// Statistic is large when the model is wrong.
	Statistic func(context.Context, *Fit) (float64, error)
}

// Null is the outcome of a bootstrap test.
type Null struct {
	Observed float64
	Values   []float64 // the statistic in each copy
	PValue   float64
}

const (
	// MinCopies is the fewest with which a test can reject at 5%.
	MinCopies = 19
	maxCopies = 100_000
	// Once this many copies have reached the observed value, more would not
	// change the answer (Besag and Clifford 1991).
	enoughExceedances = 10
	// Copies are made in batches of a fixed size, so that their number does not
	// depend on the number of cores.
	batchSize = 20
)

// Run tests a fit.
func (b Bootstrap) Run(ctx context.Context, f *Fit) (Null, error) {
	if b.Copies < MinCopies || b.Copies > maxCopies {
		return Null{}, fmt.Errorf("the option Copies is %d; choose from %d to %d, or leave it out", b.Copies, MinCopies, maxCopies)
	}
	defer progress.Report(ctx, b.Label, b.Copies, b.Copies)
	observed, err := b.Statistic(ctx, f)
	if err != nil {
		return Null{}, err
	}
	null := Null{Observed: observed}
	exceedances := 0
	for len(null.Values) < b.Copies && exceedances < enoughExceedances {
		done := len(null.Values)
		progress.Report(ctx, b.Label, done, b.Copies)
		batch := make([]float64, min(batchSize, b.Copies-done))
		err := Parallel(ctx, len(batch), func(k int) (err error) {
			batch[k], err = b.simulate(ctx, f, done+k)
			return err
		})
		if err != nil {
			return Null{}, err
		}
		for k, value := range batch {
			if value >= null.Observed {
				if exceedances++; exceedances == enoughExceedances {
					null.PValue = enoughExceedances / float64(done+k+1)
				}
			}
		}
		null.Values = append(null.Values, batch...)
	}
	if exceedances < enoughExceedances {
		null.PValue = float64(exceedances+1) / float64(b.Copies+1)
	}
	return null, nil
}

// simulate returns the statistic of one copy. A copy in which nothing varies
// has none, and is drawn again.
func (b Bootstrap) simulate(ctx context.Context, f *Fit, number int) (float64, error) {
	random := Random(b.Seed, uint64(number))
	for ctx.Err() == nil {
		if m := f.simulate(random, b.Curves(f, random)).Varying(); len(m.Items) > 0 {
			refit, err := f.Refit(ctx, m)
			if err != nil {
				return 0, err
			}
			return b.Statistic(ctx, refit)
		}
	}
	return 0, ctx.Err()
}

// simulate draws scores for the observed cells, with each system's ability
// drawn from its posterior.
func (f *Fit) simulate(random *rand.Rand, curves []Curve) *Matrix {
	m := *f.Matrix
	m.Score = make([]float32, len(m.Score))
	for s, posterior := range f.Abilities {
		ability := posterior.Mean + posterior.SD*random.NormFloat64()
		scores, trials := m.Row(s)
		for i, n := range trials {
			if n > 0 {
				scores[i] = drawScore(random, curves[i].At(ability), int(n), m.Correlation)
			}
		}
	}
	return &m
}

// drawScore is the mean of trials that each pass with chance p and have the
// given correlation: a beta-binomial, drawn as Pólya's urn.
func drawScore(random *rand.Rand, p float64, trials int, correlation float64) float32 {
	passed := 0.0
	for t := range trials {
		chance := p
		if t > 0 {
			chance = (p*(1-correlation) + passed*correlation) / (1 - correlation + float64(t)*correlation)
		}
		if random.Float64() < chance {
			passed++
		}
	}
	return float32(passed / float64(trials))
}

// DrawCurves draws each item of a hierarchical two-parameter fit from its
// posterior. The modes alone are more alike than the items are.
func (f *Fit) DrawCurves(random *rand.Rand) []Curve {
	curves := make([]Curve, len(f.Curves))
	for i, c := range f.Curves {
		v := f.covariances[i]
		slope := math.Sqrt(v.Slope) * random.NormFloat64()
		rest := math.Sqrt(max(0, v.Intercept-v.Both*v.Both/v.Slope)) * random.NormFloat64()
		curves[i] = Curve{c.Slope * math.Exp(slope), c.Intercept + slope*v.Both/v.Slope + rest}
	}
	return curves
}

// Random returns one of a seed's independent streams of random numbers.
func Random(seed, stream uint64) *rand.Rand {
	const goldenRatio = 0x9e3779b97f4a7c15 // spreads small numbers over all the bits
	return rand.New(rand.NewPCG((seed+1)*goldenRatio, (stream+1)*goldenRatio))
}

// Parallel calls work for each number below n, on all cores, until one fails
// or ctx ends.
func Parallel(ctx context.Context, n int, work func(int) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for k := 0; k < n && running.Err() == nil; k++ {
		group.Go(func() error { return work(k) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}
