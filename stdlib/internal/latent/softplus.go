package latent

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// odds is an item's odds of passing at the lattice's first point, and their ratio
// from each point to the next. With these, almost no calls of exp are needed.
type odds struct {
	first, growth float64
}

func (e *em) tabulateOdds() {
	split(len(e.Curves), 50).each(func(from, to int) {
		for i := from; i < to; i++ {
			e.odds[i].first, e.odds[i].growth = e.Curves[i].oddsAlong(e.lattice.grid)
		}
	})
}

func (c Curve) oddsAlong(g grid) (first, growth float64) {
	return math.Exp(c.Slope*g.low + c.Intercept), math.Exp(c.Slope * g.step)
}

// window is the strips at which a sum is taken, and where they are kept.
type window struct {
	span
	start int
}

// softplusSums holds sums of log(1 + odds) at the lattice's points. First come those over
// all the items, and then those over each kind of unusual cell, within its window.
type softplusSums struct {
	values  []float64
	windows []window
}

// sumSoftplus gives the unusual cells of some systems a window around their posteriors.
func (e *em) sumSoftplus(systems []int) softplusSums {
	const mostBlocks = 8 // each takes its own logs
	strips := e.lattice.strips()
	windows, size := make([]window, len(e.kinds)), strips
	for _, s := range systems {
		for k := e.firstKind[s]; k < e.firstKind[s+1]; k++ {
			windows[k] = window{e.lattice.covering(e.posteriors[s].window(e.grid)), size}
			size += windows[k].end - windows[k].first
		}
	}
	blocks := split(len(e.tiles), tileSize*stripSize*size)
	blocks.count = min(blocks.count, mostBlocks)
	return softplusSums{blocks.sum(size*stripSize, func(from, to int, values []float64) {
		var factors [tileSize]strip
		var running [tileSize]odds
		products := slices.Repeat([]product{{fraction: strip{1, 1, 1, 1, 1, 1, 1, 1}}}, size)
		for t := from; t < to; t++ {
			count := copy(running[:], e.odds[t*tileSize:])
			for k := range strips {
				fillFactors(factors[:count], running[:count])
				products[k].multiply(&factors, everyPlace[:count])
				for _, group := range e.tiles[t] {
					if w := &windows[group.kind]; w.first <= k && k < w.end {
						products[w.start+k-w.first].multiply(&factors, group.places)
					}
				}
			}
		}
		for point := range values {
			values[point] = products[point/stripSize].log(point % stripSize)
		}
	}), windows}
}

// softplus returns a system's Σ w·log(1 + odds) at a node, if that is in its window.
func (e *em) softplus(sums *softplusSums, system, node int) (total float64, known bool) {
	first, shares := e.lattice.around(node)
	total = e.usual[system] * floats.Dot(shares, sums.values[first:][:len(shares)])
	for k := e.firstKind[system]; k < e.firstKind[system+1]; k++ {
		w := sums.windows[k]
		if first < w.first*stripSize || first+len(shares) > w.end*stripSize {
			return 0, false
		}
		total += e.kinds[k].weight * floats.Dot(shares, sums.values[first+(w.start-w.first)*stripSize:][:len(shares)])
	}
	return total, true
}

// fillFactors writes each item's 1 + odds along a strip, and moves its odds on to the next.
func fillFactors(factors []strip, running []odds) {
	for i := range running {
		f, g := &factors[i], running[i].growth
		a := running[i].first
		b := a * g
		g *= g
		f[0], f[1] = 1+a, 1+b
		a, b = a*g, b*g
		f[2], f[3] = 1+a, 1+b
		a, b = a*g, b*g
		f[4], f[5] = 1+a, 1+b
		a, b = a*g, b*g
		f[6], f[7] = 1+a, 1+b
		running[i].first = a * g
	}
}

var everyPlace = func() (places [tileSize]uint8) {
	for place := range places {
		places[place] = uint8(place)
	}
	return places
}()

// product is fraction·2^exponent, at each point of a strip. Multiplying the items' factors
// spares a logarithm for each.
type product struct {
	fraction strip
	exponent [stripSize]int32
}

func (p *product) log(point int) float64 {
	return math.Log(p.fraction[point]) + math.Ln2*float64(p.exponent[point])
}

// multiply takes in the factors at some places.
func (p *product) multiply(factors *[tileSize]strip, places []uint8) {
	// A fraction under this can take one more factor. The log of a product is convex in
	// ability, so it grows most at one end of the strip.
	const nearOverflow = 1e120
	for len(places) > 0 {
		x, used := &p.fraction, 0
		a, b, c, d, e, f, g, h := x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7]
		for used < len(places) {
			x, used = &factors[places[used]], used+1
			if a, b, c, d, e, f, g, h = a*x[0], b*x[1], c*x[2], d*x[3], e*x[4], f*x[5], g*x[6], h*x[7]; a+h > nearOverflow {
				break
			}
		}
		if p.fraction, places = (strip{a, b, c, d, e, f, g, h}), places[used:]; a+h > nearOverflow {
			for k, large := range p.fraction {
				fraction, exponent := math.Frexp(large)
				p.fraction[k], p.exponent[k] = fraction, p.exponent[k]+int32(exponent)
			}
		}
	}
}
