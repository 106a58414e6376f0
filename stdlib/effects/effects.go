package effects

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/assay-kernel/assay/stdlib/internal/linear"
	"github.com/assay-kernel/assay/stdlib/internal/need"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/stats"
	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/totals"
)

// Factor is how much one of model, agent and effort moves a score.
type Factor struct {
	Name   string
	Levels int // that are recorded
	// Compared counts the set-ups that differ from another in this factor alone,
	// and Gap is the root mean square gap between two such, less the noise.
	Compared int
	Gap      stats.Value
	Matters  bool // whether one of its contrasts holds after Holm's correction
}

// Confounded reports whether the factor varies, but never on its own.
func (f Factor) Confounded() bool { return f.Levels > 1 && f.Compared == 0 }

// Contrast is one level of agent or effort minus another, averaged over the
// Matches in which the other two factors are the same.
type Contrast struct {
	Factor, Level, Against string
	Matches                int
	Difference             stats.Value
	PValue, Adjusted       float64
}

// Result is what model, agent and effort each do to the scores.
type Result struct {
	Model, Agent, Effort Factor
	Contrasts            []Contrast // the surest first
	Best                 []BestEffort
	Gain, Luck           stats.Value // the means of those of Best

	source
	unnamed int // systems without a model
}

// Separate compares systems that differ in one of the system columns model,
// agent and effort, and in that alone.
func Separate(m *responses.Responses) (*Result, error) {
	s := fromResponses(m)
	if _, err := need.Metadata(m.SystemTable(), "model", "which model each runs"); err != nil && len(s.costed()) == 0 {
		return nil, err
	}
	return separate(s)
}

// SeparateTotals is [Separate] for published totals.
func SeparateTotals(all []totals.Total) (*Result, error) {
	s, err := fromTotals(all)
	if err != nil {
		return nil, err
	}
	return separate(s)
}

func separate(s source) (*Result, error) {
	if len(s.entries) < 2 {
		return nil, fmt.Errorf("%w: effects need at least 2 systems with a score", responses.ErrTooFew)
	}
	r := &Result{source: s}
	repeats := map[setup][]entry{}
	for _, e := range s.entries {
		if e.setup[model] == "" {
			r.unnamed++
			continue
		}
		repeats[e.setup] = append(repeats[e.setup], e)
	}
	var cells []cell
	for _, at := range slices.SortedFunc(maps.Keys(repeats), func(a, b setup) int { return slices.CompareFunc(a[:], b[:], byLevel) }) {
		cells = append(cells, newCell(repeats[at]))
	}
	factors := [...]*Factor{&r.Model, &r.Agent, &r.Effort}
	for factor, f := range factors {
		groups := matched(cells, factor)
		*f = Factor{Name: factorNames[factor], Levels: len(table.Texts("", table.Each(cells, func(c cell) string { return c.setup[factor] })).Levels())}
		f.Compared, f.Gap = len(slices.Concat(groups...)), typicalGap(groups)
		if factor != model {
			r.Contrasts = append(r.Contrasts, contrasts(groups, factor)...)
		}
	}
	for i, p := range stats.Holm(table.Each(r.Contrasts, func(c Contrast) float64 { return c.PValue })) {
		r.Contrasts[i].Adjusted = p
		f := factors[slices.Index(factorNames[:], r.Contrasts[i].Factor)]
		f.Matters = f.Matters || p < stats.Alpha
	}
	slices.SortStableFunc(r.Contrasts, func(a, b Contrast) int { return cmp.Compare(a.PValue, b.PValue) })
	r.findBest(matched(cells, effort))
	return r, nil
}

// A cell is the mean of the systems with one set-up.
type cell struct {
	setup setup
	score linear.Score
	means []float64    // as an entry's
	grain linear.Grain // the finest of its systems'
}

func newCell(entries []entry) cell {
	c := cell{setup: entries[0].setup, score: linear.Average(table.Each(entries, func(e entry) linear.Score { return e.score }))}
	c.grain = slices.Max(table.Each(entries, func(e entry) linear.Grain { return e.grain }))
	for item := range entries[0].means {
		ran := slices.DeleteFunc(table.Each(entries, func(e entry) float64 { return e.means[item] }), math.IsNaN)
		c.means = append(c.means, floats.Sum(ran)/float64(len(ran)))
	}
	return c
}

// minus is the gap on the items that both ran, of which it takes two.
func (c cell) minus(other cell) (gap linear.Score, ok bool) {
	if c.means == nil {
		gap.Add(1, c.score)
		gap.Add(-1, other.score)
		return gap, true
	}
	gap = linear.OfItems(floats.SubTo(make([]float64, len(c.means)), c.means, other.means))
	return gap, gap.Items > 1
}

func scoresOf(cells []cell) []linear.Score {
	return table.Each(cells, func(c cell) linear.Score { return c.score })
}

// matched groups the cells that differ in one recorded factor alone.
func matched(cells []cell, factor int) [][]cell {
	var groups [][]cell
	position := map[setup]int{}
	for _, c := range cells {
		rest := c.setup
		if rest[factor] == "" {
			continue
		}
		rest[factor] = ""
		if _, seen := position[rest]; !seen {
			position[rest], groups = len(groups), append(groups, nil)
		}
		groups[position[rest]] = append(groups[position[rest]], c)
	}
	return slices.DeleteFunc(groups, func(group []cell) bool { return len(group) < 2 })
}

// typicalGap is √(2·(Σd² - Σ var d)/df), d being a cell less its group's mean.
// The interval is the delta method's for √Σd², whose noise is taken from the
// lower end only, so that it also holds when the true gap is near zero.
func typicalGap(groups [][]cell) stats.Value {
	if len(groups) == 0 {
		return stats.Unknown()
	}
	var squares linear.Score
	var noise, df float64
	for _, group := range groups {
		for _, d := range linear.Centre(scoresOf(group)) {
			squares.Add(d.Mean, d)
			noise += d.Variance()
		}
		df += float64(len(group) - 1)
	}
	length, spread := math.Sqrt(squares.Mean), math.Sqrt(noise)
	if length > 1e-9 {
		spread = floats.Norm(squares.Loadings, 2) / length
	}
	margin := stats.Quantile(1-stats.Alpha/2, float64(max(1, squares.Items-1))) * spread
	gap := func(length, noise float64) float64 { return min(1, math.Sqrt(2*max(0, length*length-noise)/df)) }
	return stats.Value{Estimate: gap(length, noise), Interval: stats.Interval{Low: gap(max(0, length-margin), noise), High: gap(length+margin, 0)}}
}

func contrasts(groups [][]cell, factor int) []Contrast {
	var all []Contrast
	var sums []linear.Score
	unseen := map[int]float64{}
	position := map[[2]string]int{}
	for _, group := range groups {
		for i, upper := range group {
			for _, lower := range group[:i] {
				gap, ok := upper.minus(lower)
				if !ok {
					continue
				}
				levels := [2]string{upper.setup[factor], lower.setup[factor]}
				if _, seen := position[levels]; !seen {
					position[levels] = len(all)
					all, sums = append(all, Contrast{Factor: factorNames[factor], Level: levels[0], Against: levels[1]}), append(sums, linear.Score{})
				}
				at := position[levels]
				all[at].Matches++
				sums[at].Add(1, gap)
				if upper.grain.Clashes(lower.grain) {
					unseen[at] = math.Hypot(unseen[at], linear.Unseen(gap.Items))
				}
			}
		}
	}
	for i := range all {
		c, scale := &all[i], 1/float64(all[i].Matches)
		if factor == agent && sums[i].Mean < 0 { // agents have no order, so the better comes first
			c.Level, c.Against, scale = c.Against, c.Level, -scale
		}
		var mean linear.Score
		mean.Add(scale, sums[i])
		e := mean.Estimate()
		e.StdError = math.Hypot(e.StdError, scale*unseen[i])
		c.Difference, c.PValue = e.Value(), 1
		if e.Informative() {
			c.PValue = e.PValue()
		}
	}
	return all
}
