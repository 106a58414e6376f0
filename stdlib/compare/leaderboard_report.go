package compare

import (
	"fmt"
	"slices"

	"github.com/assay-kernel/assay/stdlib/chart"
	"github.com/assay-kernel/assay/stdlib/internal/column"
	"github.com/assay-kernel/assay/stdlib/report"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/words"
)

const systemsCharted = 30

// Report presents the leaderboard.
func (b *Leaderboard) Report() *report.Report {
	top := b.Entries[0]
	interval := "Clopper-Pearson intervals"
	if slices.ContainsFunc(b.profiles, func(p profile) bool { return p.means != nil }) {
		interval += " on each item's mean score, at an effective number of items"
	}
	holds := "each system taken singly"
	if b.simultaneous {
		holds = "all systems at once"
	}
	return &report.Report{
		Analysis: "leaderboard",
		Finding:  b.finding(),
		Figures: []report.Figure{
			{Name: "best_score", Label: "Best score", Estimate: top.Score, Interval: &top.Interval, N: top.Items, Style: table.Percent},
			report.Count("contenders", "Systems that could be first", b.Contenders()),
		},
		Charts:   b.withField(b.chart(), byContention(b.Entries, b.scoreRange)),
		Tables:   []report.Table{{Name: "systems", Rows: b.table(), Shown: b.shown()}},
		Warnings: b.warnings(),
		Method: fmt.Sprintf("95%% %s. A rank interval holds for %s: it counts the systems shown to be better or worse (%s; Holm's correction). "+
			"Both treat the items as independent draws.", interval, holds, testName(b.graded)),
		Data: b.m.Label(),
	}
}

// shown is enough rows for every system that could be first, up to those charted.
func (b *Leaderboard) shown() int {
	rows := report.DefaultShown
	for place, entry := range b.Entries[:min(len(b.Entries), systemsCharted)] {
		if entry.CouldBeFirst() {
			rows = max(rows, place+1)
		}
	}
	return rows
}

func (b *Leaderboard) finding() string {
	top := b.Entries[0]
	var tied []string
	for _, entry := range b.Entries {
		if entry.Rank == 1 {
			tied = append(tied, entry.System)
		}
	}
	score := table.Percent.Format(top.Score)
	lead := fmt.Sprintf("%s %s with %s", words.List(tied, 2), words.Agree(len(tied), "leads", "lead"), score)
	switch contenders := b.Contenders(); {
	case len(b.Entries) == 1:
		return fmt.Sprintf("%s scores %s. There is no other system to rank it against.", top.System, score)
	case contenders == 1:
		return lead + ", and every other system is shown to be behind."
	case contenders == len(b.Entries):
		return fmt.Sprintf("%s, but any of the %s could be the best.", lead, words.Count(contenders, "system"))
	default:
		return fmt.Sprintf("%s, but %s of the %s could be the best.", lead, words.Int(contenders), words.Count(len(b.Entries), "system"))
	}
}

func (b *Leaderboard) warnings() []string {
	warnings := b.m.Caveats()
	if slices.ContainsFunc(b.profiles, func(p profile) bool { return !slices.Equal(p.ran, b.profiles[0].ran) }) {
		warnings = append(warnings, "The systems were not all scored on the same items, so their scores are not strictly comparable. Each pair is tested on the items it shares.")
	}
	var unseen []string
	for _, entry := range b.Entries[min(len(b.Entries), systemsCharted):] {
		if entry.CouldBeFirst() {
			unseen = append(unseen, entry.System)
		}
	}
	if len(unseen) > 0 {
		warnings = append(warnings, fmt.Sprintf("Below the rows shown, %s could also be first.", words.List(unseen, 3)))
	}
	if n := b.m.NumSystems() - len(b.Entries); n > 0 {
		unranked := slices.DeleteFunc(b.m.SystemIDs(), func(name string) bool {
			return slices.ContainsFunc(b.Entries, func(e Entry) bool { return e.System == name })
		})
		warnings = append(warnings, fmt.Sprintf("%s %s no scored run, and so no rank.", words.List(unranked, 5), words.Agree(n, "has", "have")))
	}
	return warnings
}

func (b *Leaderboard) table() *table.Table {
	return table.Of(
		column.Texts(responses.SystemColumn, b.Entries, func(e Entry) string { return e.System }),
		column.Numbers("score", b.Entries, func(e Entry) float64 { return e.Score }).As(table.Percent),
		column.Numbers("conf_low", b.Entries, func(e Entry) float64 { return e.Interval.Low }).As(table.Percent),
		column.Numbers("conf_high", b.Entries, func(e Entry) float64 { return e.Interval.High }).As(table.Percent),
		column.Integers("rank", b.Entries, func(e Entry) int { return e.Rank }),
		column.Integers("rank_low", b.Entries, func(e Entry) int { return e.RankLow }),
		column.Integers("rank_high", b.Entries, func(e Entry) int { return e.RankHigh }),
		column.Integers("items", b.Entries, func(e Entry) int { return e.Items }),
	)
}

// withField follows a chart that names the top of a long board with one that
// shows all of it. The series have scores as X and places as Y.
func (b *Leaderboard) withField(top *chart.Chart, series []chart.Series) []*chart.Chart {
	if len(b.Entries) <= systemsCharted {
		return []*chart.Chart{top}
	}
	field := &chart.Chart{
		Title: "Scores of all " + words.Count(len(b.Entries), "system"), Caption: "Each point is a system, with its 95% interval, marked as above.", Simulated: b.m.Simulated(),
		X: chart.Axis{Label: "Place on the board"}, Y: chart.Axis{Label: "Score", Percent: true},
	}
	for _, s := range series {
		s.Mark, s.X, s.Y = chart.YRanges, table.Each(s.Y, func(place float64) float64 { return place + 1 }), s.X
		field.Series = append(field.Series, s)
	}
	return []*chart.Chart{top, field}
}

func (b *Leaderboard) scoreRange(place int) (x, low, high float64) {
	return b.Entries[place].Score, b.Entries[place].Interval.Low, b.Entries[place].Interval.High
}

func (b *Leaderboard) chart() *chart.Chart {
	shown := b.Entries[:min(len(b.Entries), systemsCharted)]
	title := "Scores"
	if len(shown) < len(b.Entries) {
		title = fmt.Sprintf("Scores of the top %d of %s", len(shown), words.Count(len(b.Entries), "system"))
	}
	return &chart.Chart{
		Title:     title,
		Caption:   "Lines are 95% intervals. Systems are compared item by item, so two can differ although their lines overlap.",
		Simulated: b.m.Simulated(),
		X:         chart.Axis{Label: "Score", Percent: true},
		Y:         chart.Axis{Names: table.Each(shown, func(e Entry) string { return e.System })},
		Series:    byContention(shown, b.scoreRange),
	}
}

// byContention draws a range for each entry, and marks those that could be first.
func byContention(entries []Entry, rangeOf func(place int) (x, low, high float64)) []chart.Series {
	series := []chart.Series{
		{Name: "Could be first", Mark: chart.XRanges, Colour: chart.Highlight},
		{Name: "Shown to be behind another", Mark: chart.XRanges, Colour: chart.Primary},
	}
	for place, entry := range entries {
		s := &series[1]
		if entry.CouldBeFirst() {
			s = &series[0]
		}
		x, low, high := rangeOf(place)
		s.X, s.Y, s.Low, s.High = append(s.X, x), append(s.Y, float64(place)), append(s.Low, low), append(s.High, high)
	}
	return slices.DeleteFunc(series, func(s chart.Series) bool { return len(s.X) == 0 })
}
