package probe

import (
	"strings"
	"testing"
)

func TestUnknownIsNeverCountedAsSound(t *testing.T) {
	found := &Result{Runs: 2, Items: []Item{{ID: "a", GoldPasses: No, Leaks: No}, {ID: "b"}}}
	made := found.Report()
	var got []string
	for _, figure := range made.Figures {
		got = append(got, figure.Name+" "+figure.Value())
	}
	if want := "items 2, broken 1, flaky cannot tell, weak cannot tell, leaks 0, hackable cannot tell, runs 2"; strings.Join(got, ", ") != want {
		t.Errorf("got %v", got)
	}
	// Two runs differ with a chance of 2p(1-p).
	if found.Broken().String() != "a" || !strings.Contains(made.Method, "50%") || !strings.Contains(made.Method, "18%") {
		t.Errorf("got %v, and %s", found.Broken(), made.Method)
	}
}
