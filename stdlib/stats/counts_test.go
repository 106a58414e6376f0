package stats_test

import (
	"math"
	"os"
	"slices"
	"testing"

	"github.com/assay-kernel/assay/stdlib/internal/fixture"
	"github.com/assay-kernel/assay/stdlib/stats"
	"github.com/assay-kernel/assay/stdlib/table"
)

// The expected values invert SciPy 1.18's hypergeom.
func TestHypergeometric(t *testing.T) {
	for _, c := range [][5]int{{12, 100, 500, 35, 96}, {0, 50, 500, 0, 33}, {30, 30, 66, 61, 66}, {30, 66, 66, 30, 30}} {
		got := stats.Hypergeometric(c[0], c[1], c[2])
		fixture.Near(t, "low", got.Low*float64(c[2]), float64(c[3]), 1e-9)
		fixture.Near(t, "high", got.High*float64(c[2]), float64(c[4]), 1e-9)
	}
}

// The expected value is SciPy's spearmanr.
func TestSpearmanWithTies(t *testing.T) {
	fixture.Near(t, "rho", stats.Spearman([]float64{1, 2, 2, 4, 5, 7, 6}, []float64{2, 1, 4, 4, 6, 5, 9}).Estimate, 0.8090909090909091, 1e-12)
	if few := []float64{1, 2, 3, 4, 5}; stats.Spearman(few, few).Low > 0.5 {
		t.Errorf("five systems in order look certain: %v", stats.Spearman(few, few))
	}
}

// The expected value is R's, by lchoose.
func TestPassAtKDoesNotOverflow(t *testing.T) {
	fixture.Near(t, "pass@1000", 1-stats.AllOf(1997, 2000, 1000), 0.875187594, 1e-8)
}

// HC2 is statsmodels 0.14's. CR2 and its degrees of freedom were computed from
// their definitions, with full matrices in NumPy.
func TestSlope(t *testing.T) {
	rows := fixture.Table(t, string(fixture.Must(os.ReadFile("../compare/testdata/paired.csv"))))
	numbers := func(name string) []float64 { return fixture.Must(rows.Column(name)).Numbers() }
	y, x, controls := numbers("A"), numbers("x"), [][]float64{numbers("B"), numbers("B")}
	plain := stats.Slope(y, x, controls, nil)
	fixture.Near(t, "slope", plain.Mean, -0.09428147970241552, 1e-10)
	fixture.Near(t, "HC2", plain.StdError, 0.027997490594593277, 1e-10)

	names := fixture.Must(rows.Column("cluster"))
	clustered := stats.Slope(y, x, controls, table.Each(names.Texts(), func(name string) int { return slices.Index(names.Levels(), name) }))
	fixture.Near(t, "CR2", clustered.StdError, 0.01848121912184591, 1e-10)
	fixture.Near(t, "df", clustered.DF, 3.6825315354658, 1e-8)

	if e := stats.Slope(y, x, [][]float64{x}, nil); !math.IsNaN(e.Mean) {
		t.Errorf("a slope that its control repeats is %v", e)
	}
}
