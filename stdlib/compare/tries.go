package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/assay-kernel/assay/stdlib/chart"
	"github.com/assay-kernel/assay/stdlib/internal/column"
	"github.com/assay-kernel/assay/stdlib/internal/show"
	"github.com/assay-kernel/assay/stdlib/report"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/stats"
	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/words"
)

// Tries is how systems do when given K tries at each item.
type Tries struct {
	K       int
	Systems []SystemTries // best pass@k first

	short int // pairs of system and item with some runs, but fewer than K
	m     *responses.Responses
}

// SystemTries is one system's pass@k (Any) and pass^k (All).
type SystemTries struct {
	System   string
	Any, All stats.Value
	Items    int // with at least K runs
}

// PassAt estimates the chance that one of k tries passes, and that all do.
func (b *Leaderboard) PassAt(k int) (*Tries, error) {
	if k < 1 {
		return nil, fmt.Errorf("cannot take %d tries; give a number from 1 up", k)
	}
	t := &Tries{K: k, m: b.m}
	names, most := b.m.SystemIDs(), 0
	for _, system := range b.m.Ranking() {
		var some, all []float64
		for item := range b.m.NumItems() {
			passes, n := b.m.Tally(system, item)
			c := int(math.Round(passes))
			most = max(most, n)
			switch {
			case hasPartialCredit(b.m, system, item):
				return nil, fmt.Errorf("%q has partial credit on %q, and pass@k needs passes and failures; load each run, or counts such as 3/5", names[system], b.m.ItemIDs()[item])
			case n >= k:
				some, all = append(some, 1-stats.AllOf(n-c, n, k)), append(all, stats.AllOf(c, n, k))
			case n > 0:
				t.short++
			}
		}
		if len(some) > 0 {
			t.Systems = append(t.Systems, SystemTries{names[system], meanScore(some), meanScore(all), len(some)})
		}
	}
	if len(t.Systems) == 0 {
		return nil, fmt.Errorf("%w: pass@%d needs %[2]d runs of an item, and these data have at most %d", responses.ErrTooFew, k, most)
	}
	slices.SortStableFunc(t.Systems, func(a, b SystemTries) int { return cmp.Compare(b.Any.Estimate, a.Any.Estimate) })
	return t, nil
}

func hasPartialCredit(m *responses.Responses, system, item int) bool {
	return slices.ContainsFunc(m.Runs(system), func(run int) bool {
		cell := m.Cell(system, item, run)
		passes := cell.Score * float64(cell.Trials)
		return math.Abs(passes-math.Round(passes)) > 1e-6
	})
}

func meanScore(values []float64) stats.Value {
	return stats.Value{Estimate: stat.Mean(values, nil), Interval: stats.ScoreInterval(values)}
}

// Report presents the result.
func (t *Tries) Report() *report.Report {
	top, rows := t.Systems[0], t.Systems
	at, all := fmt.Sprintf("pass@%d", t.K), fmt.Sprintf("pass^%d", t.K)
	forest := func(name string, of func(SystemTries) stats.Value) *chart.Chart {
		return show.Forest{
			Title: name, Caption: "Lines are 95% intervals.", Axis: "Share of items", Style: table.Percent, Simulated: t.m.Simulated(),
			Rows: table.Each(rows, func(s SystemTries) show.Row { return show.Row{Name: s.System, Value: of(s)} }),
		}.Chart()
	}
	some, every := func(s SystemTries) stats.Value { return s.Any }, func(s SystemTries) stats.Value { return s.All }
	r := &report.Report{
		Analysis: "pass_at_k",
		Finding: fmt.Sprintf("Given %s, %s solves %s of the items at least once, the most of any system, and %s every time.",
			words.Count(t.K, "run"), top.System, table.Percent.Format(top.Any.Estimate), table.Percent.Format(top.All.Estimate)),
		Figures: []report.Figure{
			show.Figure("pass_at_k", "Best "+at, top.Any, top.Items, table.Percent),
			show.Figure("pass_all_k", "That system's "+all, top.All, top.Items, table.Percent),
		},
		Charts: []*chart.Chart{forest(at+": solved at least once", some), forest(all+": solved every time", every)},
		Tables: []report.Table{{Name: "systems", Rows: show.Table(
			[]table.Column{column.Texts(responses.SystemColumn, rows, func(s SystemTries) string { return s.System })},
			"pass_at_k", table.Percent, rows, some,
			column.Numbers("pass_all_k", rows, func(s SystemTries) float64 { return s.All.Estimate }).As(table.Percent),
			column.Numbers("pass_all_k_low", rows, func(s SystemTries) float64 { return s.All.Low }).As(table.Percent),
			column.Numbers("pass_all_k_high", rows, func(s SystemTries) float64 { return s.All.High }).As(table.Percent),
			column.Integers("items", rows, func(s SystemTries) int { return s.Items }),
		)}},
		Warnings: t.m.Caveats(),
		Method:   "With c passes in n runs, pass@k is the mean over items of 1 - C(n-c,k)/C(n,k), and pass^k that of C(c,k)/C(n,k). Intervals are the leaderboard's.",
		Data:     t.m.Label(),
	}
	if t.short > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("Left out for having fewer than %d runs: %s of system and item.", t.K, words.Count(t.short, "pair")))
	}
	return r
}
