package defects

import (
	"fmt"
	"slices"

	"github.com/assay-kernel/assay/stdlib/chart"
	"github.com/assay-kernel/assay/stdlib/internal/column"
	"github.com/assay-kernel/assay/stdlib/internal/need"
	"github.com/assay-kernel/assay/stdlib/internal/show"
	"github.com/assay-kernel/assay/stdlib/report"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/stats"
	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/words"
)

// Report presents the result.
func (s *Sensitivity) Report() *report.Report {
	rows := s.Systems
	top := rows[slices.IndexFunc(rows, func(x Shift) bool { return x.RankWithout == 1 })]
	score := func(name string, of func(Shift) float64) table.Column {
		return column.Numbers(name, rows, of).As(table.Percent)
	}
	r := &report.Report{
		Analysis: "sensitivity",
		Finding:  s.finding(),
		Figures: []report.Figure{
			report.Count("dropped", "Items dropped", s.Dropped),
			show.Figure("best_score", "Best score without them", top.Without, s.m.NumItems()-s.Dropped, table.Percent),
			{Name: "moved", Label: "Places that a system moves, on average", Estimate: s.Moved, N: len(rows)},
			{Name: "moved_by_chance", Label: "The same for as many random items", Estimate: s.ByChance},
			{Name: "p_value", Label: "p-value", Estimate: s.PValue, Style: table.PValue},
		},
		Charts: []*chart.Chart{s.chart()},
		Tables: []report.Table{{Name: "systems", Rows: show.Table(
			[]table.Column{column.Texts(responses.SystemColumn, rows, func(x Shift) string { return x.System }), score("score", func(x Shift) float64 { return x.Score })},
			"score_without", table.Percent, rows, func(x Shift) stats.Value { return x.Without },
			score("worst", func(x Shift) float64 { return x.Worst }), score("best", func(x Shift) float64 { return x.Best }),
			column.Integers("rank", rows, func(x Shift) int { return x.Rank }),
			column.Integers("rank_without", rows, func(x Shift) int { return x.RankWithout }),
			column.Integers("rank_best", rows, func(x Shift) int { return x.RankBest }),
			column.Integers("rank_worst", rows, func(x Shift) int { return x.RankWorst }),
		)}},
		Warnings: s.m.Caveats(),
		Method: fmt.Sprintf("Worst and best count every flawed item as failed, and as solved; they are bounds, not intervals. A best rank sets a system's best case against the others' worst. "+
			"The p-value compares the places moved with %d random sets of as many items, and assumes that the flawed ones were not picked from these results.", randomDrops),
		Data: s.m.Label(),
	}
	if lost := s.m.NumSystems() - len(rows); lost > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("Left out for having no score on the other items: %s.", words.Count(lost, "system")))
	}
	return r
}

func (s *Sensitivity) finding() string {
	if s.Dropped == 0 {
		return "No item was named as flawed, so nothing changes."
	}
	with, without := s.First()
	first := "first place stays with " + words.List(with, 2)
	switch {
	case slices.Equal(with, without):
	case len(need.Absent(without, with)) == 0:
		first = "the tie for first place breaks in favour of " + words.List(without, 2)
	default:
		first = fmt.Sprintf("first place goes from %s to %s", words.List(with, 2), words.List(without, 2))
	}
	return fmt.Sprintf("Without the %s named as flawed, %s. Systems move %.1f places on average, against %.1f without as many random items (%s).",
		words.Count(s.Dropped, "item"), first, s.Moved, s.ByChance, table.PEquals(s.PValue))
}

func (s *Sensitivity) chart() *chart.Chart {
	shown := s.Systems[:min(20, len(s.Systems))]
	c := show.Forest{
		Title:   fmt.Sprintf("The top %d, with and without the flawed items", len(shown)),
		Caption: "Lines run from failing all of those items to solving them all; they are not confidence intervals.",
		Axis:    "Score", Style: table.Percent, Plain: "Without the flawed items", Simulated: s.m.Simulated(),
		Rows: table.Each(shown, func(x Shift) show.Row {
			return show.Row{Name: x.System, Value: stats.Value{Estimate: x.Without.Estimate, Interval: stats.Interval{Low: x.Worst, High: x.Best}}}
		}),
	}.Chart()
	c.Series = append(c.Series, chart.Series{Name: "With them", Colour: chart.Highlight, X: table.Each(shown, func(x Shift) float64 { return x.Score }), Y: c.Series[0].Y})
	return c
}
