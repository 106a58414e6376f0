package contamination

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/stats"
	"github.com/assay-kernel/assay/stdlib/table"
)

// A panel sums, for each item, the reference systems' scores less their means.
type panel struct{ count, sum, squares []float64 }

func newPanel(m *responses.Responses, systems []int) panel {
	n := m.NumItems()
	p := panel{make([]float64, n), make([]float64, n), make([]float64, n)}
	for _, system := range systems {
		p.add(1, m.Means(system))
	}
	return p
}

func (p panel) add(sign float64, means []float64) {
	score := stat.Mean(slices.DeleteFunc(slices.Clone(means), math.IsNaN), nil)
	for item, mean := range means {
		if x := mean - score; !math.IsNaN(x) {
			p.count[item], p.sum[item], p.squares[item] = p.count[item]+sign, p.sum[item]+sign*x, p.squares[item]+sign*x*x
		}
	}
}

func (p panel) without(means []float64) panel {
	rest := panel{slices.Clone(p.count), slices.Clone(p.sum), slices.Clone(p.squares)}
	rest.add(-1, means)
	return rest
}

// A sample is the items that one test can use.
type sample struct {
	items                []int
	score, exposed, ease []float64
	noise                float64 // the mean error variance of ease
}

func (p panel) sample(means, exposed []float64) (s sample) {
	for item, n := range p.count {
		if n >= fewestReferences && !math.IsNaN(means[item]+exposed[item]) {
			ease := p.sum[item] / n
			s.items, s.score = append(s.items, item), append(s.score, means[item])
			s.exposed, s.ease = append(s.exposed, exposed[item]), append(s.ease, ease)
			s.noise += (p.squares[item]/n - ease*ease) / (n - 1)
		}
	}
	s.noise /= float64(len(s.items))
	return s
}

// drop regresses the score on exposure, the references' mean and its square.
// That mean is noisy, so the regression makes only a share λ of the adjustment
// due, λ being the mean's reliability; the rest is added, with its error.
func (s sample) drop(clusters []int) (adjusted stats.Estimate, raw float64) {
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
	var estimate stats.Estimate
	tried := 0.0
	for _, at := range splits {
		s := p.sample(means, at.exposed)
		before := int(floats.Sum(s.exposed))
		if min(before, len(s.items)-before) < fewestItems {
			continue
		}
		e, raw := s.drop(nil)
		if !e.Informative() {
			continue
		}
		if tried++; tried == 1 || e.Mean/e.StdError > estimate.Mean/estimate.StdError {
			chosen, estimate, best = s, e, System{Cutoff: at.cutoff, Before: before, After: len(s.items) - before, RawDrop: raw}
		}
	}
	if tried == 0 {
		return best, false
	}
	margin := stats.Quantile(1-stats.Alpha/2/tried, estimate.DF) * estimate.StdError
	best.Drop = stats.Value{Estimate: estimate.Mean, Interval: stats.Interval{Low: estimate.Mean - margin, High: estimate.Mean + margin}}
	best.PValue, best.ClusterPValue = min(1, tried*estimate.PValue()), math.NaN()
	if clusters != nil {
		clustered, _ := chosen.drop(table.Each(chosen.items, func(item int) int { return clusters[item] }))
		best.ClusterPValue = min(1, tried*clustered.PValue())
	}
	return best, true
}
