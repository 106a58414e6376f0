package suspects_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/assay-kernel/assay/internal/slow"
	"github.com/assay-kernel/assay/stdlib/internal/fixture"
	"github.com/assay-kernel/assay/stdlib/internal/latent"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/suspects"
)

// wideWithCopies simulates some systems on 3,000 items, and three more that each repeat
// 99% of the results of the second best.
func wideWithCopies(t *testing.T, systems, reversed int) *responses.Responses {
	random, b := rand.New(rand.NewPCG(1, 1)), responses.NewBuilder()
	for item := range 3000 {
		slope, difficulty := math.Exp(0.3), 1.5*random.NormFloat64()
		if item < reversed {
			slope = -slope
		}
		draw := func(system int) bool {
			return random.Float64() < latent.Logistic(slope*(3*float64(system)/float64(systems-1)-1.5-difficulty))
		}
		add := func(name string, passed bool) {
			if err := b.Add(name, fmt.Sprint("i", item), 1, responses.Score(map[bool]float64{true: 1}[passed])); err != nil {
				t.Fatal(err)
			}
		}
		for system := range systems {
			passed := draw(system)
			add(fmt.Sprint("s", system), passed)
			for k := 0; k < 3 && system == systems-2; k++ {
				add(fmt.Sprint("copy", k), passed != (random.Float64() < 0.01))
			}
		}
	}
	return fixture.Must(b.Build(responses.Provenance{Simulated: true}))
}

func TestNearCopiesAreNotTakenForBrokenItems(t *testing.T) {
	slow.Test(t)
	for _, c := range []struct {
		systems, reversed     int
		alarm, fromNearCopies bool
		says                  string
	}{
		{14, 0, false, true, "3 systems are near-copies of others, which can raise"},
		{14, 600, true, false, "more than chance explains"},
		{9, 600, true, false, "too few other systems remain to tell"},
	} {
		r := fixture.Must(suspects.Find(t.Context(), wideWithCopies(t, c.systems, c.reversed), suspects.Options{}))
		if finding := r.Report().Finding; r.MoreThanChance != c.alarm || r.FromNearCopies != c.fromNearCopies || !strings.Contains(finding, c.says) {
			t.Errorf("with %d systems and %d reversed items, the finding is: %s", c.systems, c.reversed, finding)
		}
	}
}
