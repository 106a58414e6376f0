package latent

import (
	"slices"

	"github.com/assay-kernel/assay/stdlib/table"
)

// em is the working state of a fit. A system's log-likelihood is
//
//	θ·Σ w·y·a + Σ w·y·d - Σ w·log(1 + exp(a·θ + d))
//
// over items. Only the last sum needs the grid, and systems whose cells all
// have one weight w share it. So a cycle costs cells + (systems + items)·nodes,
// plus a correction for each cell whose weight is unusual in its row.
type em struct {
	*Fit
	scores products
	passes []float64 // Σ w·y for each item
	usual  []float64 // each system's commonest weight
	unusualCells

	posteriors  []posterior
	derivatives []Evidence // the space that evidence fills
	lattice     lattice
	odds        []odds  // of each item, along the lattice
	spacing     float64 // of the lattice
	scoring     scoring
}

func newEM(f *Fit) *em {
	const startingReach = 10 // in SDs
	systems, items := f.Matrix.Size()
	f.covariances = make([]Covariance, items)
	e := &em{
		Fit: f, scores: newProducts(f.Matrix), spacing: fineSpacing, scoring: scoring{from: maxCycles},
		posteriors:  table.Each(f.Abilities, func(start Normal) posterior { return posterior{Normal: start, reach: startingReach * start.SD} }),
		derivatives: make([]Evidence, items), odds: make([]odds, items),
	}
	e.passes = e.scores.byItem(slices.Repeat([]float64{1}, systems))
	e.usual, e.unusualCells = findUnusual(f.Matrix)
	return e
}

func (e *em) cycle() {
	e.expect()
	if e.Model.Asymptotes > 0 {
		e.maximiseCells()
	} else {
		e.maximise()
	}
	e.standardise()
	e.learnPrior()
}

// maximise takes one Newton step for each item.
func (e *em) maximise() {
	evidence := e.evidence()
	for i := range evidence {
		e.Curves[i], e.covariances[i] = e.Model.Step(e.Curves[i], &evidence[i], &e.Prior)
	}
}
