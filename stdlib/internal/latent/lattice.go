package latent

import "math"

// lattice is the abilities at which the items' curves are evaluated. Many items
// make the posteriors narrow and so the grid fine, but the curves stay as smooth
// as they were. They are then evaluated at fewer points, and interpolated between,
// so that the cost of an item does not grow with their number.
type lattice struct {
	grid
	// stencils has an entry for each node of the grid, and is nil if the points are the nodes.
	stencils []stencil
}

// stencil is Lagrange's weights for the points around a node.
type stencil struct {
	first  int
	shares [8]float64
}

// The most by which the steepest item's log odds may move between points. Its
// log(1 + odds) is then right to 3e-10, or for a rough fit to 5e-4. An item that is
// half as steep has under a hundredth of that error.
const fineSpacing, roughSpacing = 0.15, 0.9

func latticeFor(g grid, curves []Curve, spacing float64) lattice {
	const (
		margin    = 3   // points before the two that a node lies between
		leastGain = 1.5 // in nodes for each point
	)
	steepest := 1.0
	for _, c := range curves {
		if slope := math.Abs(c.Slope); slope > steepest {
			steepest = slope
		}
	}
	step := spacing / steepest
	if step < leastGain*g.step {
		return lattice{grid: g}
	}
	l := lattice{grid{low: g.low - margin*step, step: step}, make([]stencil, g.nodes())}
	for node := range l.stencils {
		first, beyond := math.Modf(float64(node) * g.step / step)
		s := &l.stencils[node]
		s.first = int(first)
		for j := range s.shares {
			above, below := 1.0, 1.0
			for k := range s.shares {
				if k != j {
					above, below = above*(margin+beyond-float64(k)), below*float64(j-k)
				}
			}
			s.shares[j] = above / below
		}
		l.high = l.at(s.first + len(s.shares) - 1)
	}
	return l
}

var whole = []float64{1}

// around returns the first of the points from which a node of the grid is
// interpolated, and the weights of all of them.
func (l lattice) around(node int) (first int, shares []float64) {
	if l.stencils == nil {
		return node, whole
	}
	return l.stencils[node].first, l.stencils[node].shares[:]
}

// A strip is the values at as many successive points as the processor can keep in registers.
type strip [stripSize]float64

const stripSize = 8

func (l lattice) strips() int { return (l.nodes()-1)/stripSize + 1 }

// span is a run of nodes or strips.
type span struct {
	first, end int
}

// covering returns the strips that a run of nodes is interpolated from.
func (l lattice) covering(nodes span) span {
	first, _ := l.around(nodes.first)
	last, shares := l.around(nodes.end - 1)
	return span{first / stripSize, (last+len(shares)-1)/stripSize + 1}
}

// spread moves a posterior's mass to the points, so that it gives every smooth
// function the same mean.
func (l lattice) spread(p posterior) attempts {
	strips := l.covering(span{p.first, p.first + len(p.mass)})
	moved := attempts{strips.first, make([]strip, strips.end-strips.first)}
	for k, mass := range p.mass {
		first, shares := l.around(p.first + k)
		for j, share := range shares {
			moved.strips[(first+j)/stripSize-strips.first][(first+j)%stripSize] += share * mass
		}
	}
	return moved
}
