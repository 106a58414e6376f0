package describe_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-kernel/assay/stdlib/describe"
	"github.com/assay-kernel/assay/stdlib/internal/fixture"
)

func TestCounts(t *testing.T) {
	s := describe.Summarise(fixture.CSV(t, "item,a,b\nnever,0,0/3\nalways,1,\nsome,2/5,1\nlost,error,\n"))
	got := [...]int{s.Systems, s.Items, s.Missing, s.Errors, s.Solved, s.NeverSolved, s.AlwaysSolved, s.FewestRuns, s.MostRuns}
	if want := [...]int{2, 4, 3, 1, 2, 1, 1, 1, 5}; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

const published = `system,system.agent,system.effort,system.published_score,x,y,z
a,loom,high,67,1,1,0
b,lathe,,50,1,0,0
c,loom,high,,0,0,0
`

func TestConditions(t *testing.T) {
	c := describe.Summarise(fixture.CSV(t, published)).Conditions()
	want := [][]string{{"the effort level", "who measured", "the date"}, {"the agent"}}
	if diff := cmp.Diff(want, [][]string{c.Unknown(), c.Mixed()}); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]describe.Contradiction{{System: "b", Score: 1.0 / 3, Published: 0.5, Leader: true}}, c.Contradicted); diff != "" || c.Published != 2 {
		t.Errorf("%d published\n%s", c.Published, diff)
	}
}

func TestASubsetContradictsNoPublishedScore(t *testing.T) {
	c := describe.Summarise(fixture.CSV(t, published).KeepItems([]int{0}, "one")).Conditions()
	if c.Published != 0 || len(c.Contradicted) != 0 {
		t.Errorf("%+v", c)
	}
}
