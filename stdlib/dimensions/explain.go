package dimensions

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/assay-kernel/assay/stdlib/chart"
	"github.com/assay-kernel/assay/stdlib/internal/column"
	"github.com/assay-kernel/assay/stdlib/internal/latent"
	"github.com/assay-kernel/assay/stdlib/irt"
	"github.com/assay-kernel/assay/stdlib/progress"
	"github.com/assay-kernel/assay/stdlib/report"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/stats"
	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/words"
)

// Explanation says by which of the items' metadata systems have strengths and
// weaknesses that one ability leaves out.
type Explanation struct {
	Columns   []Explainer // strongest first
	Strengths []Strength  // the largest of the flagged columns

	fit *latent.Fit
}

// Explainer is one column of the items' metadata.
type Explainer struct {
	Column string
	Groups int
	// Ratio is how much systems' residuals differ between its groups, over the
	// mean of that with the items shuffled.
	Ratio, PValue float64
	Flagged       bool // after Holm's adjustment
}

// Strength is how far one system does better on a group of items than the model
// expects, in standard errors; a weakness is negative.
type Strength struct {
	System, Column, Group string
	Z                     float64
}

const (
	shuffles      = 999
	mostStrengths = 100
)

// Explain tests each column of the items' metadata that sorts them into groups.
// Numbers and dates are cut at their quartiles.
func Explain(ctx context.Context, fit *irt.Result, seed uint64) (*Explanation, error) {
	const label = "Testing the items' metadata"
	f := fit.Latent()
	e, r := &Explanation{fit: f}, residualsOf(f)
	r.detrend(f.Abilities)
	columns := f.Matrix.Source.ItemTable().Take(f.Matrix.Items).Columns()[1:]
	defer progress.Report(ctx, label, len(columns), len(columns))
	var groupings []latent.Grouping
	for k, metadata := range columns {
		progress.Report(ctx, label, k, len(columns))
		groups := latent.GroupBy(metadata, 4)
		repeats := slices.ContainsFunc(groupings, func(g latent.Grouping) bool { return slices.Equal(g.Of, groups.Of) })
		if len(groups.Names) < 2 || slices.Max(groups.Sizes) < 3 || 2*len(groups.Names) > len(groups.Of) || repeats {
			continue
		}
		explainer, err := r.testGroups(ctx, groups, likeItems(f, groups), seed)
		if err != nil {
			return nil, err
		}
		explainer.Column = metadata.Name()
		e.Columns, groupings = append(e.Columns, explainer), append(groupings, groups)
	}
	if len(e.Columns) == 0 {
		return nil, fmt.Errorf("%w: no column of the items' metadata sorts them into groups; add one, such as %q", responses.ErrTooFew, responses.ClusterColumn)
	}
	for k, adjusted := range stats.Holm(table.Each(e.Columns, func(c Explainer) float64 { return c.PValue })) {
		if e.Columns[k].Flagged = adjusted <= stats.Alpha; e.Columns[k].Flagged {
			e.addStrengths(r, e.Columns[k].Column, groupings[k])
		}
	}
	slices.SortStableFunc(e.Columns, func(a, b Explainer) int {
		return cmp.Or(cmp.Compare(a.PValue, b.PValue), cmp.Compare(b.Ratio, a.Ratio))
	})
	slices.SortStableFunc(e.Strengths, func(a, b Strength) int { return cmp.Compare(math.Abs(b.Z), math.Abs(a.Z)) })
	e.Strengths = e.Strengths[:min(mostStrengths, len(e.Strengths))]
	return e, nil
}

// detrend takes from each item's residuals what its own curve could have fitted.
// The prior leaves that in, so a column that tracks discrimination would stand out.
func (r residuals) detrend(abilities []latent.Normal) {
	_, items := r.value.Dims()
	means := table.Each(abilities, func(a latent.Normal) float64 { return a.Mean })
	for i := range items {
		value, variance := mat.Col(nil, i, r.value), mat.Col(nil, i, r.variance)
		centred := slices.Clone(means)
		floats.AddConst(-stat.Mean(means, variance), centred)
		lever := floats.MulTo(make([]float64, len(means)), variance, centred)
		level, slope := floats.Sum(value)/floats.Sum(variance), floats.Dot(value, centred)/max(floats.Dot(lever, centred), 1e-9)
		floats.AddScaled(value, -level, variance)
		floats.AddScaled(value, -slope, lever)
		r.value.SetCol(i, value)
	}
}

// likeItems cuts the items that have a group into runs of like pass rate. Shuffling
// within them keeps a column that merely tracks difficulty from standing out.
func likeItems(f *latent.Fit, groups latent.Grouping) [][]int {
	const run = 10
	rates := f.Matrix.ItemMeans()
	items := slices.DeleteFunc(table.Sequence(len(rates)), func(i int) bool { return groups.Of[i] < 0 })
	slices.SortStableFunc(items, func(a, b int) int { return cmp.Compare(rates[a], rates[b]) })
	return slices.Collect(slices.Chunk(items, run))
}

func (r residuals) testGroups(ctx context.Context, groups latent.Grouping, strata [][]int, seed uint64) (Explainer, error) {
	statistic := func(g latent.Grouping) (total float64) {
		r.eachStrength(g, func(_, _ int, z float64) { total += z * z })
		return total
	}
	null := make([]float64, shuffles)
	err := latent.Parallel(ctx, shuffles, func(k int) error {
		null[k] = statistic(shuffledWithin(groups, strata, latent.Random(seed, uint64(k))))
		return nil
	})
	observed, mean, reached := statistic(groups), 0.0, 1.0
	for _, value := range null {
		if mean += value / shuffles; value >= observed {
			reached++
		}
	}
	return Explainer{Groups: len(groups.Names), Ratio: observed / mean, PValue: reached / (shuffles + 1)}, err
}

func shuffledWithin(groups latent.Grouping, strata [][]int, random *rand.Rand) latent.Grouping {
	of := slices.Clone(groups.Of)
	for _, items := range strata {
		random.Shuffle(len(items), func(a, b int) { of[items[a]], of[items[b]] = of[items[b]], of[items[a]] })
	}
	groups.Of = of
	return groups
}

// eachStrength visits each system's summed residual on each group, standardised.
func (r residuals) eachStrength(groups latent.Grouping, visit func(system, group int, z float64)) {
	const cushion = 0.25 // one lucky pass where none was expected is no strength
	systems, _ := r.value.Dims()
	sums, variances := make([]float64, len(groups.Names)+1), make([]float64, len(groups.Names)+1)
	for s := range systems {
		clear(sums)
		clear(variances)
		value, variance := r.value.RawRowView(s), r.variance.RawRowView(s)
		for i, g := range groups.Of {
			sums[g+1] += value[i]
			variances[g+1] += variance[i]
		}
		for g := range groups.Names {
			visit(s, g, sums[g+1]/math.Sqrt(variances[g+1]+cushion))
		}
	}
}

func (e *Explanation) addStrengths(r residuals, name string, groups latent.Grouping) {
	systems := e.fit.Matrix.SystemIDs()
	r.eachStrength(groups, func(s, g int, z float64) {
		if math.Abs(z) > stats.Z {
			e.Strengths = append(e.Strengths, Strength{systems[s], name, groups.Names[g], z})
		}
	})
}

// Report says which metadata matter.
func (e *Explanation) Report() *report.Report {
	var flagged []string
	for _, c := range e.Columns {
		if c.Flagged {
			flagged = append(flagged, c.Column)
		}
	}
	names := column.Texts("column", e.Columns, func(c Explainer) string { return c.Column })
	ratios := column.Numbers("ratio", e.Columns, func(c Explainer) float64 { return c.Ratio })
	out := &report.Report{
		Analysis: "explain",
		Finding:  fmt.Sprintf("Beyond one ability, systems show no clear strengths by %s.", words.List(names.Texts(), 5)),
		Figures:  []report.Figure{{Name: "flagged", Label: "Columns that matter", Estimate: float64(len(flagged)), N: len(e.Columns), Style: table.Count}},
		Charts: []*chart.Chart{{
			Title: "What explains the rest?", Caption: "On the dashed line, a column explains no more than shuffled labels do.",
			Simulated: e.fit.Matrix.Source.Simulated(),
			X:         chart.Axis{Label: "Strengths by this column, against chance"}, Y: chart.Axis{Names: names.Texts()},
			Series: []chart.Series{{X: ratios.Numbers(), Y: table.Integers("row", table.Sequence(len(e.Columns))).Numbers()}},
			Rules:  []chart.Rule{{At: 1, Vertical: true, Colour: chart.Muted}},
		}},
		Tables: []report.Table{{Name: "columns", Title: "Columns, clearest first", Rows: table.Of(
			names, column.Integers("groups", e.Columns, func(c Explainer) int { return c.Groups }), ratios,
			column.Numbers("p_value", e.Columns, func(c Explainer) float64 { return c.PValue }).As(table.PValue),
			table.Bools("flagged", table.Each(e.Columns, func(c Explainer) bool { return c.Flagged })),
		)}},
		Warnings: e.fit.Caveats(),
		Method: fmt.Sprintf("The squares of each system's standardised residual on each group of items, summed, against %d shuffles of the groups among "+
			"items of like pass rate. Flags follow Holm's adjustment at 5%%. A column that repeats another is tested once.", shuffles),
		Data: e.fit.Matrix.Source.Label(),
	}
	if len(flagged) > 0 {
		out.Finding = fmt.Sprintf("Beyond one ability, systems have strengths by %s. By %s they vary %.2f times as much as chance gives.",
			words.List(flagged, 5), e.Columns[0].Column, e.Columns[0].Ratio)
		out.Tables = append(out.Tables, report.Table{Name: "strengths", Title: "The largest strengths and weaknesses, in standard errors", Rows: table.Of(
			column.Texts("system", e.Strengths, func(s Strength) string { return s.System }),
			column.Texts("column", e.Strengths, func(s Strength) string { return s.Column }),
			column.Texts("group", e.Strengths, func(s Strength) string { return s.Group }),
			column.Numbers("statistic", e.Strengths, func(s Strength) float64 { return s.Z }),
		)})
	}
	return out
}
