package compare

import (
	"fmt"
	"math"
	"slices"

	"github.com/assay-kernel/assay/stdlib/internal/column"
	"github.com/assay-kernel/assay/stdlib/internal/show"
	"github.com/assay-kernel/assay/stdlib/report"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/stats"
	"github.com/assay-kernel/assay/stdlib/table"
)

// pValues lists the tests of all pairs, in the order of [pairAt].
func (b *Leaderboard) pValues() []float64 {
	return table.Each(slices.Concat(b.tests...), func(t test) float64 { return t.held })
}

func pairAt(above, below int) int { return below*(below-1)/2 + above }

// Simultaneous returns the leaderboard with rank intervals that hold for all
// systems at once, by Holm's correction over all pairs.
func (b *Leaderboard) Simultaneous() *Leaderboard {
	joint := *b
	joint.Entries, joint.simultaneous = slices.Clone(b.Entries), true
	entries, adjusted := joint.Entries, stats.Holm(b.pValues())
	for place := range entries {
		entries[place].RankLow, entries[place].RankHigh = 1, len(entries)
	}
	for below, tests := range b.tests {
		for above, t := range tests {
			better, worse := above, below
			if !t.ahead() {
				better, worse = below, above
			}
			if adjusted[pairAt(above, below)] < stats.Alpha {
				entries[better].RankHigh--
				entries[worse].RankLow++
			}
		}
	}
	for place := range entries {
		entries[place].takeInRank()
	}
	return &joint
}

// AllPairs returns a row for every pair, the higher placed system first, with
// its p-value as it stands and after Holm's and Benjamini and Hochberg's
// corrections for all pairs. The last two columns have Holm's correction for only
// the first or the second system's comparisons, on which its range of ranks rests.
func (b *Leaderboard) AllPairs() *table.Table {
	var first, second []string
	var difference, raw, ofFirst, ofSecond []float64
	own := table.Each(table.Sequence(len(b.Entries)), b.ownPValues)
	for below, tests := range b.tests {
		for above, t := range tests {
			first, second, difference = append(first, b.Entries[above].System), append(second, b.Entries[below].System), append(difference, t.difference)
			raw, ofFirst, ofSecond = append(raw, t.p), append(ofFirst, own[above][below]), append(ofSecond, own[below][above])
		}
	}
	p := b.pValues()
	return table.Of(
		table.Texts("first", first), table.Texts("second", second), table.Numbers("difference", difference).As(table.Points),
		table.Numbers("p_value", raw).As(table.PValue),
		table.Numbers("p_holm", stats.Holm(p)).As(table.PValue),
		table.Numbers("p_bh", stats.BenjaminiHochberg(p)).As(table.PValue),
		table.Numbers("p_holm_first", ofFirst).As(table.PValue), table.Numbers("p_holm_second", ofSecond).As(table.PValue),
	)
}

// Groups cuts a leaderboard into stretches within which no two systems can be
// told apart, and tests whether the systems differ at all.
type Groups struct {
	Of        []int   // each entry's group, from 1
	Q, PValue float64 // Cochran's, or its counterpart for gaps and unequal runs

	items     int
	pIfFailed float64
	board     *Leaderboard
}

// Groups goes down the board, and starts a group at each rank where a system
// differs from one in the group before.
func (b *Leaderboard) Groups() (*Groups, error) {
	if err := b.needTwo(); err != nil {
		return nil, err
	}
	g := &Groups{Of: slices.Repeat([]int{1}, len(b.Entries)), board: b, pIfFailed: math.NaN()}
	adjusted, start := stats.Holm(b.pValues()), 0
	for place := 1; place < len(b.Entries); place++ {
		g.Of[place] = g.Of[place-1]
		if first := b.Entries[place].Rank - 1; first > start && slices.Min(adjusted[pairAt(start, place):pairAt(first, place)]) < stats.Alpha {
			for start = first; first <= place; first++ { // tied systems stay together
				g.Of[first]++
			}
		}
	}
	g.Q, g.PValue, g.items = b.allEqual()
	if b.ifFailed != nil {
		_, g.pIfFailed, _ = b.ifFailed.allEqual()
	}
	return g, nil
}

// DependsOnGaps reports whether the test that all systems are equal would end the
// other way if the missing results counted as failures.
func (g *Groups) DependsOnGaps() bool {
	return !math.IsNaN(g.pIfFailed) && (g.PValue < stats.Alpha) != (g.pIfFailed < stats.Alpha)
}

func allEqualVerdict(p float64) string {
	if p < stats.Alpha {
		return "are not all equal (" + table.PEquals(p) + ")"
	}
	return "do not differ significantly (" + table.PEquals(p) + ")"
}

// Report presents the groups.
func (g *Groups) Report() *report.Report {
	entries, count := g.board.Entries, g.Of[len(g.Of)-1]
	finding := fmt.Sprintf("No two of the %d systems can be told apart, after correcting for multiple comparisons.", len(entries))
	if count > 1 {
		finding = fmt.Sprintf("The %d systems fall into %d groups. Within a group, no two systems differ significantly. The top group holds %d.", len(entries), count, slices.Index(g.Of, 2))
	}
	if !math.IsNaN(g.PValue) {
		finding += " Taken together, the systems " + allEqualVerdict(g.PValue) + "."
	}
	if g.DependsOnGaps() {
		finding += show.IfFailed("they " + allEqualVerdict(g.pIfFailed))
	}
	finding += show.Apart(g.board.m)
	forest := show.Forest{Title: "Scores, by group", Caption: "The marker changes where a new group starts. Lines are 95% confidence intervals.", Axis: g.board.scoreLabel(), Style: table.Percent, Simulated: g.board.m.Simulated()}
	for place, e := range entries {
		forest.Rows = append(forest.Rows, show.Row{Name: e.System, Value: e.Adjusted, Marked: g.Of[place]%2 == 1})
	}
	names := column.Texts(responses.SystemColumn, entries, func(e Entry) string { return e.System })
	return &report.Report{
		Analysis: "groups",
		Finding:  finding,
		Figures: []report.Figure{
			report.Count("groups", "Groups", count),
			{Name: "cochran_q", Label: "Cochran's Q", Estimate: g.Q, N: g.items},
			{Name: "p_value", Label: "p-value of the test that all systems are equal", Estimate: g.PValue, Style: table.PValue},
		},
		Charts:   g.board.withField(forest.Chart(), forest.Series()),
		Tables:   []report.Table{{Name: "systems", Rows: show.Table([]table.Column{names}, "score", table.Percent, entries, Entry.value, append([]table.Column{table.Integers("group", g.Of)}, g.board.coverageColumns(entries)...)...)}},
		Warnings: g.warnings(),
		Method:   "Each pair is compared by the " + testName(g.board.graded) + ", with Holm's correction over all pairs. Cochran's Q tests whether all are equal." + g.board.doubtMethod(),
		Data:     g.board.m.Label(), Simulated: g.board.m.Simulated(),
	}
}

func (g *Groups) warnings() []string {
	warnings := append(g.board.warnings(), "Two systems in neighbouring groups may not differ significantly, and being in the same group does not prove that two systems are equal.")
	if g.board.unbalanced() {
		warnings = append(warnings, "The systems ran different items or were run different numbers of times, so Cochran's Q is in a form that uses each system's own variance.")
	}
	return warnings
}

func (b *Leaderboard) needTwo() error {
	switch {
	case len(b.Entries) > 1:
		return nil
	case len(b.Apart) > 0:
		return fmt.Errorf("%w: only 1 system can be ranked, since the others ran too few of its items; Compare tests two systems on the items that they share", responses.ErrTooFew)
	}
	return fmt.Errorf("%w: only 1 system has a score; at least 2 are needed for a comparison", responses.ErrTooFew)
}

func (e Entry) value() stats.Value { return stats.Value{Estimate: e.Score, Interval: e.Interval} }
