package irt

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/assay-kernel/assay/stdlib/chart"
	"github.com/assay-kernel/assay/stdlib/internal/column"
	"github.com/assay-kernel/assay/stdlib/internal/latent"
	"github.com/assay-kernel/assay/stdlib/report"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/stats"
	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/words"
)

// Placement is the abilities of systems on the scale of a calibration.
type Placement struct {
	Systems []Placed // ablest first
	// Unplaced names the systems with no score on a calibrated item, and Unknown
	// the items that the calibration has never seen.
	Unplaced, Unknown []string

	calibration *storedCalibration
	matrix      *latent.Matrix
}

// Placed is one system of a placement.
type Placed struct {
	Name    string
	Ability Estimate // the posterior mean and SD
	Items   int      // how many calibrated items it attempted
	// Predicted is its score on the calibration's whole benchmark: what it got
	// on the items that it attempted, and what the model expects on the others.
	Predicted Estimate
}

// Place scores systems from any of the calibrated items, whose curves stay fixed.
func (c *Calibration) Place(m *responses.Responses) (*Placement, error) {
	p := &Placement{calibration: &c.stored, matrix: latent.ReadAll(m)}
	if p.matrix.Correlation = 1; p.weighsRuns() {
		p.matrix.Correlation = *c.stored.RunCorrelation
	}
	bank := p.match()
	for s, name := range m.SystemIDs() {
		if placed := p.place(bank, s); placed.Items > 0 {
			placed.Name = name
			p.Systems = append(p.Systems, placed)
		} else {
			p.Unplaced = append(p.Unplaced, name)
		}
	}
	if len(p.Systems) == 0 {
		return nil, fmt.Errorf("%w: no system has a score on a calibrated item, such as %q; use the calibration of this benchmark",
			responses.ErrTooFew, c.stored.Items[0].Item)
	}
	slices.SortStableFunc(p.Systems, func(a, b Placed) int { return cmp.Compare(b.Ability.Value, a.Ability.Value) })
	return p, nil
}

// weighsRuns reports whether the calibration can say what these scores are worth.
func (p *Placement) weighsRuns() bool {
	return p.calibration.RunCorrelation != nil && p.calibration.PartialCredit == p.matrix.PartialCredit
}

// banked is an item of the calibration, and its column in the new responses or -1.
type banked struct {
	curve  latent.Curve
	fitted bool // else every calibrated system had the same result
	column int
}

func (p *Placement) match() (bank []banked) {
	ids, columns := p.matrix.ItemIDs(), map[string]int{}
	for i, id := range ids {
		columns[id] = i + 1
	}
	add := func(id string, curve latent.Curve, fitted bool) {
		bank = append(bank, banked{curve, fitted, columns[id] - 1})
		delete(columns, id)
	}
	for _, item := range p.calibration.Items {
		add(item.Item, item.curve(), true)
	}
	for _, id := range p.calibration.NeverSolved {
		add(id, latent.Curve{Intercept: math.Inf(-1)}, false)
	}
	for _, id := range p.calibration.AlwaysSolved {
		add(id, latent.Curve{Intercept: math.Inf(1)}, false)
	}
	p.Unknown = slices.DeleteFunc(ids, func(id string) bool { return columns[id] == 0 })
	return bank
}

func (p *Placement) place(bank []banked, s int) (placed Placed) {
	scores, trials := p.matrix.Row(s)
	weights, earned := p.matrix.Weights(), 0.0
	var attempted, rest []banked
	for _, item := range bank {
		if item.column < 0 || trials[item.column] == 0 {
			rest = append(rest, item)
			continue
		}
		earned += float64(scores[item.column])
		if item.fitted {
			attempted = append(attempted, item)
		}
	}
	unit := p.calibration.AbilitySD
	nodes, masses := posterior(unit, func(ability float64) float64 {
		total := -ability * ability / (2 * unit * unit)
		for _, item := range attempted {
			total += weights[trials[item.column]] * item.curve.LogLikelihood(ability, float64(scores[item.column]))
		}
		return total
	})
	placed.Items, placed.Ability = len(attempted), wald(stat.PopMeanStdDev(nodes, masses))

	expected, noise := make([]float64, len(nodes)), 0.0
	for k, ability := range nodes {
		for _, item := range rest {
			chance := item.curve.At(ability)
			expected[k] += chance
			noise += masses[k] * chance * (1 - chance)
		}
	}
	mean, variance := stat.PopMeanVariance(expected, masses)
	total := float64(len(bank))
	placed.Predicted = wald((earned+mean)/total, math.Sqrt(max(0, variance)+noise)/total)
	placed.Predicted.Interval = placed.Predicted.Interval.Within(earned/total, (earned+float64(len(rest)))/total)
	return placed
}

// posterior returns nodes and their masses, narrowing the grid until the
// density fills half of it.
func posterior(unit float64, logDensity func(float64) float64) (nodes, masses []float64) {
	const size, reach, negligible = 81, 10, 20
	nodes, masses = floats.Span(make([]float64, size), -reach*unit, reach*unit), make([]float64, size)
	for range 8 {
		for k, ability := range nodes {
			masses[k] = logDensity(ability)
		}
		first, last, least := 0, size-1, floats.Max(masses)-negligible
		for first < last && masses[first+1] < least {
			first++
		}
		for last > first && masses[last-1] < least {
			last--
		}
		if last-first >= size/2 {
			break
		}
		floats.Span(nodes, nodes[first], nodes[last])
	}
	total := floats.LogSumExp(masses)
	for k := range masses {
		masses[k] = math.Exp(masses[k] - total)
	}
	return nodes, masses
}

// Report says where the systems lie.
func (p *Placement) Report() *report.Report {
	best := p.Systems[0]
	finding := fmt.Sprintf("%s has an ability of %.2f, from %s, which predicts a score of %s on the whole benchmark.",
		best.Name, best.Ability.Value, words.Count(best.Items, "item"), table.Percent.Format(best.Predicted.Value))
	if len(p.Systems) > 1 {
		finding += fmt.Sprintf(" It is the ablest of the %d placed.", len(p.Systems))
	}
	return &report.Report{
		Analysis: "abilities", Finding: finding,
		Figures: []report.Figure{
			{Name: "best_ability", Label: "Highest ability", Estimate: best.Ability.Value, Interval: &best.Ability.Interval, N: best.Items},
			{Name: "best_predicted", Label: "Its predicted score", Estimate: best.Predicted.Value, Interval: &best.Predicted.Interval, Style: table.Percent},
		},
		Charts:   []*chart.Chart{p.plot()},
		Tables:   []report.Table{{Name: "systems", Title: "Systems, ablest first", Rows: p.table()}},
		Warnings: p.warnings(),
		Method: fmt.Sprintf("Posterior means and SDs, with the curves of the %s held as %s gave them (%s). Intervals are 95%%, and leave out error in those curves.",
			modelTitle(p.calibration.Model), words.Count(p.calibration.Systems, "system"), p.calibration.Data),
		Data: p.matrix.Source.Label(),
	}
}

func (p *Placement) table() *table.Table {
	numbers := func(name string, field func(Placed) float64) table.Column {
		return column.Numbers(name, p.Systems, field)
	}
	return table.Of(
		column.Texts("system", p.Systems, func(s Placed) string { return s.Name }),
		numbers("ability", func(s Placed) float64 { return s.Ability.Value }),
		numbers("std_error", func(s Placed) float64 { return s.Ability.StdError }),
		numbers("conf_low", func(s Placed) float64 { return s.Ability.Interval.Low }),
		numbers("conf_high", func(s Placed) float64 { return s.Ability.Interval.High }),
		column.Integers("items", p.Systems, func(s Placed) int { return s.Items }),
		numbers("predicted", func(s Placed) float64 { return s.Predicted.Value }).As(table.Percent),
		numbers("predicted_low", func(s Placed) float64 { return s.Predicted.Interval.Low }).As(table.Percent),
		numbers("predicted_high", func(s Placed) float64 { return s.Predicted.Interval.High }).As(table.Percent),
	)
}

func (p *Placement) warnings() []string {
	c, warnings := p.calibration, p.matrix.Source.Caveats()
	warn := func(format string, values ...any) { warnings = append(warnings, fmt.Sprintf(format, values...)) }
	var beyond []string
	for _, s := range p.Systems {
		// The prior pulls a system that is beyond the range back towards it, so little slack is allowed.
		if slack := s.Ability.StdError / 10; !(stats.Interval{Low: c.Lowest - slack, High: c.Highest + slack}).Contains(s.Ability.Value) {
			beyond = append(beyond, s.Name)
		}
	}
	if len(beyond) > 0 {
		warn("The calibration saw no system as strong or as weak as %s, so its curves are extrapolated there, and the intervals may miss. Fit them all together.", words.List(beyond, 3))
	}
	if !c.Converged {
		warn("The calibration comes from a fit that did not converge.")
	}
	if len(p.Unknown) > 0 {
		warn("The calibration does not know %s (%s): left out.", words.Count(len(p.Unknown), "item"), words.List(p.Unknown, 3))
	}
	if len(p.Unplaced) > 0 {
		warn("No ability is given for %s, with no score on a calibrated item.", words.List(p.Unplaced, 3))
	}
	if !p.weighsRuns() && p.matrix.Repeated() {
		warn("The calibration had no runs or partial credit like these, so each item counts as one pass or failure, and the intervals are on the wide side.")
	}
	return warnings
}

func (p *Placement) plot() *chart.Chart {
	const most = 25
	series, names := chart.Series{Mark: chart.XRanges}, []string{}
	for k, s := range p.Systems[:min(most, len(p.Systems))] {
		addRange(&series, s.Ability.Value, float64(k), s.Ability.Interval)
		names = append(names, s.Name)
	}
	return &chart.Chart{
		Title: "Abilities on the calibrated scale", Caption: fmt.Sprintf("The ablest %d, with 95%% intervals.", len(names)),
		Simulated: p.calibration.Simulated || p.matrix.Source.Simulated(),
		X:         chart.Axis{Label: "Ability"}, Y: chart.Axis{Names: names}, Series: []chart.Series{series},
		Rules: []chart.Rule{
			{Name: "Mean of the calibrated systems", Vertical: true, Colour: chart.Muted},
			{Name: "The ablest of them", At: p.calibration.Highest, Vertical: true, Colour: chart.Highlight},
		},
	}
}
