package contamination

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/assay-kernel/assay/stdlib/responses"
)

// A panel sums, for each item of a split, the reference systems' scores, those
// scores less the systems' levels, and the systems' sensitivities.
type panel struct {
	exposed                                  []float64
	share                                    float64 // of the items that are exposed
	count, passes, sum, squares, sensitivity []float64
}

// sensitivity is how fast a score moves as the items get easier, if their
// difficulties are about normal: φ(Φ⁻¹(score)).
func sensitivity(score float64) float64 {
	return distuv.UnitNormal.Prob(distuv.UnitNormal.Quantile(min(1, score)))
}

func newPanel(m *responses.Responses, systems []int, exposed []float64) panel {
	n, known := m.NumItems(), slices.DeleteFunc(slices.Clone(exposed), math.IsNaN)
	p := panel{exposed, floats.Sum(known) / float64(len(known)), make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n)}
	for _, system := range systems {
		p.add(1, m.Means(system))
	}
	return p
}

// add passes over a system that did not run both sides. Its level weighs the sides
// as the whole split does; its plain mean would absorb the shift between them.
func (p panel) add(sign float64, means []float64) {
	var sums, counts [2]float64
	for item, mean := range means {
		if side := p.exposed[item]; !math.IsNaN(mean + side) {
			sums[int(side)] += mean
			counts[int(side)]++
		}
	}
	if min(counts[0], counts[1]) < fewestItems {
		return
	}
	level := (1-p.share)*sums[0]/counts[0] + p.share*sums[1]/counts[1]
	moves := sensitivity(level)
	for item, mean := range means {
		if x := mean - level; !math.IsNaN(x) {
			p.count[item], p.sum[item], p.squares[item] = p.count[item]+sign, p.sum[item]+sign*x, p.squares[item]+sign*x*x
			p.passes[item], p.sensitivity[item] = p.passes[item]+sign*mean, p.sensitivity[item]+sign*moves
		}
	}
}

func (p panel) without(means []float64) panel {
	for _, sums := range []*[]float64{&p.count, &p.passes, &p.sum, &p.squares, &p.sensitivity} {
		*sums = slices.Clone(*sums)
	}
	p.add(-1, means)
	return p
}

// A sample is the items that one test can use.
type sample struct {
	items                []int
	score, exposed, ease []float64
	noise                float64 // the mean error variance of ease
	sensitivity          float64 // the references' mean
	passes, failures     float64 // the references' in all
}

func (p panel) sample(means []float64) (s sample) {
	for item, n := range p.count {
		if n >= fewestReferences && !math.IsNaN(means[item]+p.exposed[item]) {
			ease := p.sum[item] / n
			s.items, s.score = append(s.items, item), append(s.score, means[item])
			s.exposed, s.ease = append(s.exposed, p.exposed[item]), append(s.ease, ease)
			s.noise += (p.squares[item]/n - ease*ease) / (n - 1)
			s.sensitivity += p.sensitivity[item] / n
			s.passes, s.failures = s.passes+p.passes[item], s.failures+n-p.passes[item]
		}
	}
	s.noise /= float64(len(s.items))
	s.sensitivity /= float64(len(s.items))
	return s
}
