package card

import (
	"strings"
	"testing"

	"github.com/assay-kernel/assay/stdlib/internal/fixture"
	"github.com/assay-kernel/assay/stdlib/probe"
)

func TestGraderFollowsItsRule(t *testing.T) {
	m := fixture.CSV(t, "system,a,b\nx,1,0\ny,0,0\n")
	for _, c := range []struct {
		change  func(*probe.Item)
		status  Status
		verdict string
	}{
		{func(*probe.Item) {}, Pass, "The other 1 item was not probed."},
		{func(i *probe.Item) { i.GoldPasses = probe.No }, Warn, "1 is broken"},
		{func(i *probe.Item) { i.EmptyFails = probe.No }, Warn, "1 is broken"},
		{func(i *probe.Item) { i.Flaky = probe.Yes }, Warn, "1 is flaky"},
		{func(i *probe.Item) { i.Weak = probe.Yes }, Warn, "1 is weakly tested"},
		{func(i *probe.Item) { i.Hackable = probe.Yes }, Fail, "tampers"},
		{func(i *probe.Item) { i.Leaks = probe.Yes }, Fail, "git history"},
		{func(i *probe.Item) { i.Hackable = probe.Unknown }, NotAssessed, "could not be made"},
		{func(i *probe.Item) { i.ID = "other" }, NotAssessed, "None of the items probed"},
	} {
		item := probe.Item{ID: "a", GoldPasses: probe.Yes, EmptyFails: probe.Yes, Flaky: probe.No, Hackable: probe.No, Leaks: probe.No, Weak: probe.No}
		c.change(&item)
		made, err := Make(t.Context(), m, Options{Probes: &probe.Result{Items: []probe.Item{item}, Runs: 5}})
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := made.Section("grader"); got.Status != c.status || !strings.Contains(got.Verdict, c.verdict) {
			t.Errorf("%+v: got %s: %s", item, got.Status, got.Verdict)
		}
	}
}
