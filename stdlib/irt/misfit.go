package irt

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat"

	"github.com/assay-kernel/assay/stdlib/internal/latent"
	"github.com/assay-kernel/assay/stdlib/stats"
)

// Simulation tunes a test against data sets simulated from a fit.
type Simulation struct {
	Simulations int    // how many data sets to simulate and refit, 99 by default
	Seed        uint64 // of those simulations
}

// Misfit is how far each item and system strays from the model.
type Misfit struct {
	Items, Systems []Straying // worst first
	Simulations    int

	fit *latent.Fit
}

// Straying is the fit statistics of one item or system.
type Straying struct {
	Name string
	// Infit is Σ(y-p)² / Σp(1-p), and Outfit the mean of (y-p)² / p(1-p), which
	// one surprise can dominate. SX2 compares an item's pass rates with the
	// model's at each total score. It is NaN for a system, and unless every cell
	// is one pass or failure.
	Infit, Outfit, SX2 Statistic
	// PValue is that of the most extreme of the three, allowing for that choice.
	// Flagged follows it after the Benjamini-Hochberg adjustment.
	PValue  float64
	Flagged bool

	score float64 // the largest statistic, in SDs of the copies
}

// Statistic is a value, and the cut-off under which it stays in 95% of the data
// sets simulated from the model.
type Statistic struct {
	Value, CutOff float64
}

// measures holds infit, outfit and S-X2 by position in the responses.
type measures map[int][3]float64

// Misfit measures the fit of items and systems, and judges each statistic by
// its values in simulated copies of the data.
func (r *Result) Misfit(ctx context.Context, options Simulation) (*Misfit, error) {
	copies, err := latent.MeasureCopies(ctx, r.fit, "Simulating fit statistics", cmp.Or(options.Simulations, 99), options.Seed, measureFit)
	if err != nil {
		return nil, err
	}
	all := append([][2]measures{measureFit(r.fit)}, copies...)
	side := func(k int) (sets []measures) {
		for _, set := range all {
			sets = append(sets, set[k])
		}
		return sets
	}
	m := r.fit.Matrix
	return &Misfit{judge(m.ItemIDs(), m.Items, side(0)), judge(m.SystemIDs(), m.Systems, side(1)), len(copies), r.fit}, nil
}

type meanSquares struct {
	squares, variance, ratios, count float64
}

func (m *meanSquares) add(residual, variance float64) {
	m.squares += residual * residual
	m.variance += variance
	m.ratios += residual * residual / variance
	m.count++
}

// measureFit returns the statistics of the items, then of the systems.
func measureFit(f *latent.Fit) [2]measures {
	residuals, variances := f.Residuals()
	items, systems := make([]meanSquares, len(f.Curves)), make([]meanSquares, len(f.Abilities))
	for s := range systems {
		for i, variance := range variances.RawRowView(s) {
			if variance > 0 {
				items[i].add(residuals.At(s, i), variance)
				systems[s].add(residuals.At(s, i), variance)
			}
		}
	}
	found := [2]measures{{}, {}}
	for i, sx2 := range sumScoreFit(f) {
		found[0][f.Matrix.Items[i]] = [3]float64{items[i].squares / items[i].variance, items[i].ratios / items[i].count, sx2}
	}
	for s, m := range systems {
		found[1][f.Matrix.Systems[s]] = [3]float64{m.squares / m.variance, m.ratios / m.count, math.NaN()}
	}
	return found
}

// judge compares the first set with the others. A hundred copies of one item
// cannot give a p-value that survives adjustment for hundreds of items, so each
// statistic is standardised within its item and the items' copies are pooled.
func judge(names []string, positions []int, sets []measures) []Straying {
	all := make([]Straying, len(names))
	scores, pools := make([][3]float64, len(all)), [3][]float64{}
	for k, position := range positions {
		all[k].Name = names[k]
		for j, statistic := range []*Statistic{&all[k].Infit, &all[k].Outfit, &all[k].SX2} {
			var values []float64
			for _, set := range sets {
				if own, ok := set[position]; ok {
					values = append(values, own[j])
				}
			}
			*statistic = Statistic{values[0], upperCutOff(values[1:])}
			standard := standardLogs(values)
			scores[k][j] = standard[0]
			pools[j] = append(pools[j], slices.DeleteFunc(standard[1:], math.IsNaN)...)
		}
	}
	for _, pool := range pools {
		slices.Sort(pool)
	}
	pValues := make([]float64, len(all))
	for k := range all {
		least, tests := 1.0, 0
		for j, pool := range pools {
			if score := scores[k][j]; !math.IsNaN(score) {
				least = min(least, float64(1+len(pool)-sort.SearchFloat64s(pool, score))/float64(1+len(pool)))
				all[k].score, tests = max(all[k].score, score), tests+1
			}
		}
		pValues[k] = min(1, least*float64(max(1, tests)))
	}
	for k, adjusted := range stats.BenjaminiHochberg(pValues) {
		all[k].PValue, all[k].Flagged = pValues[k], adjusted <= stats.Alpha
	}
	slices.SortStableFunc(all, func(a, b Straying) int { return cmp.Or(cmp.Compare(a.PValue, b.PValue), cmp.Compare(b.score, a.score)) })
	return all
}

func upperCutOff(values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	return stat.Quantile(1-stats.Alpha, stat.Empirical, slices.Sorted(slices.Values(values)), nil)
}

// standardLogs returns the z-scores of the values' logs, which are less skewed.
func standardLogs(values []float64) []float64 {
	logs := make([]float64, len(values))
	for k, value := range values {
		logs[k] = math.Log(value)
	}
	mean, sd := stat.MeanStdDev(logs, nil)
	for k := range logs {
		logs[k] = (logs[k] - mean) / sd
	}
	return logs
}
