package describe_test

import (
	"fmt"
	"strings"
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

func TestAFractionIsNotCalledOneRun(t *testing.T) {
	for score, want := range map[string]string{"1": "with 1 run each", "0.3": "with 1 score each"} {
		finding := describe.Summarise(fixture.CSV(t, "item,a,b\nx,0,1\ny,1,"+score+"\n")).Report().Finding
		if !strings.Contains(finding, want) {
			t.Errorf("no %q in %q", want, finding)
		}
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

func TestAnomalies(t *testing.T) {
	text := "system,item,score,cluster,system.attempts,system.date\n"
	for system, name := range []string{"a", "b", "c", "holed", "dead"} {
		for item := range 200 {
			passed := (item+system)%4 != 0 && name != "dead" && (name != "holed" || item >= 40)
			text += fmt.Sprintf("%s,i%d,%t,repo%d,%d,2025-01-0%d\n", name, item, passed, item/40, 1+system%4/3, 1+system)
		}
	}
	summary := describe.Summarise(fixture.CSV(t, text))
	for asOf, stale := range map[string]bool{"": false, "2025-07-04": false, "2025-07-05": true} {
		a := fixture.Must(summary.Anomalies(describe.Copies{}, asOf))
		if fmt.Sprint(a.Broken(), a.Assisted) != "[holed dead] [holed]" || len(a.Holes) != 1 || a.Holes[0].Cluster != "repo0" || a.Stale != stale {
			t.Errorf("as of %q: %+v", asOf, a)
		}
	}
	_, err := summary.Anomalies(describe.Copies{}, "July")
	fixture.Refused(t, err, "2026-10-01")
}

// Six systems solve two items in three, but the last solves none in cluster c1.
func TestTheChartMarksAHole(t *testing.T) {
	text := "system,item,score,cluster\n"
	for cell := range 6 * 180 {
		system, item := cell/180, cell%180
		text += fmt.Sprintf("s%d,i%d,%t,c%d\n", system, item, (system+item)%3 > 0 && (system < 5 || item/60 != 1), item/60)
	}
	series := fixture.Must(describe.Summarise(fixture.CSV(t, text)).Anomalies(describe.Copies{}, "")).Report().Charts[0].Series
	if sound, broken := series[1], series[2]; len(sound.Y) != 5 || fmt.Sprint(broken.Y) != "[0]" {
		t.Errorf("%+v", series)
	}
}
