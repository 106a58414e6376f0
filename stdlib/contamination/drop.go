package contamination

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/stats"
	"github.com/assay-kernel/assay/stdlib/table"
)

// A panel sums, for each item, the reference systems' scores less their means,
// and those systems' sensitivities.
type panel struct{ count, sum, squares, sensitivity []float64 }

// sensitivity is how fast a score moves as the items get easier, if their
// difficulties are about normal: φ(Φ⁻¹(score)).
func sensitivity(score float64) float64 {
	return distuv.UnitNormal.Prob(distuv.UnitNormal.Quantile(score))
}

func newPanel(m *responses.Responses, systems []int) panel {
	n := m.NumItems()
	p := panel{make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n)}
	for _, system := range systems {
		p.add(1, m.Means(system))
	}
	return p
}

func (p panel) add(sign float64, means []float64) {
	score := stat.Mean(slices.DeleteFunc(slices.Clone(means), math.IsNaN), nil)
	if math.IsNaN(score) {
		return
	}
	moves := sensitivity(score)
	for item, mean := range means {
		if x := mean - score; !math.IsNaN(x) {
			p.count[item], p.sum[item], p.squares[item] = p.count[item]+sign, p.sum[item]+sign*x, p.squares[item]+sign*x*x
			p.sensitivity[item] += sign * moves
		}
	}
}

func (p panel) without(means []float64) panel {
	rest := panel{slices.Clone(p.count), slices.Clone(p.sum), slices.Clone(p.squares), slices.Clone(p.sensitivity)}
	rest.add(-1, means)
	return rest
}

// A sample is the items that one test can use.
type sample struct {
	items                []int
	score, exposed, ease []float64
	noise                float64 // the mean error variance of ease
	sensitivity          float64 // the references' mean
}

func (p panel) sample(means, exposed []float64) (s sample) {
	for item, n := range p.count {
		if n >= fewestReferences && !math.IsNaN(means[item]+exposed[item]) {
			ease := p.sum[item] / n
			s.items, s.score = append(s.items, item), append(s.score, means[item])
			s.exposed, s.ease = append(s.exposed, exposed[item]), append(s.ease, ease)
			s.noise += (p.squares[item]/n - ease*ease) / (n - 1)
			s.sensitivity += p.sensitivity[item] / n
		}
	}
	s.noise /= float64(len(s.items))
	s.sensitivity /= float64(len(s.items))
	return s
}

// A drop is estimated in two ways that fail in different cases, and is shown
// only as far as both show it.
type drop struct{ regressed, scaled stats.Estimate }

func (s sample) drop(clusters []int) (d drop, raw float64) {
	d.regressed, raw = s.regressed(clusters)
	if d.scaled = s.scaled(clusters); !d.scaled.Informative() {
		d.scaled = d.regressed
	}
	return d, raw
}

func (d drop) evidence() float64 {
	return min(d.regressed.Mean/d.regressed.StdError, d.scaled.Mean/d.scaled.StdError)
}

func (d drop) pValue() float64 {
	if d.regressed.Mean*d.scaled.Mean < 0 {
		return 1
	}
	return max(d.regressed.PValue(), d.scaled.PValue())
}

// value has an interval that takes in both estimates', each missing with chance alpha.
func (d drop) value(alpha float64) stats.Value {
	v := stats.Value{Estimate: d.regressed.Mean, Interval: stats.Interval{Low: math.Inf(1), High: math.Inf(-1)}}
	for _, e := range []stats.Estimate{d.regressed, d.scaled} {
		margin := stats.Quantile(1-alpha/2, e.DF) * e.StdError
		v.Low, v.High = min(v.Low, e.Mean-margin), max(v.High, e.Mean+margin)
	}
	return v
}

// scaled is the system's raw drop less the references', rescaled to its level.
// It assumes that all the items shifted alike, but needs no item's own difficulty,
// which references cannot show where they all fail or all pass.
func (s sample) scaled(clusters []int) stats.Estimate {
	rest := make([]float64, len(s.score))
	floats.AddScaledTo(rest, s.score, -sensitivity(stat.Mean(s.score, nil))/s.sensitivity, s.ease)
	return stats.Slope(rest, s.exposed, nil, clusters)
}

// regressed fits the score to exposure, the references' mean and its square.
// That mean is noisy, so the regression makes only a share λ of the adjustment
// due, λ being the mean's reliability; the rest is added, with its error.
func (s sample) regressed(clusters []int) (adjusted stats.Estimate, raw float64) {
	plain := stats.Slope(s.score, s.exposed, nil, clusters)
	adjusted = stats.Slope(s.score, s.exposed, [][]float64{s.ease, table.Each(s.ease, func(x float64) float64 { return x * x })}, clusters)
	shift := stat.Covariance(s.ease, s.exposed, nil)
	if spread := stat.Variance(s.ease, nil) - shift*shift/stat.Variance(s.exposed, nil); spread > 1e-12 {
		const leastReliable = 0.2
		rest := 1/max(leastReliable, 1-s.noise/spread) - 1
		adjusted.Mean += rest * (adjusted.Mean - plain.Mean)
		own := adjusted.StdError * adjusted.StdError
		adjusted.StdError = math.Sqrt(own + rest*rest*max(0, plain.StdError*plain.StdError-own))
	}
	return adjusted, plain.Mean
}

// strongest tests each split and keeps the one that speaks most for a leak. Its
// p-value and interval allow for the others, by Bonferroni's correction.
func strongest(means []float64, p panel, splits []split, clusters []int) (best System, ok bool) {
	var chosen sample
	var found drop
	tried := 0.0
	for _, at := range splits {
		s := p.sample(means, at.exposed)
		before := int(floats.Sum(s.exposed))
		if min(before, len(s.items)-before) < fewestItems {
			continue
		}
		d, raw := s.drop(nil)
		if !d.regressed.Informative() {
			continue
		}
		if tried++; tried == 1 || d.evidence() > found.evidence() {
			chosen, found, best = s, d, System{Cutoff: at.cutoff, Before: before, After: len(s.items) - before, RawDrop: raw}
		}
	}
	if tried == 0 {
		return best, false
	}
	best.Drop, best.PValue, best.ClusterPValue = found.value(stats.Alpha/tried), min(1, tried*found.pValue()), math.NaN()
	if clusters != nil {
		clustered, _ := chosen.drop(table.Each(chosen.items, func(item int) int { return clusters[item] }))
		best.ClusterPValue = min(1, tried*clustered.pValue())
	}
	return best, true
}
