package card_test

import (
	"fmt"
	"runtime/debug"
	"syscall"
	"testing"
	"time"

	"github.com/assay-kernel/assay/stdlib/card"
	"github.com/assay-kernel/assay/stdlib/internal/fixture"
	"github.com/assay-kernel/assay/stdlib/simulate"
)

// BenchmarkWide makes the cards of simulated benchmarks. A sound one lets the tests stop
// early. A flawed one, with broken items and two traits, makes them run to the end.
// With gaps as well, most sections are assessed twice.
// Each round has other data, since chance decides when a test stops.
// Peak memory is the whole process's so far, so the sizes rise.
func BenchmarkWide(b *testing.B) {
	for _, size := range [][2]int{{130, 500}, {20, 10_000}, {400, 1_400}, {130, 5_000}, {20, 100_000}, {400, 14_000}} {
		sound := simulate.Options{Systems: size[0], Items: size[1]}
		flawed := sound
		flawed.Traits, flawed.Correlation, flawed.Random, flawed.Reversed = 2, 0.7, size[1]/50, size[1]/50
		gaps := flawed
		gaps.Missing = 0.3
		for k, options := range []simulate.Options{sound, flawed, gaps} {
			b.Run(fmt.Sprintf("%dx%d/%s", size[0], size[1], []string{"sound", "flawed", "gaps"}[k]), func(b *testing.B) {
				var cpu, slowest time.Duration
				for options.Seed = 1; b.Loop(); options.Seed++ {
					b.StopTimer()
					m := fixture.Must(simulate.New(options)).Responses
					debug.FreeOSMemory()
					before, _ := usage()
					start := time.Now()
					b.StartTimer()
					fixture.Must(card.Make(b.Context(), m, card.Options{}))
					after, _ := usage()
					cpu, slowest = cpu+after-before, max(slowest, time.Since(start))
				}
				_, peak := usage()
				b.ReportMetric(cpu.Seconds()/float64(b.N), "cpu-s")
				b.ReportMetric(slowest.Seconds(), "slowest-s")
				b.ReportMetric(peak, "peak-MB")
			})
		}
	}
}

func usage() (cpu time.Duration, peakMB float64) {
	var used syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &used) // the arguments are valid
	return time.Duration(used.Utime.Nano() + used.Stime.Nano()), float64(used.Maxrss) * 1024 / 1e6
}
