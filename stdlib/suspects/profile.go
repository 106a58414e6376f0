package suspects

import (
	"maps"
	"math"
	"slices"

	"github.com/assay-kernel/assay/stdlib/internal/latent"
)

// profile is one item's results, summed over narrow bands of ability so that
// trying a curve costs the same for any number of systems.
type profile []band

// band is the results of some systems, and their mean ability.
type band struct {
	ability, attempts, passes float64
}

func (b *band) add(ability, score, weight float64) {
	b.attempts += weight
	b.passes += weight * score
	b.ability += (ability - b.ability) * weight / b.attempts
}

func (b *band) rate() float64 { return min(1, b.passes/b.attempts) }

const bandWidth = 0.2 // in SDs of ability

func profiles(f *latent.Fit) []profile {
	members := map[int][]int{}
	for s, ability := range f.Abilities {
		key := int(math.Floor(ability.Mean / bandWidth))
		members[key] = append(members[key], s)
	}
	weights := f.Matrix.Weights()
	all := make([]profile, len(f.Curves))
	space := make(profile, len(all)*len(members))
	for i := range all {
		all[i] = space[i*len(members):][:0:len(members)]
	}
	bands := make([]band, len(all))
	for _, key := range slices.Sorted(maps.Keys(members)) {
		clear(bands)
		for _, s := range members[key] {
			scores, trials := f.Matrix.Row(s)
			for i, n := range trials {
				if n > 0 {
					bands[i].add(f.Abilities[s].Mean, float64(scores[i]), weights[n])
				}
			}
		}
		for i, b := range bands {
			if b.attempts > 0 {
				all[i] = append(all[i], b)
			}
		}
	}
	return all
}

// boundedCurve is a logistic curve squeezed between a floor and a ceiling.
type boundedCurve struct {
	latent.Curve
	bounds
}

// oddsAgainst appends the odds of failing on the unbounded curve, for each band. Calls of
// exp overlap in a loop that does nothing else.
func (p profile) oddsAgainst(space []float64, c latent.Curve) []float64 {
	for k := range p {
		space = append(space, math.Exp(-(c.Slope*p[k].ability + c.Intercept)))
	}
	return space
}

const usualBands = 40

// at returns the chance of passing and its derivative in the log odds.
func (b bounds) at(oddsAgainst float64) (chance, rise float64) {
	const margin = 1e-12
	p, height := 1/(1+oddsAgainst), b.ceiling-b.floor
	if chance = b.floor + height*p; chance < margin {
		chance = margin
	} else if chance > 1-margin {
		chance = 1 - margin
	}
	return chance, height * p * (1 - p)
}

// fit climbs from a curve to the nearest mode with the same bounds, by Fisher
// scoring.
func (p profile) fit(model latent.Model, prior latent.Prior, c boundedCurve) boundedCurve {
	const maxSteps, tolerance = 20, 0.05
	for range maxSteps {
		before, evidence := c.Curve, p.evidence(c)
		c.Curve, _ = model.Step(c.Curve, &evidence, &prior)
		if math.Abs(c.Slope-before.Slope)+math.Abs(c.Intercept-before.Intercept) < tolerance {
			break
		}
	}
	return c
}

func (p profile) evidence(c boundedCurve) latent.Evidence {
	var intercept, slope, v0, v1, v2 float64
	for k, odds := range p.oddsAgainst(make([]float64, 0, usualBands), c.Curve) {
		b := &p[k]
		chance, rise := c.at(odds)
		leverage := rise / (chance * (1 - chance))
		residual, information := leverage*(b.passes-b.attempts*chance), leverage*b.attempts*rise
		intercept, slope = intercept+residual, slope+residual*b.ability
		v0, v1, v2 = v0+information, v1+information*b.ability, v2+information*b.ability*b.ability
	}
	return latent.Evidence{Slope: slope, Intercept: intercept, Information: latent.Covariance{Slope: v2, Both: v1, Intercept: v0}}
}

// logLikelihood gathers the chances of single results into one product, since with few
// systems nearly all are single and logarithms would take most of the time.
func (p profile) logLikelihood(c boundedCurve) (total float64) {
	const nearUnderflow = 1e-250
	product := 1.0
	add := func(count, chance float64) {
		if count == 1 && product > nearUnderflow {
			product *= chance
		} else if count > 0 {
			total += count * math.Log(chance)
		}
	}
	for k, odds := range p.oddsAgainst(make([]float64, 0, usualBands), c.Curve) {
		chance, _ := c.at(odds)
		add(p[k].passes, chance)
		add(p[k].attempts-p[k].passes, 1-chance)
	}
	return total + math.Log(product)
}

// trend is the z statistic of the score test that the pass rate changes with ability.
// Unlike a fitted discrimination, it can be negative.
func (p profile) trend() float64 {
	var attempts, passes, sum, squares, products float64
	for _, b := range p {
		attempts, passes = attempts+b.attempts, passes+b.passes
		sum, squares, products = sum+b.attempts*b.ability, squares+b.attempts*b.ability*b.ability, products+b.passes*b.ability
	}
	rate := passes / attempts
	variance := rate * (1 - rate) * (squares - sum*sum/attempts)
	if !(variance > 1e-9) {
		return 0
	}
	return (products - rate*sum) / math.Sqrt(variance)
}
