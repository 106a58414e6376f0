package stats_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/assay-kernel/assay/stdlib/internal/fixture"
	"github.com/assay-kernel/assay/stdlib/stats"
)

// The expected values are R's glm and clubSandwich.
func TestLogisticWithClusters(t *testing.T) {
	m := fixture.File(t, "../compare/testdata/paired.csv")
	predictor, _ := m.ItemTable().Lookup("x")
	x := mat.NewDense(m.NumItems(), 2, nil)
	for item, value := range predictor.Numbers() {
		x.SetRow(item, []float64{1, value})
	}
	fit, err := stats.FitLogistic(x, m.Means(0))
	if err != nil {
		t.Fatal(err)
	}
	clusters, _ := m.Clusters()
	clustered, err := fit.Clustered(clusters)
	if err != nil {
		t.Fatal(err)
	}

	want := fixture.Expected[struct {
		LogLik float64
		Coef   []float64
		Model  []float64 `json:"se_model"`
		CR2    []float64 `json:"se_cr2"`
		DF     []float64 `json:"df_satterthwaite"`
	}](t, "testdata/logistic_cluster.json")
	near := func(what string, got, want float64) { fixture.Near(t, what, got, want, 1e-5*math.Abs(want)) }
	near("log-likelihood", fit.LogLikelihood, want.LogLik)
	for j := range want.Coef {
		near("coefficient", fit.Coefficients[j], want.Coef[j])
		near("standard error", fit.StdErrors[j], want.Model[j])
		near("CR2", clustered[j].StdError, want.CR2[j])
		near("df", clustered[j].DF, want.DF[j])
	}
}

func TestLogisticRefusesWhatHasNoEstimate(t *testing.T) {
	for name, x := range map[string][]float64{
		"perfect split":     {1, -2, 1, -1, 1, 1, 1, 2},
		"repeated column":   {1, 1, 1, 1, 1, 1, 1, 1},
		"missing predictor": {1, 0, 1, math.NaN(), 1, 0, 1, 1},
	} {
		if fit, err := stats.FitLogistic(mat.NewDense(4, 2, x), []float64{0, 0, 1, 1}); err == nil {
			t.Errorf("%s: got %v", name, fit.Coefficients)
		}
	}
}
