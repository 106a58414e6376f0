package effects

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/assay-kernel/assay/stdlib/chart"
	"github.com/assay-kernel/assay/stdlib/internal/column"
	"github.com/assay-kernel/assay/stdlib/internal/linear"
	"github.com/assay-kernel/assay/stdlib/internal/show"
	"github.com/assay-kernel/assay/stdlib/report"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/stats"
	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/words"
)

// Point is one system's score and its mean cost of an attempt.
type Point struct {
	System      string
	Score, Cost stats.Value
	OnFrontier  bool    // no other system is as good for less, or better for as much
	Share       float64 // of redraws of the items in which that holds

	setup       setup
	score, cost linear.Score
}

// Frontier is the systems with a cost, the cheapest first.
type Frontier struct {
	Points []Point

	source
}

func (s source) costed() []Point {
	var points []Point
	for _, e := range s.entries {
		if cost := e.cost(); cost.Mean > 0 {
			points = append(points, Point{System: e.name, Score: e.value, Cost: cost.Positive(), setup: e.setup, score: e.score, cost: cost})
		}
	}
	slices.SortStableFunc(points, func(a, b Point) int { return cmp.Compare(a.Cost.Estimate, b.Cost.Estimate) })
	return points
}

// Frontier finds the systems that give the best score for their cost.
func (r *Result) Frontier() (*Frontier, error) {
	f := &Frontier{Points: r.costed(), source: r.source}
	if len(f.Points) == 0 {
		return nil, errors.New(`no system has a cost; add a column "cost" to the long table of results, or to the table of totals`)
	}
	both := append(table.Each(f.Points, func(p Point) linear.Score { return p.score }), table.Each(f.Points, func(p Point) linear.Score { return p.cost })...)
	for _, at := range undominated(table.Each(both, func(s linear.Score) float64 { return s.Mean })) {
		f.Points[at].OnFrontier = true
	}
	redraw(both, func(drawn []float64) {
		for _, at := range undominated(drawn) {
			f.Points[at].Share++
		}
	})
	for at := range f.Points {
		f.Points[at].Share /= redraws
	}
	return f, nil
}

// undominated takes the scores and then the costs.
func undominated(values []float64) (frontier []int) {
	scores, costs := values[:len(values)/2], values[len(values)/2:]
	order := table.Sequence(len(scores))
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(costs[a], costs[b]), cmp.Compare(scores[b], scores[a])) })
	best, price := math.Inf(-1), 0.0
	for _, at := range order {
		if tied := responses.Tied(scores[at], best); tied && costs[at] == price || !tied && scores[at] > best {
			frontier, best, price = append(frontier, at), scores[at], costs[at]
		}
	}
	return frontier
}

func (f *Frontier) frontier() []Point {
	return slices.DeleteFunc(slices.Clone(f.Points), func(p Point) bool { return !p.OnFrontier })
}

func (f *Frontier) others() []Point {
	return slices.DeleteFunc(slices.Clone(f.Points), func(p Point) bool { return p.OnFrontier })
}

// Report presents the frontier.
func (f *Frontier) Report() *report.Report {
	on := f.frontier()
	cheapest, best := on[0], on[len(on)-1]
	say := func(p Point) string {
		return fmt.Sprintf("%s (%s at %s an attempt)", p.System, table.Percent.Format(p.Score.Estimate), amount(p.Cost.Estimate))
	}
	finding := fmt.Sprintf("No system with a cost is cheaper or scores higher than %s.", say(best))
	if len(on) > 1 {
		finding = fmt.Sprintf("Of %s, %d scored best for their cost, from %s to %s.", words.Count(len(f.Points), "system"), len(on), say(cheapest), say(best))
	}
	rows := slices.Concat(on, f.others())
	r := &report.Report{
		Analysis: "frontier",
		Finding:  finding,
		Figures: []report.Figure{
			report.Count("on_frontier", "Systems on the frontier", len(on)),
			show.Figure("best_score", "Best score", best.Score, best.score.Items, table.Percent),
			show.Figure("best_cost", "Its cost per attempt", best.Cost, best.cost.Items, table.Decimal),
		},
		Charts: []*chart.Chart{f.chart()},
		Tables: []report.Table{{Name: "systems", Rows: show.Table(
			[]table.Column{column.Texts(responses.SystemColumn, rows, func(p Point) string { return p.System })},
			"score", table.Percent, rows, func(p Point) stats.Value { return p.Score },
			column.Numbers("cost", rows, func(p Point) float64 { return p.Cost.Estimate }),
			column.Numbers("cost_low", rows, func(p Point) float64 { return p.Cost.Low }),
			column.Numbers("cost_high", rows, func(p Point) float64 { return p.Cost.High }),
			table.Bools("on_frontier", table.Each(rows, func(p Point) bool { return p.OnFrontier })),
			column.Numbers("redraws_on", rows, func(p Point) float64 { return p.Share }).As(table.Percent),
		)}},
		Warnings: slices.Clone(f.caveats),
		Method:   fmt.Sprintf("Cost is the mean over items, in the data's own unit, with a t interval on the log scale, widened for skew. The last column is the share of %d redraws of the errors in which a system is on the frontier.", redraws),
		Data:     f.data,
	}
	if n := len(f.entries) - len(f.Points); n > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("Left out for want of a cost above zero: %s.", words.Count(n, "system")))
	}
	if n := len(slices.DeleteFunc(slices.Clone(f.Points), func(p Point) bool { return p.cost.Items == 0 || p.cost.Items >= p.score.Items })); n > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("For %s, some items have no cost, and the mean is over the rest.", words.Count(n, "system")))
	}
	if slices.ContainsFunc(f.Points, func(p Point) bool { return p.cost.Items == 0 }) {
		r.Warnings = append(r.Warnings, "A cost without an interval is the one listed for the system (cost, or else median_cost), and is taken as exact.")
	}
	return r
}

func amount(x float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 3, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// chart has a log scale of cost, and joins each model's effort levels.
func (f *Frontier) chart() *chart.Chart {
	c := &chart.Chart{
		Title: "Score against cost", Caption: "Vertical lines are 95% intervals.",
		Simulated: f.simulated, X: chart.Axis{Label: "Cost per attempt (log scale)", Log: true}, Y: chart.Axis{Label: "Score", Percent: true},
	}
	add := func(name string, mark chart.Mark, colour chart.Colour, points []Point) {
		if len(points) > 0 {
			c.Series = append(c.Series, chart.Series{
				Name: name, Mark: mark, Colour: colour,
				X: table.Each(points, func(p Point) float64 { return p.Cost.Estimate }), Y: table.Each(points, func(p Point) float64 { return p.Score.Estimate }),
			})
		}
	}
	const few = 12
	curves := f.curves()
	if len(curves) > 0 {
		c.Caption += " Grey lines join one model's effort levels, from low to high."
	}
	if len(curves) > few {
		curves = slices.DeleteFunc(curves, func(curve []Point) bool {
			return !slices.ContainsFunc(curve, func(p Point) bool { return p.OnFrontier })
		})
		c.Caption += " They are drawn only for models that are best for some cost."
	}
	for _, curve := range curves {
		add("", chart.Line, chart.Muted, curve)
	}
	on := f.frontier()
	slices.Reverse(on) // the best is labelled first
	add("Others", chart.Points, chart.Primary, f.others())
	if others := f.others(); len(others) > 0 && len(f.Points) <= few {
		c.Series[len(c.Series)-1].Labels = table.Each(others, func(p Point) string { return p.System })
	}
	add("Best for their cost", chart.YRanges, chart.Highlight, on)
	last := &c.Series[len(c.Series)-1]
	last.Low, last.High = table.Each(on, func(p Point) float64 { return p.Score.Low }), table.Each(on, func(p Point) float64 { return p.Score.High })
	last.Labels = table.Each(on, func(p Point) string { return p.System })
	return c
}

// curves returns the points of each model and agent in order of effort.
func (f *Frontier) curves() (curves [][]Point) {
	points := slices.DeleteFunc(slices.Clone(f.Points), func(p Point) bool { return p.setup[model] == "" || p.setup[effort] == "" })
	slices.SortStableFunc(points, func(a, b Point) int { return slices.CompareFunc(a.setup[:], b.setup[:], byLevel) })
	for i, p := range points {
		if i == 0 || !slices.Equal(p.setup[:effort], points[i-1].setup[:effort]) {
			curves = append(curves, nil)
		}
		curves[len(curves)-1] = append(curves[len(curves)-1], p)
	}
	return slices.DeleteFunc(curves, func(curve []Point) bool { return len(curve) < 2 })
}
