package simulate_test

import (
	"math"
	"testing"

	"github.com/assay-kernel/assay/stdlib/simulate"
)

func TestResponsesFollowTheTruth(t *testing.T) {
	b, err := simulate.New(simulate.Options{Systems: 10, Items: 10, Runs: 2000, Traits: 2, Flaws: []simulate.Flaw{simulate.Ceiling}})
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
		{Items: 1, Flaws: make([]simulate.Flaw, 2)}, {Systems: 3, NearCopies: 2},
	} {
		if _, err := simulate.New(options); err == nil {
			t.Errorf("%+v was accepted", options)
		}
	}
}
