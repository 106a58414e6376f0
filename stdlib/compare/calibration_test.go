package compare_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/stats"
	"github.com/assay-kernel/assay/stdlib/table"
)

// A design draws fresh items for systems of known ability.
type design struct {
	abilities     []float64
	clusters      []int // their sizes
	runs          int
	clusterEffect float64 // SD, in log odds, of a system's luck with a cluster
	itemEffect    float64 // and with an item, which makes its runs agree
}

// The sizes of SWE-bench Verified's repositories.
var verifiedClusters = []int{231, 75, 44, 34, 32, 22, 22, 19, 10, 8, 2, 1}

func (d design) draw(t *testing.T, random *rand.Rand) *responses.Responses {
	t.Helper()
	b := responses.NewBuilder()
	var ids, clusters []string
	for system := range d.abilities {
		b.System(fmt.Sprint("s", system))
	}
	luck := make([]float64, len(d.abilities))
	for cluster, size := range d.clusters {
		for system := range luck {
			luck[system] = d.clusterEffect * random.NormFloat64()
		}
		for range size {
			ids, clusters = append(ids, fmt.Sprint("i", len(ids))), append(clusters, fmt.Sprint("c", cluster))
			item, difficulty := b.Item(ids[len(ids)-1]), 2*random.NormFloat64()
			for system, ability := range d.abilities {
				chance := 1 / (1 + math.Exp(difficulty-ability-luck[system]-d.itemEffect*random.NormFloat64()))
				for run := 1; run <= d.runs; run++ {
					if err := b.Set(system, item, run, responses.Outcome(random.Float64() < chance)); err != nil {
						t.Fatal(err)
					}
				}
			}
		}
	}
	m, err := b.Build(responses.Provenance{Simulated: true})
	if err == nil {
		m, _, err = m.JoinItems(table.Of(table.Texts("item", ids), table.Texts("cluster", clusters)))
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// Run with -v for the rates in docs/scores.md.
func TestFalseAlarms(t *testing.T) {
	const replicates = 1000
	equal := []float64{0.5, 0.5}
	for _, c := range []struct {
		name      string
		design    design
		clustered bool
	}{
		{"McNemar, 500 items", design{abilities: equal, clusters: verifiedClusters, runs: 1}, false},
		{"McNemar, 30 items", design{abilities: equal, clusters: []int{30}, runs: 1}, false},
		{"paired t, 89 items x 5 runs", design{abilities: equal, clusters: []int{89}, runs: 5, itemEffect: 1.5}, false},
		{"paired t, 10 items x 5 runs", design{abilities: equal, clusters: []int{10}, runs: 5, itemEffect: 1.5}, false},
		{"CR2, 12 unequal clusters that matter", design{abilities: equal, clusters: verifiedClusters, runs: 1, clusterEffect: 0.5}, true},
	} {
		random, alarms := rand.New(rand.NewPCG(1, 2)), 0
		for range replicates {
			comparison := systems(t, c.design.draw(t, random), "s0", "s1")
			if c.clustered && comparison.Clustered.PValue() < stats.Alpha || !c.clustered && comparison.Differ() {
				alarms++
			}
		}
		t.Logf("%s: %d false alarms in %d", c.name, alarms, replicates)
		if alarms > 0.07*replicates {
			t.Errorf("%s: %d false alarms in %d", c.name, alarms, replicates)
		}
	}
}

// Nearly equal systems are the hardest case: any separation is luck.
func TestRankIntervalsCover(t *testing.T) {
	const replicates, count = 1000, 10
	for _, gap := range []float64{1e-6, 0.2} {
		d := design{clusters: []int{200}, runs: 1}
		for system := range count {
			d.abilities = append(d.abilities, -gap*float64(system))
		}
		random, covered := rand.New(rand.NewPCG(3, 4)), map[string]int{}
		for range replicates {
			for _, e := range rank(t, d.draw(t, random)).Entries {
				if truth := int(e.System[1]-'0') + 1; e.RankLow <= truth && truth <= e.RankHigh {
					covered[e.System]++
				}
			}
		}
		worst := replicates
		for system := range count {
			worst = min(worst, covered[fmt.Sprint("s", system)])
		}
		t.Logf("gaps of %g: the worst system's rank is covered %d times in %d", gap, worst, replicates)
		if worst < stats.Level*replicates {
			t.Errorf("gaps of %g: covered %d times in %d", gap, worst, replicates)
		}
	}
}
