package dimensions

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/assay-kernel/assay/stdlib/internal/latent"
	"github.com/assay-kernel/assay/stdlib/internal/parallel"
	"github.com/assay-kernel/assay/stdlib/stats"
)

// Two systems may be versions of one if their residuals correlate above the first
// of these. Above the second, shared traits are no likely explanation.
const (
	nearCopyCorrelation  = 0.3
	plainCopyCorrelation = 0.75
)

// pair is two rows of a matrix, the abler first.
type pair struct {
	kept, aside int
	correlation float64
	items       int // that both ran
}

// findNearCopies returns pairs of systems whose surprises agree, most alike
// first. No system is set aside twice.
func findNearCopies(ctx context.Context, f *latent.Fit) ([]pair, error) {
	r, shared := residualsOf(f), newOverlap(f.Matrix)
	candidates, err := r.alikePairs(ctx, shared, f.Abilities)
	if err != nil || len(candidates) == 0 {
		return nil, err
	}
	balanced := r.balance()
	loadings := leadingLoadings(balanced, maxTraits-1)
	var pairs []pair
	settled := make([]bool, len(f.Abilities))
	for _, p := range candidates {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if settled[p.kept] || settled[p.aside] {
			continue
		}
		// Systems that are alike only in further traits are no copies, and setting
		// them aside would hide what the test looks for.
		most := max(nearCopyCorrelation, 2*p.correlation/3)
		if p.correlation > plainCopyCorrelation || ownCorrelation(balanced, shared, loadings, p, most) > most {
			pairs = append(pairs, p)
		} else {
			settled[p.kept] = true
		}
		settled[p.aside] = true
	}
	return pairs, nil
}

// alikeBeyondTraits keeps the copies that are still alike in the residuals of a
// model with several traits.
func alikeBeyondTraits(ctx context.Context, f *latent.Fit, traits int, copies []NearCopy) ([]NearCopy, error) {
	model := newTraitModel(f, make([]uint8, len(f.Matrix.Trials)), 1) // no cell is in that fold
	for range traits - 1 {
		model.addTrait()
		if err := model.train(ctx); err != nil {
			return nil, err
		}
	}
	rest, names := model.residuals().value, f.Matrix.SystemIDs()
	shared := newOverlap(f.Matrix)
	return slices.DeleteFunc(copies, func(c NearCopy) bool {
		return shared.correlation(rest, slices.Index(names, c.System), slices.Index(names, c.Of)) <= nearCopyCorrelation
	}), nil
}

// overlap compares two systems on the items that both ran. Counting the others
// would make a copy with gaps look unlike its original.
type overlap struct {
	matrix   *latent.Matrix
	complete bool
}

func newOverlap(m *latent.Matrix) overlap { return overlap{m, m.Complete()} }

// mask is 1 for the items that two systems both ran, and 0 for the others.
func (o overlap) mask(s, t int) []float64 {
	_, first := o.matrix.Row(s)
	_, second := o.matrix.Row(t)
	mask := make([]float64, len(first))
	for i := range mask {
		mask[i] = float64(min(first[i], second[i], 1))
	}
	return mask
}

// correlation is the cosine between two rows of residuals, and 0 if they share no item.
func (o overlap) correlation(r *mat.Dense, s, t int) float64 {
	x, y := r.RawRowView(s), r.RawRowView(t)
	if o.complete {
		return cosine(x, y)
	}
	_, first := o.matrix.Row(s)
	_, second := o.matrix.Row(t)
	var xx, yy float64
	for i := range x {
		both := float64(min(first[i], second[i], 1))
		xx, yy = xx+both*x[i]*x[i], yy+both*y[i]*y[i]
	}
	if xx*yy == 0 {
		return 0
	}
	return floats.Dot(x, y) / math.Sqrt(xx*yy)
}

// alikePairs returns the pairs whose residuals correlate highly and beyond
// chance, most alike first.
func (r residuals) alikePairs(ctx context.Context, shared overlap, abilities []latent.Normal) ([]pair, error) {
	systems := len(abilities)
	surprise := math.Log(float64(systems*(systems-1)/2) / stats.Alpha) // Bonferroni
	found := make([][]pair, systems)
	err := parallel.For(ctx, systems, func(s int) error {
		for t := range s {
			if !(r.surprise(s, t) > surprise) { // which costs less than the correlation
				continue
			}
			if p := (pair{kept: t, aside: s, correlation: shared.correlation(r.value, s, t)}); p.correlation > nearCopyCorrelation {
				p.items = int(floats.Sum(shared.mask(s, t)))
				if abilities[s].Mean > abilities[t].Mean {
					p.kept, p.aside = s, t
				}
				found[s] = append(found[s], p)
			}
		}
		return nil
	})
	pairs := slices.Concat(found...)
	slices.SortStableFunc(pairs, func(a, b pair) int { return latent.Compare(b.correlation, a.correlation) })
	return pairs, err
}

func cosine(x, y []float64) float64 {
	return floats.Dot(x, y) / math.Sqrt(floats.Dot(x, x)*floats.Dot(y, y))
}

// surprise bounds from below -log of the chance that independent systems agree
// as much as two do, by Bennett's inequality. A normal approximation would pair
// up weak systems that share one or two lucky passes.
func (r residuals) surprise(s, t int) float64 {
	agreement := floats.Dot(r.value.RawRowView(s), r.value.RawRowView(t))
	if agreement <= 0 {
		return 0
	}
	return bennett(agreement, floats.Dot(r.variance.RawRowView(s), r.variance.RawRowView(t)))
}

// bennett is the exponent of Bennett's bound on a sum of terms of at most 1.
func bennett(sum, variance float64) float64 {
	u := sum / variance
	return variance * ((1+u)*math.Log1p(u) - u)
}

// leadingLoadings returns the systems' loadings on the first few components.
func leadingLoadings(r *mat.Dense, components int) [][]float64 {
	rest, all := mat.DenseCopyOf(r), make([][]float64, components)
	for k := range all {
		_, all[k] = leadingComponent(rest)
		byItem := combineRows(rest, all[k])
		for s, loading := range all[k] {
			floats.AddScaled(rest.RawRowView(s), -loading, byItem)
		}
	}
	return all
}

// ownCorrelation is a pair's partial correlation given the leading components,
// as other systems show them. Those that correlate with either of the pair above
// kinship are its family, and have no say.
func ownCorrelation(r *mat.Dense, shared overlap, loadings [][]float64, p pair, kinship float64) float64 {
	x, y := slices.Clone(r.RawRowView(p.kept)), slices.Clone(r.RawRowView(p.aside))
	mask := shared.mask(p.kept, p.aside)
	floats.Mul(x, mask)
	floats.Mul(y, mask)
	outsider := make([]float64, len(loadings[0]))
	for s := range outsider {
		if max(shared.correlation(r, s, p.kept), shared.correlation(r, s, p.aside)) <= kinship {
			outsider[s] = 1
		}
	}
	var components [][]float64
	for _, loading := range loadings {
		component := combineRows(r, floats.MulTo(make([]float64, len(loading)), loading, outsider))
		floats.Mul(component, mask)
		for _, earlier := range components {
			projectOut(component, earlier)
		}
		projectOut(x, component)
		projectOut(y, component)
		components = append(components, component)
	}
	return cosine(x, y)
}

func projectOut(x, direction []float64) {
	if squares := floats.Dot(direction, direction); squares > 0 {
		floats.AddScaled(x, -floats.Dot(x, direction)/squares, direction)
	}
}
