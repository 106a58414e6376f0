package suspects

import (
	"fmt"
	"slices"

	"github.com/assay-kernel/assay/stdlib/chart"
	"github.com/assay-kernel/assay/stdlib/internal/column"
	"github.com/assay-kernel/assay/stdlib/internal/show"
	"github.com/assay-kernel/assay/stdlib/report"
	"github.com/assay-kernel/assay/stdlib/stats"
	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/words"
)

// With fewer systems than this, many broken items go unflagged.
const ampleSystems = 50

// Report says what the queue holds, and how much of it chance would explain.
func (r *Result) Report() *report.Report {
	out := &report.Report{
		Analysis: "suspects", Finding: r.finding() + show.Apart(r.fit.Matrix.Whole),
		Figures: []report.Figure{
			{Name: "flagged", Label: "Items flagged", Estimate: float64(r.Flagged), N: r.Screened, Style: table.Count},
			{Name: "expected_by_chance", Label: "Flags expected by chance if no item were broken", Estimate: r.ExpectedByChance, Style: table.Count},
			{Name: "p_value", Label: "p-value for the number of flags", Estimate: r.PValue, Style: table.PValue},
			{Name: "worst_misfit", Label: "Misfit of the worst item", Estimate: r.WorstMisfit},
			{Name: "worst_p_value", Label: "p-value for the worst item's misfit", Estimate: r.WorstPValue, Style: table.PValue},
			{Name: "excess", Label: "Flags in excess of chance, as a share of all items", Estimate: r.Excess, Style: table.Percent},
			report.Count("never_solved", "Never solved", len(r.NeverSolved)),
			report.Count("rarely_solved", "Rarely solved", len(r.RarelySolved)),
		},
		Tables:   []report.Table{{Name: "items", Title: "Flagged items to review, worst first", Rows: r.Table()}},
		Warnings: r.warnings(), Method: r.method() + r.adjustments, Data: r.fit.Matrix.Source.Label(), Simulated: r.fit.Matrix.Source.Simulated(),
	}
	if len(r.Queue) > 0 {
		out.Charts = []*chart.Chart{r.Plot()}
	}
	if r.showAll {
		out.Tables[0].Shown = len(r.Queue)
	}
	if unsolved := r.unsolvedTable(); unsolved.Len() > 0 {
		out.Tables = append(out.Tables, report.Table{Name: "unsolved", Title: "Items never or rarely solved, which may be very hard or broken", Rows: unsolved, Shown: 5})
	}
	return out
}

func (r *Result) finding() string {
	finding := fmt.Sprintf("%s of %s %s flagged for poor discrimination (the pass rate does not rise with ability as it should)",
		words.Int(r.Flagged), words.Count(r.Screened, "item"), words.Agree(r.Flagged, "is", "are"))
	expected := fmt.Sprintf("about %.0f", r.ExpectedByChance)
	if r.ExpectedByChance < 1 {
		expected = "less than 1"
	}
	switch {
	case r.Flagged == 0:
		finding = fmt.Sprintf("None of the %s on which systems differ is flagged for poor discrimination (the pass rate does not rise with ability as it should).", words.Count(r.Screened, "item"))
	case r.FromNearCopies:
		finding += fmt.Sprintf(". A sound benchmark with unrelated systems would have %s flagged. But %s, which can raise that number. "+
			"Without %s, neither the number of flags nor the worst item is significant, so the flags cannot tell whether any items are broken.", expected, r.copies(), words.Agree(r.nearCopies, "it", "them"))
	case r.MoreThanChance:
		finding += fmt.Sprintf(". That is more than chance explains: a sound benchmark like this would have %s flagged.", expected)
	case r.WorseThanChance(stats.Alpha):
		finding += fmt.Sprintf(", and %s fits worse than chance explains. The number of flags alone is not significant: "+
			"a sound benchmark like this would have %s flagged.", words.Agree(r.Flagged, "that one", "the worst of them"), expected)
	case r.WithinMargin:
		finding += fmt.Sprintf(". A simulated sound benchmark like this has %s flagged. The excess is not significantly beyond the margin for the method's own bias, "+
			"which is %.0f%% with so many items for each system. So these results cannot tell whether a small share of the items is broken.", expected, 100*r.margin)
	case r.WorstPValue <= stats.Alpha:
		finding += fmt.Sprintf(". Chance could explain that number, since a sound benchmark like this would have %s flagged, "+
			"but chance seldom produces an item that fits as badly as the worst one.", expected)
	default:
		finding += fmt.Sprintf(". Chance could explain that: a sound benchmark like this would have %s flagged.", expected)
	}
	if r.nearCopies > 0 && !r.FromNearCopies {
		finding += fmt.Sprintf(" But %s, which can cause that, and too few other systems remain to tell.", r.copies())
	}
	if r.ManyReversed && !r.MoreThanChance {
		finding += " But the flags understate the problem: on far more items than chance explains, weaker systems do better than stronger ones. " +
			"Many items are probably reversed or random, and there are too few systems to say which."
	}
	finding += r.gaps()
	if n := len(r.NeverSolved); n > 0 {
		finding += fmt.Sprintf(" Another %s never solved, and may be very hard or broken.", words.Int(n)+words.Agree(n, " is", " are"))
	}
	if len(r.Queue) < r.Flagged {
		finding += fmt.Sprintf(" The list is limited to the worst %s.", words.Int(len(r.Queue)))
	}
	return finding
}

func (r *Result) copies() string {
	return words.Count(r.nearCopies, "system") + words.Agree(r.nearCopies, " is a near-copy of another", " are near-copies of others")
}

// gaps says what the missing results leave open.
func (r *Result) gaps() (text string) {
	m := r.fit.Matrix
	if thin := len(slices.DeleteFunc(m.Runners(), func(systems float64) bool { return systems >= float64(need.Systems) })); thin > 0 {
		text = fmt.Sprintf(" These results cannot tell whether %s run by fewer than %d systems %s sound.", words.Count(thin, "item"), need.Systems, words.Agree(thin, "is", "are"))
	}
	return text
}

// Table returns the queue, worst first.
func (r *Result) Table() *table.Table {
	return table.Of(
		table.Texts("item", r.ItemIDs()),
		column.Texts("reason", r.Queue, func(s Suspect) string { return s.Reason }),
		column.Numbers("weaker_half", r.Queue, func(s Suspect) float64 { return s.Weaker }).As(table.Percent),
		column.Numbers("stronger_half", r.Queue, func(s Suspect) float64 { return s.Stronger }).As(table.Percent),
		column.Numbers("misfit", r.Queue, func(s Suspect) float64 { return s.Misfit }),
	)
}

func (r *Result) unsolvedTable() *table.Table {
	return table.Of(
		table.Texts("item", slices.Concat(r.NeverSolved, r.RarelySolved)),
		table.Texts("reason", slices.Concat(
			slices.Repeat([]string{"never solved"}, len(r.NeverSolved)),
			slices.Repeat([]string{"rarely solved"}, len(r.RarelySolved)),
		)),
	)
}

func (r *Result) warnings() []string {
	warnings := append(r.fit.Caveats(),
		"A flag says where to look, not that an item is broken. An item without a flag may be broken too: one with weak tests merely looks easy.")
	if systems := len(r.fit.Abilities); systems < ampleSystems {
		warnings = append(warnings, fmt.Sprintf("With %d systems, many broken items go unflagged. Aim for %d or more.", systems, ampleSystems))
	}
	return warnings
}

func (r *Result) method() string {
	return fmt.Sprintf("A hierarchical two-parameter logistic (2PL) item response model is fitted. An item is flagged if its discrimination is under a third of the median, "+
		"or if giving its curve a ceiling or "+
		"floor raises twice its log posterior by more than %.1f. The number expected by chance comes from applying the same rule to %d simulated and refitted benchmarks "+
		"with the same systems and pass rates, and log-normal discriminations. An item's misfit is twice the log-likelihood that its own curve gains over an "+
		"item of median discrimination. The largest misfit is compared with the largest in each of %d such simulations, at the %.0f%% significance level. "+
		"An item counts as rarely solved if it has a pass rate of at most %.1f%%.", boundGain, r.Simulations, r.worstSimulations, 100*worstShare*stats.Alpha, 100*rareRate)
}

// Plot draws the pass rate by ability for the six worst items of the queue.
func (r *Result) Plot() *chart.Chart {
	const panels = 6
	plot := &chart.Chart{
		Title: "The most suspect items",
		Caption: "Pass rates in equal groups of systems, weakest first, with 95% confidence intervals. The line is what a typical item " +
			"with the same overall pass rate would show.",
		Simulated: r.fit.Matrix.Source.Simulated(),
	}
	order := weakestFirst(r.fit)
	for _, suspect := range r.Queue[:min(panels, len(r.Queue))] {
		plot.Panels = append(plot.Panels, r.panel(suspect, order))
	}
	if len(plot.Panels) == 0 {
		plot.Caption = "The queue is empty."
	}
	return plot
}

func (r *Result) panel(suspect Suspect, order []int) *chart.Chart {
	const points = 40
	typical := chart.Series{Mark: chart.Line, Colour: chart.Muted}
	low, high := r.fit.Abilities[order[0]].Mean, r.fit.Abilities[order[len(order)-1]].Mean
	for k := range points + 1 {
		ability := low + (high-low)*float64(k)/points
		typical.X, typical.Y = append(typical.X, ability), append(typical.Y, suspect.typical.At(ability))
	}
	observed := chart.Series{Mark: chart.YRanges, Colour: chart.Highlight}
	for _, group := range passRates(r.fit, order, suspect.column, max(3, min(6, len(order)/10))) {
		if group.attempts > 0 {
			interval := stats.ClopperPearson(group.rate()*group.attempts, group.attempts)
			observed.X, observed.Y = append(observed.X, group.ability), append(observed.Y, group.rate())
			observed.Low, observed.High = append(observed.Low, interval.Low), append(observed.High, interval.High)
		}
	}
	return &chart.Chart{
		Title:  suspect.Item,
		X:      chart.Axis{Label: "Ability"},
		Y:      chart.Axis{Label: "Pass rate", Max: 1, Percent: true},
		Series: []chart.Series{typical, observed},
	}
}
