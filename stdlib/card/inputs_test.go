package card_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/assay-kernel/assay/stdlib/agreement"
	"github.com/assay-kernel/assay/stdlib/card"
	"github.com/assay-kernel/assay/stdlib/contamination"
	"github.com/assay-kernel/assay/stdlib/defects"
	"github.com/assay-kernel/assay/stdlib/internal/fixture"
	"github.com/assay-kernel/assay/stdlib/responses"
)

// leaked has three references and a system that gains on items before its cutoff.
// Each of those has a later twin with the same luck, so the drop is that gain.
func leaked(t *testing.T, gain float64) *responses.Responses {
	t.Helper()
	text := "system,item,score,system.cutoff,item.date\n"
	for item := range 60 {
		random := rand.New(rand.NewPCG(1, uint64(item/2)))
		ease, year := 0.5*random.Float64(), 2023+item%2
		for system := range 3 {
			text += fmt.Sprintf("old%d,i%d,%.3f,2020-01-01,%d-06-01\n", system, item, ease+0.1*random.Float64(), year)
		}
		text += fmt.Sprintf("new,i%d,%.3f,2023-12-31,%d-06-01\n", item, ease+0.1*random.Float64()+gain*float64(2024-year), year)
	}
	return fixture.CSV(t, text)
}

func TestSectionsWithFurtherInputs(t *testing.T) {
	plain, none := ladder(t, "", "", 70, 60, 50, 40, 30, 20), card.Options{}
	setups := func(rows string, solved ...int) *responses.Responses {
		m, _, err := ladder(t, "", "", solved...).JoinSystems(fixture.Table(t, "system,model,agent\n"+rows))
		return fixture.Must(m, err)
	}
	const crossed = "s0,m,loom\ns1,m,lathe\ns2,n,loom\ns3,n,lathe\n"
	audit := func(sampling defects.Sampling, items, broken int) card.Options {
		return card.Options{Defects: fixture.Must(defects.Estimate(defects.Audit{Sampling: sampling, Items: items, Reviewed: 50, Broken: broken}))}
	}
	reviews := func(merged int) card.Options {
		return card.Options{MergeGap: fixture.Must(agreement.Merge(agreement.Reviews{Patches: 200, Passed: 100, Merged: merged}))}
	}
	against := func(solved ...int) card.Options {
		return card.Options{Agreement: fixture.Must(agreement.Between(plain, ladder(t, "", "", solved...), ""))}
	}
	measured := ladder(t, ",agent,effort,measured_by,date", ",loom,high,us,2025-06-01", 70, 40)
	for _, c := range []struct {
		section string
		want    card.Status
		says    string
		m       *responses.Responses
		options card.Options
	}{
		{"provenance", card.Warn, "last 180 days", measured, card.Options{AsOf: "2026-10-01"}},
		{"provenance", card.Warn, "looks broken", ladder(t, "", "", 70, 40, 0), none},
		{"comparisons", card.Pass, "A gap between leaders", plain, none},
		{"contamination", card.NotAssessed, "item.date", plain, none},
		{"contamination", card.Pass, "none is shown", leaked(t, 0), none},
		{"contamination", card.Warn, "1 does better", leaked(t, 0.019), none},
		{"contamination", card.Fail, "1 does better", leaked(t, 0.2), none},
		{"defects", card.NotAssessed, "option Defects", plain, none},
		{"defects", card.NotAssessed, "the same set", plain, audit(defects.Random, 500, 1)},
		{"defects", card.Pass, "under the 20% bar", plain, audit(defects.Random, 100, 1)},
		{"defects", card.Warn, "a floor", plain, audit(defects.Targeted, 100, 1)},
		{"defects", card.Pass, "at most 12.0%", plain, card.Options{Defects: fixture.Must(defects.Estimate(defects.Audit{Sampling: defects.Targeted, Items: 100, Reviewed: 90, Broken: 2}))}},
		{"defects", card.Warn, "leaves open", plain, audit(defects.Random, 100, 10)},
		{"defects", card.Fail, "over the 20% bar", plain, audit(defects.Targeted, 100, 20)},
		{"setup", card.NotAssessed, "system.model", plain, none},
		{"setup", card.Pass, "No one change", setups(crossed, 70, 70, 30, 30), none},
		{"setup", card.Warn, "the agent by", setups(crossed, 70, 55, 30, 15), none},
		{"setup", card.Warn, "cannot separate", setups("s0,m,loom\ns1,n,lathe\n", 70, 30), none},
		{"setup", card.Fail, "the agent by", setups(crossed, 70, 30, 68, 28), none},
		{"agreement", card.NotAssessed, "option MergeGap", plain, none},
		{"agreement", card.Pass, "maintainers", plain, reviews(98)},
		{"agreement", card.Warn, "+10.0 pts", plain, reviews(80)},
		{"agreement", card.Fail, "+25.0 pts", plain, reviews(50)},
		{"agreement", card.Pass, "Agreement is 1.00", plain, against(70, 60, 50, 40, 30, 20)},
		{"agreement", card.Warn, "Agreement is 0.", plain, against(50, 60, 70, 30, 40, 20)},
		{"agreement", card.Fail, "Agreement is -1.00", plain, against(20, 30, 40, 50, 60, 70)},
	} {
		section := fixture.Must(fixture.Must(card.Make(t.Context(), c.m, c.options)).Section(c.section))
		if section.Status != c.want || !strings.Contains(section.Verdict, c.says) {
			t.Errorf("%s is %s, want %s with %q: %s", c.section, section.Status, c.want, c.says, section.Verdict)
		}
	}
}

func TestOptionsAreRecorded(t *testing.T) {
	options := card.Options{
		AsOf: "2026-10-01", Contamination: contamination.Options{Scan: true, Reference: []string{"old0", "old1"}},
		MergeGap: fixture.Must(agreement.Merge(agreement.Reviews{Patches: 200, Passed: 100, Merged: 50})),
	}
	for want, options := range map[string]card.Options{
		`"options":{},`: {},
		`"options":{"as_of":"2026-10-01","contamination":{"scan":true,"reference":["old0","old1"]},"given":["merge_gap"]},`: options,
	} {
		if text := string(fixture.Must(fixture.Must(card.Make(t.Context(), leaked(t, 0), options)).MarshalJSON())); !strings.Contains(text, want) {
			t.Errorf("no %s in %.300s", want, text)
		}
	}
}
