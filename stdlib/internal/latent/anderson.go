package latent

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Anderson speeds up a fixed-point iteration by mixing its latest results in
// the proportions that would cancel their moves (Walker and Ni 2011).
type Anderson struct {
	result, move []float64 // of the last cycle that was accepted
	// Differences between the results, and the moves, of successive cycles.
	results, moves [][]float64
}

const (
	andersonMemory = 6
	// Far from the fixed point the iteration is not linear enough to mix.
	andersonReach = 0.3
	longestLeap   = 1.0
)

// Next returns where to start the next cycle, given that the last led from one
// point to another.
func (a *Anderson) Next(from, to []float64) []float64 {
	move := difference(to, from)
	if len(a.moves) > 0 && floats.Norm(move, 2) > 2*floats.Norm(a.move, 2) {
		retreat := a.result
		*a = Anderson{}
		return retreat
	}
	if largest(move) > andersonReach {
		*a = Anderson{}
	}
	if a.result != nil {
		oldest := max(0, len(a.moves)+1-andersonMemory)
		a.results = append(a.results[oldest:], difference(to, a.result))
		a.moves = append(a.moves[oldest:], difference(move, a.move))
	}
	a.result, a.move = to, move

	leap := make([]float64, len(to))
	for k, share := range a.shares() {
		floats.AddScaled(leap, -share, a.results[k])
	}
	// A leap against the direction of travel heads for a fixed point that the
	// plain iteration is leaving: a saddle, not a maximum.
	if floats.Dot(leap, move) < -floats.Dot(move, move) {
		a.results, a.moves = nil, nil
		return to
	}
	mixed := slices.Clone(to)
	floats.AddScaled(mixed, longestLeap/max(longestLeap, largest(leap)), leap)
	return mixed
}

// shares regresses the last move on the differences between moves.
func (a *Anderson) shares() []float64 {
	n := len(a.moves)
	if n == 0 {
		return nil
	}
	gram, target := mat.NewSymDense(n, nil), mat.NewVecDense(n, nil)
	for j, x := range a.moves {
		target.SetVec(j, floats.Dot(x, a.move))
		for k, y := range a.moves[:j] {
			gram.SetSym(j, k, floats.Dot(x, y))
		}
		gram.SetSym(j, j, floats.Dot(x, x)*(1+1e-8))
	}
	var cholesky mat.Cholesky
	if !cholesky.Factorize(gram) || cholesky.SolveVecTo(target, target) != nil {
		return nil
	}
	return target.RawVector().Data
}

func difference(x, y []float64) []float64 { return floats.SubTo(make([]float64, len(x)), x, y) }

func largest(x []float64) float64 { return max(floats.Max(x), -floats.Min(x)) }
