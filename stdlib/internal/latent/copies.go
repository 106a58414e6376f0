package latent

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/assay-kernel/assay/stdlib/internal/parallel"
	"github.com/assay-kernel/assay/stdlib/progress"
)

// Copy simulates the data again, from the given curves, and fits them. A copy in
// which nothing varies is drawn again.
func (f *Fit) Copy(ctx context.Context, random *rand.Rand, curves func(*Fit, *rand.Rand) []Curve) (*Fit, error) {
	for ctx.Err() == nil {
		if m := f.simulate(random, curves(f, random)).varyingInPlace(); len(m.Items) > 0 {
			start := f.startFor(m)
			start.hurried = f.Matrix.Effort() < 1
			return start.refine(ctx, roughTolerance)
		}
	}
	return nil, ctx.Err()
}

// MeasureCopies returns what measure finds in each of some copies of a fit.
func MeasureCopies[T any](ctx context.Context, f *Fit, label string, copies int, seed uint64, measure func(*Fit) T) ([]T, error) {
	if err := checkCopies(copies); err != nil {
		return nil, err
	}
	defer progress.Report(ctx, label, copies, copies)
	var done atomic.Int64
	found := make([]T, copies)
	return found, parallel.For(ctx, copies, func(k int) error {
		refit, err := f.Copy(ctx, Random(seed, uint64(k)), (*Fit).DrawCurves)
		if err == nil {
			found[k] = measure(refit)
			progress.Report(ctx, label, int(done.Add(1))-1, copies)
		}
		return err
	})
}

// simulate draws scores for the observed cells, with each system's ability
// drawn from its posterior.
func (f *Fit) simulate(random *rand.Rand, curves []Curve) *Matrix {
	m, correlation := *f.Matrix, f.dispersion()
	m.Score, m.Trials = make([]float32, len(m.Score)), slices.Clone(m.Trials)
	chances := make([]float64, len(curves))
	for s, posterior := range f.Abilities {
		fillChances(chances, curves, posterior.Mean+posterior.SD*random.NormFloat64())
		scores, trials := m.Row(s)
		for i, n := range trials {
			if p := chances[i]; n == 1 {
				scores[i] = float32(math.Float64bits(random.Float64()-p) >> 63) // the sign, since a branch would be mispredicted
			} else if n > 1 {
				scores[i] = drawScore(random, p, int(n), correlation.at(p))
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

// DrawCurves draws each item from its posterior, where slopes have a prior. The
// modes alone are then more alike than the items are.
func (f *Fit) DrawCurves(random *rand.Rand) []Curve {
	if !f.Model.logSlopes() {
		return f.Curves
	}
	curves := make([]Curve, len(f.Curves))
	for i, c := range f.Curves {
		v := f.covariances[i]
		slope := math.Sqrt(v.Slope) * random.NormFloat64()
		rest := math.Sqrt(max(0, v.Intercept-v.Both*v.Both/v.Slope)) * random.NormFloat64()
		c.Slope, c.Intercept = c.Slope*math.Exp(slope), c.Intercept+slope*v.Both/v.Slope+rest
		curves[i] = c
	}
	return curves
}

// Random returns one of a seed's independent streams of random numbers.
func Random(seed, stream uint64) *rand.Rand {
	const goldenRatio = 0x9e3779b97f4a7c15 // spreads small numbers over all the bits
	return rand.New(rand.NewPCG((seed+1)*goldenRatio, (stream+1)*goldenRatio))
}

// Fingerprint writes all that a simulation from the fit depends on.
func (f *Fit) Fingerprint(w io.Writer) {
	m := f.Matrix
	fmt.Fprintln(w, len(m.Systems), len(m.Items), m.Correlation, m.PartialCredit, f.Prior, f.grid)
	for _, values := range []any{m.Score, m.Trials, f.Curves, f.Abilities, f.covariances} {
		_ = binary.Write(w, binary.LittleEndian, values) // each is of a fixed size, and w is a hash
	}
}
