package effects

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/assay-kernel/assay/stdlib/internal/linear"
	"github.com/assay-kernel/assay/stdlib/table"
)

const redraws = 400

// BestEffort is what showing only a model's best effort level does to its score.
type BestEffort struct {
	Model, Agent, Effort string
	Levels               int
	Score                float64
	Gain                 float64 // over the mean of its levels
	Luck                 float64 // by how much the best-looking level is expected to overstate itself
}

// bestOf finds the luck by redrawing the errors around the observed scores. It
// falls short when the levels are truly tied, as those scores are not.
func bestOf(group []cell) BestEffort {
	scores := scoresOf(group)
	means := table.Each(scores, func(s linear.Score) float64 { return s.Mean })
	top := group[floats.MaxIdx(means)]
	b := BestEffort{Model: top.setup[model], Agent: top.setup[agent], Effort: top.setup[effort], Levels: len(group), Score: top.score.Mean}
	b.Gain = b.Score - linear.Average(scores).Mean
	centred := linear.Centre(scores) // luck that all levels share favours none
	redraw(centred, func(drawn []float64) {
		best := floats.MaxIdx(drawn)
		b.Luck += (drawn[best] - centred[best].Mean) / redraws
	})
	return b
}

// redraw visits the scores as other draws of items might have given them. The
// draws come in opposite pairs, so their errors add up to nothing.
func redraw(scores []linear.Score, visit func(drawn []float64)) {
	random := rand.New(rand.NewPCG(1, 1))
	z, up, down := make([]float64, len(scores[0].Loadings)), make([]float64, len(scores)), make([]float64, len(scores))
	for range redraws / 2 {
		for i := range z {
			z[i] = random.NormFloat64()
		}
		for i, s := range scores {
			luck := floats.Dot(s.Loadings, z)
			up[i], down[i] = s.Mean+luck, s.Mean-luck
		}
		visit(up)
		visit(down)
	}
}
