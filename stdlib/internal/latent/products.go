package latent

import "gonum.org/v1/gonum/floats"

// products multiplies the weighted scores by a vector, from either side. A
// cycle reads the cells in no other way.
type products interface {
	bySystem(ofItems []float64) []float64
	byItem(ofSystems []float64) []float64
}

func newProducts(m *Matrix) products {
	const fewestToPack = 64 // items; with fewer, the tables cost more than they save
	if m.Repeated() || len(m.Items) < fewestToPack {
		return newDense(m)
	}
	return newPacked(m)
}

// packed holds passes and failures at a bit each: for every eight systems, a byte
// for each item. A table of the 256 patterns then serves eight cells at once.
type packed struct {
	systems, items int
	patterns       []uint8
}

func newPacked(m *Matrix) *packed {
	systems, items := m.Size()
	p := &packed{systems, items, make([]uint8, items*((systems+7)/8))}
	p.octets().each(func(from, to int) {
		for s := 8 * from; s < min(8*to, systems); s++ {
			scores, _ := m.Row(s)
			patterns := p.octet(s / 8)
			for i, score := range scores {
				patterns[i] |= uint8(score) << (s & 7)
			}
		}
	})
	return p
}

func (p *packed) octets() blocks { return split((p.systems+7)/8, p.items+256) }

func (p *packed) octet(k int) []uint8 { return p.patterns[k*p.items : (k+1)*p.items] }

func (p *packed) byItem(ofSystems []float64) []float64 {
	return p.octets().sum(p.items, func(from, to int, sums []float64) {
		var ofPattern [256]float64
		for k := from; k < to; k++ {
			for bit, value := range ofSystems[8*k : min(8*k+8, p.systems)] {
				without, with := ofPattern[:1<<bit], ofPattern[1<<bit:2<<bit]
				for pattern, sum := range without {
					with[pattern] = sum + value
				}
			}
			for i, pattern := range p.octet(k) {
				sums[i] += ofPattern[pattern]
			}
		}
	})
}

func (p *packed) bySystem(ofItems []float64) []float64 {
	sums := make([]float64, p.systems+7)
	p.octets().each(func(from, to int) {
		for k := from; k < to; k++ {
			var ofPattern [256]float64
			for i, pattern := range p.octet(k) {
				ofPattern[pattern] += ofItems[i]
			}
			for bit := 7; bit >= 0; bit-- {
				without, with := ofPattern[:1<<bit], ofPattern[1<<bit:2<<bit]
				sums[8*k+bit] = floats.Sum(with)
				floats.Add(without, with)
			}
		}
	})
	return sums[:p.systems]
}

// dense holds w·y for each cell.
type dense struct {
	systems, items int
	weighted       []float32
}

func newDense(m *Matrix) *dense {
	d, weights := &dense{len(m.Systems), len(m.Items), make([]float32, len(m.Score))}, m.Weights()
	for cell, n := range m.Trials {
		d.weighted[cell] = m.Score[cell] * float32(weights[n])
	}
	return d
}

func (d *dense) row(s int) []float32 { return d.weighted[s*d.items : (s+1)*d.items] }

func (d *dense) bySystem(ofItems []float64) []float64 {
	sums := make([]float64, d.systems)
	split(d.systems, d.items).each(func(from, to int) {
		for s := from; s < to; s++ {
			sums[s] = dot(d.row(s), ofItems)
		}
	})
	return sums
}

func (d *dense) byItem(ofSystems []float64) []float64 {
	return split(d.systems, d.items).sum(d.items, func(from, to int, sums []float64) {
		for s := from; s < to; s++ {
			for i, weighted := range d.row(s) {
				sums[i] += ofSystems[s] * float64(weighted)
			}
		}
	})
}

// dot keeps four sums, so that each addition need not wait for the last.
func dot(x []float32, y []float64) float64 {
	var a, b, c, d float64
	for len(x) >= 4 && len(y) >= 4 {
		a += float64(x[0]) * y[0]
		b += float64(x[1]) * y[1]
		c += float64(x[2]) * y[2]
		d += float64(x[3]) * y[3]
		x, y = x[4:], y[4:]
	}
	for k := range x {
		a += float64(x[k]) * y[k]
	}
	return a + b + c + d
}
