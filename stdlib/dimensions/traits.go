package dimensions

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/assay-kernel/assay/stdlib/internal/latent"
	"github.com/assay-kernel/assay/stdlib/table"
)

// traitModel is P = logistic(d + a·θ) with several traits, fitted to all the
// folds but one. A system is the vector (1, θ) and an item the vector (d, a).
type traitModel struct {
	systems, items side
}

// side is the systems or the items, with the cells as seen from that side.
type side struct {
	vectors       [][]float64
	score, weight [][]float32
	// fixed counts the leading coordinates that are not estimated. The others
	// have a normal prior.
	fixed     int
	mean      []float64
	precision *mat.SymDense
}

var errSingular = errors.New("the traits cannot be separated numerically; try fewer traits, or another Seed")

func newTraitModel(f *latent.Fit, foldOf []uint8, heldOut uint8) *traitModel {
	systems, items := f.Matrix.Size()
	t := &traitModel{systems: newSide(systems, items), items: newSide(items, systems)}
	weights := f.Matrix.Weights()
	for cell, n := range f.Matrix.Trials {
		if s, i := cell/items, cell%items; foldOf[cell] != heldOut {
			t.systems.score[s][i], t.systems.weight[s][i] = f.Matrix.Score[cell], float32(weights[n])
			t.items.score[i][s], t.items.weight[i][s] = f.Matrix.Score[cell], float32(weights[n])
		}
	}
	for s, ability := range f.Abilities {
		t.systems.vectors[s] = []float64{1, ability.Mean}
	}
	for i, c := range f.Curves {
		t.items.vectors[i] = []float64{c.Intercept, c.Slope}
	}
	t.systems.fixed = 1
	t.systems.extendPrior(latent.Normal{Mean: 0, SD: 1})
	t.items.extendPrior(f.Prior.Intercept)
	t.items.extendPrior(latent.Normal{Mean: math.Exp(f.Prior.LogSlope.Mean), SD: 1})
	return t
}

func newSide(own, others int) side {
	s := side{vectors: make([][]float64, own), precision: &mat.SymDense{}}
	for range own {
		s.score = append(s.score, make([]float32, others))
		s.weight = append(s.weight, make([]float32, others))
	}
	return s
}

// extendPrior gives a further coordinate an independent prior.
func (s *side) extendPrior(prior latent.Normal) {
	n := len(s.mean)
	grown := mat.NewSymDense(n+1, nil)
	if n > 0 {
		grown.CopySym(s.precision)
	}
	grown.SetSym(n, n, 1/(prior.SD*prior.SD))
	s.mean, s.precision = append(s.mean, prior.Mean), grown
}

func (t *traitModel) logOdds(s, i int) float64 {
	return floats.Dot(t.systems.vectors[s], t.items.vectors[i])
}

func (t *traitModel) residuals() residuals {
	systems, items := len(t.systems.vectors), len(t.items.vectors)
	r := residuals{mat.NewDense(systems, items, nil), mat.NewDense(systems, items, nil)}
	for s, weights := range t.systems.weight {
		for i, w := range weights {
			if w > 0 {
				p := latent.Logistic(t.logOdds(s, i))
				r.value.Set(s, i, math.Sqrt(float64(w))*(float64(t.systems.score[s][i])-p))
				r.variance.Set(s, i, p*(1-p))
			}
		}
	}
	return r
}

// addTrait starts a further trait from the first component of the residuals.
func (t *traitModel) addTrait() {
	systems, items := len(t.systems.vectors), len(t.items.vectors)
	_, loadings := leadingComponent(t.residuals().balance())
	for s, u := range loadings {
		t.systems.vectors[s] = append(t.systems.vectors[s], u*math.Sqrt(float64(systems)))
	}
	for i := range items {
		t.items.vectors[i] = append(t.items.vectors[i], 0)
	}
	t.systems.extendPrior(latent.Normal{Mean: 0, SD: 1})
	t.items.extendPrior(latent.Normal{Mean: 0, SD: 0.5})
}

// train alternates Newton steps for the items and the systems, learning the
// items' prior and keeping the abilities uncorrelated with variance 1.
func (t *traitModel) train(ctx context.Context) error {
	const maxSweeps, tolerance = 40, 1e-4
	last := math.Inf(1)
	for range maxSweeps {
		if err := ctx.Err(); err != nil {
			return err
		}
		var cholesky mat.Cholesky
		items, _ := t.items.step(t.systems.vectors)
		if !cholesky.Factorize(items.covariance) || cholesky.InverseTo(t.items.precision) != nil {
			return errSingular
		}
		t.items.mean = items.mean

		abilities, squares := t.systems.step(t.items.vectors)
		if !cholesky.Factorize(abilities.covariance) {
			return errSingular
		}
		t.whiten(abilities.mean, cholesky.RawU())
		if math.Abs(last-squares) < tolerance*squares {
			break
		}
		last = squares
	}
	return nil
}

// whiten maps θ to U⁻ᵀ(θ - mean), where UᵀU is its covariance, and moves the
// items so that no prediction changes.
func (t *traitModel) whiten(mean []float64, root mat.Triangular) {
	for _, system := range t.systems.vectors {
		ability := system[1:]
		floats.Sub(ability, mean)
		for j := range ability {
			for k := range j {
				ability[j] -= root.At(k, j) * ability[k]
			}
			ability[j] /= root.At(j, j)
		}
	}
	for _, item := range t.items.vectors {
		slopes := item[1:]
		item[0] += floats.Dot(slopes, mean)
		for j := range slopes {
			slopes[j] *= root.At(j, j)
			for k := j + 1; k < len(slopes); k++ {
				slopes[j] += root.At(j, k) * slopes[k]
			}
		}
	}
}

// population is the mean and covariance of a side's pooled posteriors.
type population struct {
	mean       []float64
	covariance *mat.SymDense
}

// step takes one Newton step for each of a side's vectors. It also returns the
// sum of squared residuals before the step.
func (s *side) step(others [][]float64) (pooled population, squares float64) {
	const longest = 1.5
	n, share := len(s.mean), 1/float64(len(s.vectors))
	pooled = population{make([]float64, n), mat.NewSymDense(n, nil)}
	gradient, move := mat.NewVecDense(n, nil), mat.NewVecDense(n, nil)
	curvature, cells := mat.NewSymDense(n, nil), newDesign(others, s.fixed)
	for own, vector := range s.vectors {
		free := mat.NewVecDense(n, vector[s.fixed:])
		floats.SubTo(move.RawVector().Data, s.mean, vector[s.fixed:])
		gradient.MulVec(s.precision, move)
		curvature.CopySym(s.precision)
		squares += cells.addEvidence(vector, s.score[own], s.weight[own], gradient.RawVector().Data, curvature.RawSymmetric().Data)

		// The prior makes the curvature positive definite. It is inverted in place.
		root, _ := lapack64.Potrf(curvature.RawSymmetric())
		lapack64.Potri(root)
		move.MulVec(curvature, gradient)
		free.AddScaledVec(free, longest/max(longest, move.Norm(2)), move)

		floats.AddScaled(pooled.mean, share, vector[s.fixed:])
		curvature.SymRankOne(curvature, 1, free)
		floats.AddScaled(pooled.covariance.RawSymmetric().Data, share, curvature.RawSymmetric().Data)
	}
	pooled.covariance.SymRankOne(pooled.covariance, -1, mat.NewVecDense(n, slices.Clone(pooled.mean)))
	return pooled, squares
}

// design is the other side's vectors, laid out so that each sum over a vector's cells
// is one dot product.
type design struct {
	coordinates, free [][]float64
	// products holds those of two free coordinates, for the upper triangle by rows.
	products             [][]float64
	residuals, variances []float64 // scratch space
}

func newDesign(others [][]float64, fixed int) *design {
	d := &design{residuals: make([]float64, len(others)), variances: make([]float64, len(others))}
	for j := range others[0] {
		d.coordinates = append(d.coordinates, table.Each(others, func(vector []float64) float64 { return vector[j] }))
	}
	d.free = d.coordinates[fixed:]
	for j, x := range d.free {
		for _, y := range d.free[j:] {
			d.products = append(d.products, floats.MulTo(make([]float64, len(x)), x, y))
		}
	}
	return d
}

// addEvidence adds one vector's cells to the gradient and to the upper triangle
// of the curvature.
func (d *design) addEvidence(vector []float64, scores, weights []float32, gradient, curvature []float64) (squares float64) {
	against := floats.ScaleTo(d.residuals, -vector[0], d.coordinates[0]) // the log odds of failing, and then the odds
	for j, x := range d.coordinates[1:] {
		floats.AddScaled(against, -vector[j+1], x)
	}
	for o, z := range against { // in a loop of its own, successive calls overlap
		against[o] = math.Exp(z)
	}
	for o, odds := range against {
		p, weight := 1/(1+odds), float64(weights[o])
		residual := float64(scores[o]) - p
		squares += residual * residual * observed(weight)
		d.residuals[o], d.variances[o] = weight*residual, weight*p*(1-p)
	}
	products := d.products
	for j, x := range d.free {
		gradient[j] += floats.Dot(d.residuals, x)
		for k := j; k < len(d.free); k++ {
			curvature[j*len(d.free)+k] += floats.Dot(d.variances, products[0])
			products = products[1:]
		}
	}
	return squares
}

// observed is 0 for a cell without weight, and otherwise 1: no cell weighs less than one trial.
func observed(weight float64) float64 { return min(weight, 1) }
