package irt

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/assay-kernel/assay/stdlib/chart"
	"github.com/assay-kernel/assay/stdlib/internal/latent"
	"github.com/assay-kernel/assay/stdlib/report"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/stats"
	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/words"
)

// ShortForm is a subset of the items, and how well it stands in for them all on
// systems that had no part in choosing it.
type ShortForm struct {
	// HeldOut names those systems. Later says that they are the newest; without
	// dates they are drawn at random.
	HeldOut []string
	Later   bool
	// Chosen is what the subset achieves on them. Stratified is the same for other
	// draws by its method, and Random for draws that ignore pass rates.
	Chosen             Agreement
	Stratified, Random []Agreement

	items       []int
	short, full []float64 // the held-out systems' scores
	source      *responses.Responses
}

// Agreement is how closely scores on a subset follow those on all the items.
type Agreement struct {
	Tau   float64 // Kendall's tau-b
	Error float64 // the mean absolute difference
}

const (
	heldOutShare     = 0.3
	shortFormSystems = 15
	baselineDraws    = 200
)

// ShortForm draws one item from each of size strata of pass rate among the earlier
// systems, and tries the subset on the newest 30%, by the system column "date".
func (r *Result) ShortForm(ctx context.Context, size int, seed uint64) (*ShortForm, error) {
	m, random := r.fit.Matrix.Source, latent.Random(seed, 0)
	if len(r.Systems) < shortFormSystems {
		return nil, fmt.Errorf("%w: a short form needs at least %d systems, to choose on some and try it on others; these data have %d",
			responses.ErrTooFew, shortFormSystems, len(r.Systems))
	}
	f := &ShortForm{source: m}
	earlier, heldOut := f.splitSystems(r.fit.Matrix.Systems, random)
	pool := byPassRate(m, earlier, random)
	if size < 2 || size >= len(pool) {
		return nil, fmt.Errorf("a short form of %s is not possible; choose from 2 to %d", words.Count(size, "item"), len(pool)-1)
	}
	results, names := table.Each(heldOut, m.Means), m.SystemIDs()
	f.HeldOut = table.Each(heldOut, func(s int) string { return names[s] })
	f.full, f.items = scoresOn(results, table.Sequence(m.NumItems())), drawStratified(pool, size, random)
	f.short = scoresOn(results, f.items)
	f.Chosen = agreement(f.short, f.full)
	for range baselineDraws {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		f.Stratified = append(f.Stratified, agreement(scoresOn(results, drawStratified(pool, size, random)), f.full))
		simple := shuffled(pool, random)[:size]
		f.Random = append(f.Random, agreement(scoresOn(results, simple), f.full))
	}
	return f, nil
}

// splitSystems holds out the newest systems. Those without a date count as early.
func (f *ShortForm) splitSystems(placed []int, random *rand.Rand) (earlier, heldOut []int) {
	order := shuffled(placed, random)
	cut := len(order) - int(math.Round(heldOutShare*float64(len(order))))
	if dates, ok := f.source.SystemTable().Lookup("date"); ok && dates.Kind() == table.Time {
		dated := slices.Clone(order)
		slices.SortStableFunc(dated, func(a, b int) int { return cmp.Compare(dates.Number(a), dates.Number(b)) })
		if f.Later = !dates.Missing(dated[cut]) && dates.Text(dated[0]) != dates.Text(dated[len(dated)-1]); f.Later {
			order = dated
		}
	}
	return order[:cut], order[cut:]
}

func shuffled(values []int, random *rand.Rand) []int {
	return table.Each(random.Perm(len(values)), func(k int) int { return values[k] })
}

// byPassRate returns the items that the systems attempted, hardest first, and
// ties in random order.
func byPassRate(m *responses.Responses, systems []int, random *rand.Rand) []int {
	sums, counts := make([]float64, m.NumItems()), make([]float64, m.NumItems())
	for _, s := range systems {
		for i, mean := range m.Means(s) {
			if !math.IsNaN(mean) {
				sums[i] += mean
				counts[i]++
			}
		}
	}
	items := slices.DeleteFunc(random.Perm(len(sums)), func(i int) bool { return counts[i] == 0 })
	slices.SortStableFunc(items, func(a, b int) int { return cmp.Compare(sums[a]/counts[a], sums[b]/counts[b]) })
	return items
}

func drawStratified(pool []int, size int, random *rand.Rand) []int {
	items := make([]int, size)
	for k := range items {
		from, to := k*len(pool)/size, (k+1)*len(pool)/size
		items[k] = pool[from+random.IntN(to-from)]
	}
	return items
}

// scoresOn returns each system's mean over those of the items that it attempted.
func scoresOn(results [][]float64, items []int) []float64 {
	return table.Each(results, func(means []float64) float64 {
		return stat.Mean(slices.DeleteFunc(table.Each(items, func(i int) float64 { return means[i] }), math.IsNaN), nil)
	})
}

// agreement leaves out the systems that attempted none of the subset.
func agreement(short, full []float64) Agreement {
	order := func(scores []float64, s, t int) float64 {
		if responses.Tied(scores[s], scores[t]) {
			return 0
		}
		return math.Copysign(1, scores[s]-scores[t])
	}
	scored := slices.DeleteFunc(table.Sequence(len(short)), func(s int) bool { return math.IsNaN(short[s]) })
	var concordance, untiedShort, untiedFull, distance float64
	for k, s := range scored {
		distance += math.Abs(short[s] - full[s])
		for _, t := range scored[:k] {
			x, y := order(short, s, t), order(full, s, t)
			concordance, untiedShort, untiedFull = concordance+x*y, untiedShort+x*x, untiedFull+y*y
		}
	}
	// A subset that ties all the systems has a tau of 0.
	return Agreement{concordance / math.Sqrt(max(1, untiedShort)*untiedFull), distance / float64(len(scored))}
}

// ItemIDs returns the subset, in the responses' order.
func (f *ShortForm) ItemIDs() []string {
	ids := f.source.ItemIDs()
	return table.Each(slices.Sorted(slices.Values(f.items)), func(i int) string { return ids[i] })
}

// overDraws is the mean of a measure, and the range of its middle 95%.
func overDraws(name, label string, draws []Agreement, of func(Agreement) float64, style table.Style) report.Figure {
	values := slices.DeleteFunc(table.Each(draws, of), math.IsNaN)
	figure := report.Figure{Name: name, Label: label, Estimate: stat.Mean(values, nil), N: len(values), Style: style}
	if slices.Sort(values); len(values) > 0 {
		figure.Interval = &stats.Interval{Low: stat.Quantile(0.025, stat.Empirical, values, nil), High: stat.Quantile(0.975, stat.Empirical, values, nil)}
	}
	return figure
}

// Report says how well the subset does, beside chance.
func (f *ShortForm) Report() *report.Report {
	tau, distance := func(a Agreement) float64 { return a.Tau }, func(a Agreement) float64 { return a.Error }
	randomError, randomTau := overDraws("random_error", "Error of random subsets", f.Random, distance, table.Spread),
		overDraws("random_tau", "Tau of random subsets", f.Random, tau, table.Decimal)
	who := "newest"
	warnings := append(f.source.Caveats(), "Fewer items mean wider intervals: a short form screens systems, and does not separate close ones.")
	if !f.Later {
		who = "held-out"
		warnings = append(warnings, `The systems have no usable column "date", so they were held out at random. On later, stronger systems a short form usually does worse.`)
	}
	return &report.Report{
		Analysis: "short_form",
		Finding: fmt.Sprintf("On the %d %s systems, these %s miss the full score by %.1f points on average, and keep the order with a tau of %s. "+
			"As many random items give %.1f points and %s.", len(f.HeldOut), who, words.Count(len(f.items), "item"),
			100*f.Chosen.Error, table.Decimal.Format(f.Chosen.Tau), 100*randomError.Estimate, randomTau.Value()),
		Figures: []report.Figure{
			{Name: "error", Label: "Mean error of this subset's scores", Estimate: f.Chosen.Error, N: len(f.HeldOut), Style: table.Spread},
			overDraws("stratified_error", "Error of subsets drawn alike", f.Stratified, distance, table.Spread), randomError,
			{Name: "tau", Label: "Kendall's tau of this subset", Estimate: f.Chosen.Tau, N: len(f.HeldOut)},
			overDraws("stratified_tau", "Tau of subsets drawn alike", f.Stratified, tau, table.Decimal), randomTau,
		},
		Charts: []*chart.Chart{f.plot()},
		Tables: []report.Table{
			{Name: "items", Title: "The short form", Rows: table.Of(table.Texts("item", f.ItemIDs())), Shown: 5},
			{Name: "systems", Title: "Held-out systems", Shown: 5, Rows: table.Of(table.Texts("system", f.HeldOut),
				table.Numbers("score", f.full).As(table.Percent), table.Numbers("short_score", f.short).As(table.Percent))},
		},
		Warnings: warnings,
		Method: fmt.Sprintf("One item at random from each of %d strata of pass rate, among the other systems. Beside it stand the mean and the "+
			"middle 95%% of %d more such draws, and of %d simple random ones.", len(f.items), baselineDraws, baselineDraws),
		Data: f.source.Label(),
	}
}

func (f *ShortForm) plot() *chart.Chart {
	ends := []float64{slices.Min(f.full), slices.Max(f.full)}
	return &chart.Chart{
		Title: "The short form on held-out systems", Caption: "Each point is a system. On the line, the two scores are equal.",
		Simulated: f.source.Simulated(),
		X:         chart.Axis{Label: "Score on all items", Percent: true}, Y: chart.Axis{Label: "Score on the short form", Percent: true},
		Series: []chart.Series{{Mark: chart.Line, Colour: chart.Muted, X: ends, Y: ends}, {X: f.full, Y: f.short}},
	}
}
