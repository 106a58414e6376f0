package latent

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/assay-kernel/assay/stdlib/internal/fixture"
)

// A few systems on many items, whose ten trials nearly always agree, as on LiveCodeBench.
func TestWeightsSettleOnStronglyCorrelatedTrials(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	text.WriteString("system,item,score\n")
	for item := range 600 {
		difficulty := 2 * random.NormFloat64()
		for system := range 12 {
			chance, passes := Logistic(float64(system)/2-3-difficulty+8*random.NormFloat64()), 0
			for range 10 {
				if random.Float64() < chance {
					passes++
				}
			}
			fmt.Fprintf(&text, "s%d,i%d,%d/10\n", system, item, passes)
		}
	}
	fit := fixture.Must(Estimate(t.Context(), ReadAll(fixture.CSV(t, text.String())).Varying(), Model{}))
	fixture.Near(t, "the correlation that the weights assume", fit.Matrix.Correlation, fit.trialCorrelation(), 2e-3)
	narrowest := 1.0
	for _, ability := range fit.Abilities {
		narrowest = min(narrowest, ability.SD)
	}
	if fit.grid.step < min(firstGrid.step, narrowest/2) {
		t.Errorf("the grid's step is %.3g, far finer than the narrowest posterior, %.3g", fit.grid.step, narrowest)
	}
}
