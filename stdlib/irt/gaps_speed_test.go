package irt_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/assay-kernel/assay/stdlib/internal/fixture"
	"github.com/assay-kernel/assay/stdlib/irt"
	"github.com/assay-kernel/assay/stdlib/simulate"
)

// BenchmarkGaps fits simulated benchmarks, complete and with 30% of the results missing.
func BenchmarkGaps(b *testing.B) {
	for _, size := range [][2]int{{130, 500}, {20, 10_000}, {1000, 1000}, {400, 14_000}} {
		for _, missing := range []float64{0, 0.3} {
			b.Run(fmt.Sprintf("%dx%d/%.0f%%", size[0], size[1], 100*missing), func(b *testing.B) {
				m := fixture.Must(simulate.New(simulate.Options{Systems: size[0], Items: size[1], Missing: missing, Seed: 1})).Responses
				start := time.Now()
				m.Coverage() // which decides the ranking, once for all analyses
				coverage := time.Since(start)
				for b.Loop() {
					b.ReportMetric(float64(fixture.Must(irt.Fit(b.Context(), m, irt.Options{})).Cycles), "cycles")
				}
				b.ReportMetric(coverage.Seconds(), "coverage-s")
			})
		}
	}
}
