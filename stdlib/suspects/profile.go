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
	for i := range all {
		all[i] = make(profile, 0, len(members))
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

// at returns the chance of passing and its derivative in the log odds.
func (c boundedCurve) at(ability float64) (chance, rise float64) {
	const margin = 1e-12
	p, height := c.At(ability), c.ceiling-c.floor
	return max(margin, min(1-margin, c.floor+height*p)), height * p * (1 - p)
}

// fit climbs from a curve to the nearest mode with the same bounds, by Fisher
// scoring.
func (p profile) fit(model latent.Model, prior latent.Prior, c boundedCurve) boundedCurve {
	const maxSteps, tolerance = 20, 0.05
	for range maxSteps {
		before := c.Curve
		c.Curve, _ = model.Step(c.Curve, p.evidence(c), prior)
		if math.Abs(c.Slope-before.Slope)+math.Abs(c.Intercept-before.Intercept) < tolerance {
			break
		}
	}
	return c
}

func (p profile) evidence(c boundedCurve) (e latent.Evidence) {
	for _, b := range p {
		chance, rise := c.at(b.ability)
		leverage := rise / (chance * (1 - chance))
		residual, information := leverage*(b.passes-b.attempts*chance), leverage*b.attempts*rise
		e.Intercept += residual
		e.Slope += residual * b.ability
		e.Information.Intercept += information
		e.Information.Both += information * b.ability
		e.Information.Slope += information * b.ability * b.ability
	}
	return e
}

func (p profile) logLikelihood(c boundedCurve) (total float64) {
	for _, b := range p {
		chance, _ := c.at(b.ability)
		if b.passes > 0 {
			total += b.passes * math.Log(chance)
		}
		if b.passes < b.attempts {
			total += (b.attempts - b.passes) * math.Log(1-chance)
		}
	}
	return total
}
