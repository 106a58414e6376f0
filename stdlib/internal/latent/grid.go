package latent

import "math"

// grid is the equally spaced abilities on which posteriors are integrated.
type grid struct {
	low, high, step float64
}

var firstGrid = grid{low: -3, high: 3, step: 0.1}

const (
	// At a step of 1.4 SDs, summing a normal density over the nodes misses its
	// mass by 1e-4 and its variance by 0.2%.
	maxStepInSDs = 1.4
	minStep      = 0.002
	maxAbility   = 15.0
	maxEdgeMass  = 1e-7
)

func (g grid) nodes() int { return int(math.Ceil((g.high-g.low)/g.step-1e-9)) + 1 }

func (g grid) at(node int) float64 { return g.low + float64(node)*g.step }

func (g grid) nearest(ability float64) int {
	return max(0, min(g.nodes()-1, int(math.Round((ability-g.low)/g.step))))
}

// logNodeWeight turns a sum of exp(-θ²/2) over the nodes into a normal integral.
func (g grid) logNodeWeight() float64 { return math.Log(g.step / math.Sqrt(2*math.Pi)) }

// suitedTo returns g if it is fine and wide enough for the posteriors that
// were computed on it, and otherwise a grid that comes closer.
func (g grid) suitedTo(posteriors []posterior) grid {
	next, last := g, g.nodes()-1
	narrowest := math.Inf(1)
	for _, p := range posteriors {
		narrowest = min(narrowest, p.SD)
		if p.first == 0 && p.mass[0] > maxEdgeMass {
			next.low = max(g.low-0.5, -maxAbility)
		}
		if end := len(p.mass) - 1; p.first+end == last && p.mass[end] > maxEdgeMass {
			next.high = min(g.high+0.5, maxAbility)
		}
	}
	// A posterior cut off by an edge looks narrower than it is, so widen first.
	if next == g && g.step > maxStepInSDs*narrowest {
		next.step = max(1.1*narrowest, g.step/2, minStep)
	}
	return next
}

// posterior is one system's ability distribution, on the run of nodes where it
// is not negligible.
type posterior struct {
	Normal
	first int
	mass  []float64
	// reach is how far from the mean those nodes lie.
	reach float64
}

// window returns the nodes of a grid that p would cover if it moved a little.
func (p *posterior) window(g grid) span {
	mode, reach := g.nearest(p.Mean), int(1.1*p.reach/g.step)+1
	return span{max(0, mode-reach), min(g.nodes(), mode+reach+1)}
}

// negligible is the fall in log density beyond which nodes are ignored.
const negligible = 20

// integrate fills p from a concave log density, evaluating it only around its
// mode, and returns the log of its sum over the nodes. The scratch space has a
// place for each node.
func (p *posterior) integrate(g grid, scratch []float64, logDensity func(node int) float64) float64 {
	mode := g.nearest(p.Mean)
	peak := logDensity(mode)
	scratch[mode] = peak
	first, last := mode, mode
	for last < len(scratch)-1 && scratch[last] > peak-negligible {
		last++
		scratch[last] = logDensity(last)
		peak = max(peak, scratch[last])
	}
	for first > 0 && scratch[first] > peak-negligible {
		first--
		scratch[first] = logDensity(first)
		peak = max(peak, scratch[first])
	}

	// A start far from the mode passes many negligible nodes.
	for scratch[first] < peak-negligible && scratch[first+1] < peak-negligible {
		first++
	}
	for scratch[last] < peak-negligible && scratch[last-1] < peak-negligible {
		last--
	}

	p.first, p.mass = first, p.mass[:0]
	var total, sum, squares float64
	for node := first; node <= last; node++ {
		mass, ability := math.Exp(scratch[node]-peak), g.at(node)
		p.mass = append(p.mass, mass)
		total += mass
		sum += mass * ability
		squares += mass * ability * ability
	}
	for k := range p.mass {
		p.mass[k] /= total
	}
	p.Mean = sum / total
	p.SD = math.Sqrt(max(0, squares/total-p.Mean*p.Mean))
	mode = g.nearest(p.Mean)
	p.reach = g.step * float64(max(mode-first, last-mode))
	return peak + math.Log(total)
}
