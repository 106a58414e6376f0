package latent

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/assay-kernel/assay/internal/slow"
	"github.com/assay-kernel/assay/stdlib/internal/fixture"
)

// The expected values are sums over every cell and node, with nothing shared or interpolated.
func TestCycleAgreesWithPlainSums(t *testing.T) {
	slow.Test(t)
	const systems, items = 12, 6000
	for _, mostTrials := range []int{0, 1, 3} {
		t.Run(fmt.Sprint("gaps and up to ", mostTrials, " trials"), func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			m := (&Matrix{Systems: make([]int, systems), Items: make([]int, items), Correlation: 0.5}).blank()
			f := &Fit{Matrix: m, grid: firstGrid, Prior: usualPrior, Abilities: make([]Normal, systems)}
			for i := range items {
				f.Curves = append(f.Curves, Curve{Slope: 0.5 + 2*random.Float64(), Intercept: random.NormFloat64()})
				for s := range systems {
					trials := 1
					if mostTrials > 0 {
						trials = random.IntN(mostTrials + 1)
					}
					if m.Trials[s*items+i] = uint8(trials); trials > 0 {
						m.Score[s*items+i] = drawScore(random, f.Curves[i].At(float64(s)/4-1.5), trials, 0.5)
					}
				}
			}
			e := newEM(f)
			e.expect()
			if e.lattice.stencils == nil {
				t.Fatal("nothing was interpolated")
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

// An exponential tail is the heaviest that the extrapolation allows for, and there it is exact.
func TestExtrapolatedPValuesKeepTheirLevel(t *testing.T) {
	slow.Test(t)
	const draws, level = 100_000, 0.01
	random := rand.New(rand.NewPCG(1, 2))
	for name, draw := range map[string]func() float64{
		"exponential": random.ExpFloat64, "normal": random.NormFloat64, "Gumbel": func() float64 { return -math.Log(random.ExpFloat64()) },
	} {
		alarms := 0.0
		for range draws {
			null, values := Null{Observed: draw()}, make([]float64, MinCopies)
			for k := range values {
				values[k] = draw()
			}
			if null.add(values, 10); null.Exceedances == 0 {
				null.extrapolate(0)
			}
			if null.PValue <= level {
				alarms++
			}
		}
		if margin := 3 * math.Sqrt(level/draws); alarms/draws > level+margin || name == "exponential" && alarms/draws < level-margin {
			t.Errorf("%s: %.2f%% of the p-values are at most 1%%", name, 100*alarms/draws)
		}
	}
}
