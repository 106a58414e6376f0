package latent_test

import (
	"math/rand/v2"
	"testing"

	"github.com/assay-kernel/assay/internal/slow"
	"github.com/assay-kernel/assay/stdlib/internal/fixture"
	"github.com/assay-kernel/assay/stdlib/internal/latent"
	"github.com/assay-kernel/assay/stdlib/simulate"
)

func fitTo(t *testing.T, options simulate.Options) *latent.Fit {
	return fixture.Must(latent.Hierarchical(t.Context(), fixture.Must(simulate.New(options)).Responses, nil, latent.Need{}))
}

// The expected value is where EM without scoring ends, after 244 cycles.
func TestFewSystemsOnManyItemsConverge(t *testing.T) {
	slow.Test(t)
	fit := fitTo(t, simulate.Options{Systems: 10, Items: 10_000, Seed: 5})
	if !fit.Settled || fit.Cycles > 2*latent.SlowCycles {
		t.Errorf("the fit took %d cycles, and Settled is %v", fit.Cycles, fit.Settled)
	}
	fixture.Near(t, "the SD of the log slopes", fit.Prior.LogSlope.SD, 0.155176, 2e-5)
}

// Without damping, copies of these data swing between two priors for ever.
func TestScoringDoesNotSwing(t *testing.T) {
	slow.Test(t)
	fit := fitTo(t, simulate.Options{Systems: 20, Items: 40_000, Traits: 2, Correlation: 0.7, Random: 800, Reversed: 800, Missing: 0.3, Seed: 1})
	for seed := range uint64(2) {
		refit := fixture.Must(fit.Copy(t.Context(), latent.Random(seed, 0), func(f *latent.Fit, _ *rand.Rand) []latent.Curve { return f.Curves }))
		if refit.Cycles > 25 {
			t.Errorf("copy %d took %d cycles", seed, refit.Cycles)
		}
	}
}
