package dimensions

import (
	"fmt"
	"slices"

	"github.com/assay-kernel/assay/stdlib/chart"
	"github.com/assay-kernel/assay/stdlib/internal/column"
	"github.com/assay-kernel/assay/stdlib/internal/show"
	"github.com/assay-kernel/assay/stdlib/report"
	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/words"
)

// With fewer systems or items than these, a second trait is easily missed.
const (
	ampleSystems = 50
	ampleItems   = 200
)

// Report says what the test and the count show.
func (r *Result) Report() *report.Report {
	figures := []report.Figure{
		{Name: "dimensions", Label: "Abilities (dimensions) that improve prediction", Estimate: float64(r.Dimensions), N: r.bridge, Style: table.Count},
		{Name: "p_value", Label: "p-value of the test that one ability is enough", Estimate: r.PValue, Style: table.PValue},
		{Name: "ratio", Label: "Strongest residual pattern, as a multiple of chance", Estimate: r.Ratio},
		{Name: "leading_share", Label: "Its share of the residual variance, with near-copies included", Estimate: r.LeadingShare, Style: table.Percent},
		report.Count("near_copies", "Systems left out as near-copies of another", len(r.NearCopies)),
	}
	tables := []report.Table{{Name: "traits", Title: "Prediction of held-out results", Rows: r.stepTable()}}
	if len(r.NearCopies) > 0 {
		figures = append(figures, report.Figure{Name: "ratio_with_copies", Label: "Strongest residual pattern, with near-copies included", Estimate: r.RatioWithCopies})
		tables = append(tables, report.Table{Name: "near_copies", Title: "Systems left out as near-copies of another", Rows: r.nearCopyTable(), Shown: 5})
	}
	return &report.Report{
		Analysis: "dimensions", Finding: r.finding() + r.gaps(), Figures: figures, Charts: []*chart.Chart{r.Plot()}, Tables: tables,
		Warnings: r.warnings(), Method: r.method() + r.shortcuts(), Data: r.fit.Matrix.Source.Label(), Simulated: r.fit.Matrix.Source.Simulated(),
	}
}

func (r *Result) finding() string {
	switch {
	case r.Dimensions > 1:
		count := fmt.Sprint(r.Dimensions)
		if r.Dimensions == maxTraits {
			count = "at least " + count
		}
		finding := fmt.Sprintf("One score leaves something out: %s abilities predict the results better than fewer do", count)
		if !r.Rejected {
			return finding + ". The significance test does not confirm this, so the evidence is weak."
		}
		return finding + ", so systems with equal scores can be good at different items."
	case r.Rejected:
		return fmt.Sprintf("One ability does not explain everything: the strongest pattern in the residuals (what one ability leaves unexplained) is %.2f times the size expected by chance. "+
			"But adding a second ability does not predict these results any better.", r.Ratio)
	case r.WithinMargin:
		return fmt.Sprintf("These results show no clear sign of more than one ability, but cannot rule out a weak second one. The strongest pattern in the residuals (what one ability leaves unexplained) "+
			"is %.2f times its size in simulated data. That is not significantly beyond the margin for the method's own bias, which is %.2f times with so many items for each system.", r.Ratio, 1+r.margin)
	}
	return "These results show no sign of more than one ability: what a single score leaves unexplained looks like chance."
}

func (r *Result) gaps() (text string) {
	if r.Undecided {
		text = r.distinct.AcrossSets("whether the two sets measure the same ability")
	} else if r.bridge < r.Systems {
		text = fmt.Sprintf(" The items fall into two sets, and what is found across them rests on the %s that ran both.", words.Count(r.bridge, "system"))
	}
	return text + show.Apart(r.distinct.Whole)
}

func (r *Result) stepTable() *table.Table {
	return table.Of(
		column.Integers("traits", r.Steps, func(s Step) int { return s.Traits }),
		column.Numbers("log_loss", r.Steps, func(s Step) float64 { return s.LogLoss }),
		column.Numbers("gain", r.Steps, func(s Step) float64 { return s.Gain }),
		column.Numbers("std_error", r.Steps, func(s Step) float64 { return s.StdError }),
		column.Numbers("statistic", r.Steps, func(s Step) float64 { return s.Gain / s.StdError }),
	)
}

func (r *Result) nearCopyTable() *table.Table {
	return table.Of(
		column.Texts("system", r.NearCopies, func(c NearCopy) string { return c.System }),
		column.Texts("copy_of", r.NearCopies, func(c NearCopy) string { return c.Of }),
		column.Numbers("correlation", r.NearCopies, func(c NearCopy) float64 { return c.Correlation }),
		column.Integers("items", r.NearCopies, func(c NearCopy) int { return c.Items }),
	)
}

func (r *Result) warnings() []string {
	warnings := r.fit.Caveats()
	if r.Dimensions == 1 && (r.Systems < ampleSystems || r.Items < ampleItems) {
		warnings = append(warnings, fmt.Sprintf(
			"With %s and %s, a second ability that is highly correlated with the first is easily missed. Aim for %d systems and %d items.",
			words.Count(r.Systems, "system"), words.Count(r.Items, "item"), ampleSystems, ampleItems))
	}
	if r.Rejected && r.Dimensions == 1 {
		warnings = append(warnings, "Such a pattern does not have to come from a second ability. A family of related systems, or a group of related or broken items, can also produce it.")
	}
	return warnings
}

func (r *Result) method() string {
	return fmt.Sprintf("The test of unidimensionality fits a hierarchical two-parameter logistic (2PL) model, and takes the share of the residual variance in the first principal component. "+
		"This is compared with %d data sets simulated "+
		"from that model and refitted (stopping early as in Besag and Clifford 1991). Abilities (traits) are added as long as the log loss in "+
		"%d-fold cross-validation over individual results falls by %d standard errors. Two systems are near-copies if their residuals correlate above %.1f, "+
		"beyond what chance or shared traits explain, and the weaker one is left out beforehand. The analysis uses %s and %s.",
		r.Simulations, folds, gainInErrors, nearCopyCorrelation, words.Count(r.Systems, "system"), words.Count(r.Items, "item"))
}

// Plot draws the strongest leftover pattern against those of one-trait data.
func (r *Result) Plot() *chart.Chart {
	low, high := min(slices.Min(r.nullRatios), r.Ratio), max(slices.Max(r.nullRatios), r.Ratio)
	if r.WithinMargin {
		high = max(high, 1+r.margin)
	}
	simulated := chart.Series{Name: "Simulated with one ability", Mark: chart.Bars, Colour: chart.Muted}
	// About ten bars, unless the line is so far off that they would be slivers.
	width := max((slices.Max(r.nullRatios)-slices.Min(r.nullRatios))/10, (high-low)/60, 1e-3)
	bins := int((high-low)/width + 0.5)
	simulated.X, simulated.Y = make([]float64, bins+1), make([]float64, bins+1)
	for k := range simulated.X {
		simulated.X[k] = low + float64(k)*width
	}
	for _, ratio := range r.nullRatios {
		simulated.Y[int((ratio-low)/width+0.5)] += 1 / float64(len(r.nullRatios))
	}
	plot := &chart.Chart{
		Title:     "Is there more than one ability?",
		Caption:   "If one ability explained the results, the line would fall among the bars.",
		Simulated: r.fit.Matrix.Source.Simulated(),
		X:         chart.Axis{Label: "Strongest residual pattern (1 is expected by chance)", Min: low - 2*width, Max: high + 2*width},
		Y:         chart.Axis{Label: "Share of simulations", Percent: true},
		Series:    []chart.Series{simulated},
		Rules:     []chart.Rule{{Name: "These results", At: r.Ratio, Vertical: true, Colour: chart.Highlight}},
	}
	if r.WithinMargin {
		plot.Caption = "If one ability explained the results, the line for these results would fall among the bars, or no further than about the margin for bias."
		plot.Rules = append(plot.Rules, chart.Rule{Name: "Margin for bias", At: 1 + r.margin, Vertical: true, Colour: chart.Muted})
	}
	return plot
}
