package latent

import "gonum.org/v1/gonum/floats"

// attempts is a system's posterior mass on some strips of the lattice, from the first.
type attempts struct {
	first  int
	strips []strip
}

// evidence returns the derivatives of each item's expected log-likelihood.
func (e *em) evidence() []Evidence {
	usual := make([]strip, e.lattice.strips()) // expected attempts at each point
	means, masses, reached := make([]float64, len(e.posteriors)), make([]attempts, len(e.posteriors)), 0
	for s, p := range e.posteriors {
		means[s], masses[s] = p.Mean, e.lattice.spread(p)
		for k := range masses[s].strips {
			floats.AddScaled(usual[masses[s].first+k][:], e.usual[s], masses[s].strips[k][:])
		}
		reached = max(reached, masses[s].first+len(masses[s].strips))
	}
	moments, all := e.scores.byItem(means), e.derivatives
	split(len(e.tiles), tileSize*(2*stripSize*reached+len(e.tiles[0]))).each(func(from, to int) {
		var own [tileSize]strip
		var running [tileSize]odds
		for t := from; t < to; t++ {
			tile := all[t*tileSize:][:copy(running[:], e.odds[t*tileSize:])]
			for place := range tile {
				tile[place] = Evidence{Slope: moments[t*tileSize+place], Intercept: e.passes[t*tileSize+place]}
			}
			for k := range reached {
				corrected := e.correct(&own, &usual[k], e.tiles[t], masses, k)
				for place := range tile {
					n := &usual[k]
					if corrected {
						n = &own[place]
					}
					tile[place].expect(&running[place], n, e.lattice.at(k*stripSize), e.lattice.step)
				}
			}
		}
	})
	return all
}

// correct gives each item of a tile its own attempts on strip k, unless none of its unusual
// cells reaches that strip.
func (e *em) correct(own *[tileSize]strip, usual *strip, groups []cellGroup, masses []attempts, k int) (corrected bool) {
	for _, group := range groups {
		kind := e.kinds[group.kind]
		mass := &masses[kind.system]
		if k < mass.first || k >= mass.first+len(mass.strips) {
			continue
		}
		if !corrected {
			for place := range own {
				own[place] = *usual
			}
		}
		addAttempts(own, kind.weight, &mass.strips[k-mass.first], group.places)
		corrected = true
	}
	return corrected
}

// addAttempts adds a weighted mass to the strips at some places.
func addAttempts(strips *[tileSize]strip, weight float64, mass *strip, places []uint8) {
	a, b, c, d, e, f, g, h := weight*mass[0], weight*mass[1], weight*mass[2], weight*mass[3], weight*mass[4], weight*mass[5], weight*mass[6], weight*mass[7]
	for _, place := range places {
		x := &strips[place]
		x[0], x[1], x[2], x[3] = x[0]+a, x[1]+b, x[2]+c, x[3]+d
		x[4], x[5], x[6], x[7] = x[4]+e, x[5]+f, x[6]+g, x[7]+h
	}
}

// expect adds the part of the evidence that does not depend on scores, for the attempts
// on one strip. It moves the item's odds on to the next.
func (e *Evidence) expect(o *odds, attempts *strip, ability, step float64) {
	var passes, moment, v0, v1, v2 float64
	odds, growth := o.first, o.growth
	for _, n := range attempts {
		fail := 1 / (1 + odds)
		expected := n * odds * fail
		variance := expected * fail
		passes += expected
		moment += expected * ability
		v0 += variance
		v1 += variance * ability
		v2 += variance * ability * ability
		odds *= growth
		ability += step
	}
	o.first = odds
	e.Slope -= moment
	e.Intercept -= passes
	e.Information.Slope += v2
	e.Information.Both += v1
	e.Information.Intercept += v0
}
