package latent

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assay-kernel/assay/internal/slow"
	"github.com/assay-kernel/assay/stdlib/internal/fixture"
	"github.com/assay-kernel/assay/stdlib/table"
)

// wideFit is the fit to simulated data with few systems, and large enough for the shortcuts.
func wideFit(t *testing.T) *Fit {
	const systems, items = 20, 4000
	random := rand.New(rand.NewPCG(1, 2))
	m := (&Matrix{Systems: table.Sequence(systems), Items: table.Sequence(items)}).blank()
	for i := range items {
		curve := Curve{Slope: math.Exp(0.7 + 0.35*random.NormFloat64()), Intercept: 2 * random.NormFloat64()}
		for s := range systems {
			m.Trials[s*items+i], m.Score[s*items+i] = 1, drawScore(random, curve.At(float64(s)/6-1.6), 1, 0)
		}
	}
	return fixture.Must(Estimate(t.Context(), m.Varying(), Model{}))
}

// The expected values are those of plain EM, run to the fine tolerance on the same copy.
func TestHurriedFitsReachTheSameMaximum(t *testing.T) {
	slow.Test(t)
	fit := wideFit(t)
	for seed := range uint64(3) {
		got := fixture.Must(fit.Copy(t.Context(), Random(seed, 0), (*Fit).DrawCurves))
		want := fixture.Must(Estimate(t.Context(), got.Matrix, Model{}))
		if !got.hurried || want.hurried || got.Cycles > 15 {
			t.Errorf("the copy took %d cycles, and hurried is %v", got.Cycles, got.hurried)
		}
		fixture.Near(t, "the log of the slopes' SD", math.Log(got.Prior.LogSlope.SD), math.Log(want.Prior.LogSlope.SD), 3*hurriedTolerance)
		for s, ability := range want.Abilities {
			fixture.Near(t, "an ability", got.Abilities[s].Mean, ability.Mean, ability.SD/20)
		}
	}
}

func TestLargeDataStopOnceTheAnswerIsSettled(t *testing.T) {
	slow.Test(t)
	fit := wideFit(t)
	// The copies' statistics are all 1, and the data's are below, above and far above that.
	b := Bootstrap{
		Usual: 99, Curves: (*Fit).DrawCurves, Tests: []Test{{}, {}, {Multiple: 3}, {Multiple: 3}},
		Statistics: func(_ context.Context, f *Fit) ([]float64, error) {
			if f == fit {
				return []float64{0, 2, 2, 4}, nil
			}
			return []float64{1, 1, 1, 1}, nil
		},
	}
	for asked, want := range map[int][]int{0: {8, 59, 4, 59}, 25: {20, 25, 20, 25}} {
		b.Simulations = asked
		nulls := fixture.Must(b.Run(t.Context(), fit))
		if got := table.Each(nulls, func(n Null) int { return len(n.Values) }); !slices.Equal(got, want) {
			t.Errorf("with Simulations: %d, the tests used %v copies, not %v", asked, got, want)
		}
		if nulls[0].PValue != 1 || nulls[1].PValue != 1/float64(want[1]+1) || nulls[2].StandsOut(3) || !nulls[3].StandsOut(3) {
			t.Errorf("with Simulations: %d, got %+v", asked, nulls)
		}
	}
}

// Stopping must cost no rejection at 5%, at any size.
func TestATestThatStopsCouldNotHaveRejected(t *testing.T) {
	for items := 500; items < 1_000_000; items += items / 20 {
		plan := Bootstrap{Usual: 199}.schedule(&Matrix{Systems: make([]int, 20), Items: make([]int, items)})
		if float64(plan.enough+1)/float64(plan.most+1) <= 0.05 || plan.most < MinCopies {
			t.Errorf("%d items have the schedule %+v", items, plan)
		}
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
