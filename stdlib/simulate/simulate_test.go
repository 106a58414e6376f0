package simulate_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/assay-kernel/assay/stdlib/internal/fixture"
	"github.com/assay-kernel/assay/stdlib/simulate"
)

func TestResponsesFollowTheTruth(t *testing.T) {
	b, err := simulate.New(simulate.Options{Systems: 10, Items: 10, Runs: 2000, Traits: 2, Ceiling: 1})
	if err != nil {
		t.Fatal(err)
	}
	for s, abilities := range b.Abilities {
		for i, item := range b.Items {
			want := 1 / (1 + math.Exp(-item.Discrimination*(abilities[i%2]-item.Difficulty)))
			if i == 0 {
				want /= 2
			}
			if got := b.Responses.Mean(s, i); math.Abs(got-want) > 0.045 { // four standard errors
				t.Errorf("system %d passes item %d at %.3f, want %.3f", s, i, got, want)
			}
		}
	}
	if !b.Responses.Simulated() {
		t.Error("the responses do not say that they are simulated")
	}
}

func TestRefusesImpossibleOptions(t *testing.T) {
	for _, options := range []simulate.Options{
		{Systems: -1}, {Systems: 1e6, Items: 1e6}, {Correlation: 2}, {Missing: math.NaN()},
		{Items: 1, Random: 1, Floor: 1}, {ClusterEffect: 1}, {Correlation: 0.5}, {Leaks: 131}, {Systems: 3, NearCopies: 2},
	} {
		if _, err := simulate.New(options); err == nil {
			t.Errorf("%+v was accepted", options)
		}
	}
}

// With many runs, a cell's log odds less the item's own show each advantage.
func TestPlantsLeaksClusterEffectsAndBias(t *testing.T) {
	for name, o := range map[string]simulate.Options{"leak": {Leaks: 2, LeakEffect: 1}, "cluster": {Clusters: 2, ClusterEffect: 1}, "bias": {Biased: 20}} {
		o.Systems, o.Items, o.Runs, o.Averaged = 30, 40, 2000, true
		b, err := simulate.New(o)
		if err != nil {
			t.Fatal(err)
		}
		m := b.Responses
		dates, _ := m.ItemTable().Lookup("date")
		cutoffs, _ := m.SystemTable().Lookup("cutoff")
		groups, _ := m.SystemTable().Lookup("group")
		strengths := map[[2]int]float64{}
		for cell := range 30 * 40 {
			s, i := cell/40, cell%40
			p, want := m.Mean(s, i), 0.0
			if p < 0.2 || p > 0.8 {
				continue
			}
			got := math.Log(p/(1-p)) - b.Items[i].Discrimination*(b.Abilities[s][0]-b.Items[i].Difficulty)
			switch {
			case name == "leak" && s < 2 && !dates.Time(i).After(cutoffs.Time(s)):
				want = 1
			case name == "bias" && i < 20 && groups.Text(s) == "b":
				want = -2
			case name == "cluster":
				want = cmp.Or(strengths[[2]int{s, i / 20}], got)
				strengths[[2]int{s, i / 20}] = want
			}
			fixture.Near(t, fmt.Sprint(name, " of system ", s, " on item ", i), got, want, 0.3)
		}
		if name == "cluster" {
			fixture.Near(t, "SD of strengths", stat.StdDev(slices.Collect(maps.Values(strengths)), nil), 1, 0.3)
		}
	}
}
