package latent

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/assay-kernel/assay/internal/slow"
	"github.com/assay-kernel/assay/stdlib/internal/fixture"
)

// The expected values are sums over every cell and node, with nothing shared or interpolated.
func TestCycleAgreesWithPlainSums(t *testing.T) {
	slow.Test(t)
	const systems = 12
	for name, design := range map[string]struct {
		items        int
		interpolated bool
		trials       func(random *rand.Rand, system int, c Curve) int
		// Steep curves of both signs make products overflow at either end of a strip.
		leastSlope, mostSlope float64
	}{
		"complete":          {6000, true, func(*rand.Rand, int, Curve) int { return 1 }, 0.5, 2.5},
		"gaps":              {6000, true, func(random *rand.Rand, _ int, _ Curve) int { return random.IntN(2) }, 0.5, 2.5},
		"unequal runs":      {6000, true, func(random *rand.Rand, _ int, _ Curve) int { return random.IntN(4) }, 0.5, 2.5},
		"few items":         {257, false, func(random *rand.Rand, _ int, _ Curve) int { return random.IntN(2) }, 0.5, 2.5},
		"steep or reversed": {600, false, func(random *rand.Rand, _ int, _ Curve) int { return random.IntN(2) }, -9, 9},
		"some systems lack the hard items": {6000, true, func(_ *rand.Rand, system int, c Curve) int {
			if system%3 == 0 && c.Intercept < float64(system)/4-1 {
				return 0
			}
			return 1
		}, 0.5, 2.5},
	} {
		t.Run(name, func(t *testing.T) {
			items, random := design.items, rand.New(rand.NewPCG(1, 2))
			m := (&Matrix{Systems: make([]int, systems), Items: make([]int, items), Correlation: 0.5}).blank()
			// The abilities start with no width, and so must all escape their windows.
			f := &Fit{Matrix: m, grid: firstGrid, Prior: usualPrior, Abilities: make([]Normal, systems)}
			for i := range items {
				f.Curves = append(f.Curves, Curve{Slope: design.leastSlope + (design.mostSlope-design.leastSlope)*random.Float64(), Intercept: random.NormFloat64()})
				for s := range systems {
					trials := design.trials(random, s, f.Curves[i])
					if m.Trials[s*items+i] = uint8(trials); trials > 0 {
						m.Score[s*items+i] = drawScore(random, f.Curves[i].At(float64(s)/4-1.5), trials, 0.5)
					}
				}
			}
			e := newEM(f)
			e.expect()
			if design.interpolated != (e.lattice.stencils != nil) {
				t.Fatalf("the lattice has %d points for %d nodes", e.lattice.nodes(), e.grid.nodes())
			}

			gradient, weights := make([]float64, items), m.Weights()
			for s, got := range e.posteriors {
				scores, trials := m.Row(s)
				want := posterior{Normal: got.Normal}
				want.integrate(e.grid, make([]float64, e.grid.nodes()), func(node int) float64 {
					ability := e.grid.at(node)
					total := -ability * ability / 2
					for i, c := range f.Curves {
						total += weights[trials[i]] * c.LogLikelihood(ability, float64(scores[i]))
					}
					return total
				})
				fixture.Near(t, "an ability", got.Mean, want.Mean, 1e-7)
				fixture.Near(t, "its SD", got.SD, want.SD, 1e-7)
				for k, mass := range want.mass {
					for i, c := range f.Curves {
						gradient[i] += mass * weights[trials[i]] * (float64(scores[i]) - c.At(e.grid.at(want.first+k)))
					}
				}
			}
			worst := 0.0
			for i, evidence := range e.evidence() {
				worst = max(worst, math.Abs(evidence.Intercept-gradient[i]))
			}
			fixture.Near(t, "the largest error in an item's gradient", worst, 0, 2e-6)
		})
	}
}
