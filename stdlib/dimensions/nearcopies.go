package dimensions

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/assay-kernel/assay/stdlib/internal/latent"
	"github.com/assay-kernel/assay/stdlib/stats"
)

// nearCopyCorrelation is the residual correlation above which two systems count
// as versions of one.
const nearCopyCorrelation = 0.3

// pair is two rows of a matrix, the abler first.
type pair struct {
	kept, aside int
	correlation float64
}

// findNearCopies returns pairs of systems whose surprises agree, most alike
// first, such that leaving out the second of each leaves no such pair.
func findNearCopies(ctx context.Context, f *latent.Fit) ([]pair, error) {
	raw, narrow := residualsOf(f), withoutBroadComponents(residualsOf(f).balance())
	systems := len(f.Abilities)
	surprise := math.Log(float64(systems*(systems-1)/2) / stats.Alpha) // Bonferroni
	found := make([][]pair, systems)
	err := latent.Parallel(ctx, systems, func(s int) error {
		for t := range s {
			r := cosine(raw.value, s, t)
			// Most of the likeness must be the pair's own, and beyond chance.
			if r > nearCopyCorrelation && cosine(narrow, s, t) > max(nearCopyCorrelation, 2*r/3) && raw.surprise(s, t) > surprise {
				p := pair{kept: t, aside: s, correlation: r}
				if f.Abilities[s].Mean > f.Abilities[t].Mean {
					p.kept, p.aside = s, t
				}
				found[s] = append(found[s], p)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}

	candidates := slices.Concat(found...)
	slices.SortStableFunc(candidates, func(a, b pair) int { return cmp.Compare(b.correlation, a.correlation) })
	var pairs []pair
	aside := make([]bool, systems)
	for _, p := range candidates {
		if !aside[p.kept] && !aside[p.aside] {
			aside[p.aside] = true
			pairs = append(pairs, p)
		}
	}
	return pairs, nil
}

func cosine(m *mat.Dense, s, t int) float64 {
	x, y := m.RawRowView(s), m.RawRowView(t)
	return floats.Dot(x, y) / math.Sqrt(floats.Dot(x, x)*floats.Dot(y, y))
}

// surprise bounds from below -log of the chance that independent systems agree
// as much as two do, by Bennett's inequality. A normal approximation would pair
// up weak systems that share one or two lucky passes.
func (r residuals) surprise(s, t int) float64 {
	variance := floats.Dot(r.variance.RawRowView(s), r.variance.RawRowView(t))
	u := floats.Dot(r.value.RawRowView(s), r.value.RawRowView(t)) / variance
	return variance * ((1+u)*math.Log1p(u) - u)
}

// withoutBroadComponents removes, in place, the leading components that many
// systems share. Those are further traits, and systems that are alike only in
// them are no copies: setting them aside would hide what the test looks for.
func withoutBroadComponents(r *mat.Dense) *mat.Dense {
	systems, _ := r.Dims()
	for range maxTraits - 1 {
		_, loadings := leadingComponent(r)
		// 1/Σu⁴ counts the systems involved: 2 for a pair, and about a third of
		// them all for a normally distributed trait.
		fourth := 0.0
		for _, u := range loadings {
			fourth += u * u * u * u
		}
		if 1/fourth < max(6, float64(systems)/8) {
			break
		}
		byItem := combineRows(r, loadings)
		for s, u := range loadings {
			floats.AddScaled(r.RawRowView(s), -u, byItem)
		}
	}
	return r
}
