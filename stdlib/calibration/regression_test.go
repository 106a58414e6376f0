package calibration

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/assay-kernel/assay/stdlib/internal/fixture"
	"github.com/assay-kernel/assay/stdlib/internal/latent"
	"github.com/assay-kernel/assay/stdlib/stats"
)

// Neither predictor has an effect. One varies by item, and one by cluster.
func TestLogisticRegression(t *testing.T) {
	for name, sizes := range map[string][]int{
		"20 equal clusters":  slices.Repeat([]int{10}, 20),
		"8 unequal clusters": {40, 16, 10, 8, 6, 5, 3, 2},
	} {
		study(t, name, func(random *rand.Rand, c *tally) {
			var x, y []float64
			var clusters []int
			for cluster, size := range sizes {
				luck, trait := 0.5*random.NormFloat64(), random.NormFloat64()
				for range size {
					x = append(x, 1, random.NormFloat64(), trait)
					y, clusters = append(y, float64(binomial(random, 1, latent.Logistic(luck)))), append(clusters, cluster)
				}
			}
			slopes := fixture.Must(fixture.Must(stats.FitLogistic(mat.NewDense(len(y), 3, x), y)).Clustered(clusters))
			c.alarm("a predictor of items", slopes[1].PValue() <= stats.Alpha)
			c.alarm("a predictor of clusters", slopes[2].PValue() <= stats.Alpha)
		})
	}
}
