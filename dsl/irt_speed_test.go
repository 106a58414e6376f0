//go:build linux

package dsl_test

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/assay-kernel/assay/dsl"
	"github.com/assay-kernel/assay/stdlib/irt"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/simulate"
)

// The timings in docs/performance.md come from this file; that page has the commands.

func usage(b *testing.B) (cpuSeconds, peakMB float64) {
	var used syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &used); err != nil {
		b.Fatal(err)
	}
	return float64(used.Utime.Nano()+used.Stime.Nano()) / 1e9, float64(used.Maxrss) / 1024
}

// timed returns the mean CPU and wall seconds of some calls.
func timed(b *testing.B, calls int, work func()) (cpu, wall float64) {
	before, _ := usage(b)
	start := time.Now()
	for range calls {
		work()
	}
	after, _ := usage(b)
	return (after - before) / float64(calls), time.Since(start).Seconds() / float64(calls)
}

func mustFit(b *testing.B, m *responses.Responses, options irt.Options) *irt.Result {
	fit, err := irt.Fit(b.Context(), m, options)
	if err != nil {
		b.Fatal(err)
	}
	return fit
}

func simulatedResponses(b *testing.B, systems, items int) *responses.Responses {
	benchmark, err := simulate.New(simulate.Options{Systems: systems, Items: items})
	if err != nil {
		b.Fatal(err)
	}
	return benchmark.Responses
}

// BenchmarkBesideR gives each program one thread, and times the fit alone.
func BenchmarkBesideR(b *testing.B) {
	if _, err := exec.LookPath("Rscript"); err != nil {
		b.Skip("needs Rscript, with the packages mirt and TAM")
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	for _, m := range []*responses.Responses{dsl.NewEnv(b.Context).Load("swe-bench-verified").Raw(), simulatedResponses(b, 1000, 1000)} {
		path := filepath.Join(b.TempDir(), "matrix.txt")
		if err := os.WriteFile(path, bareMatrix(m), 0o600); err != nil {
			b.Fatal(err)
		}
		for _, model := range []string{"2pl", "rasch"} {
			fmt.Printf("%d x %d, %s\n", m.NumSystems(), m.NumItems(), model)
			peer := min(timeR(b, path, "mirt", model), timeR(b, path, "TAM", model))
			for _, prior := range []string{"learned", "none"} {
				converged := false
				cpu, wall := timed(b, 10, func() { converged = mustFit(b, m, irt.Options{Model: model, Prior: prior}).Converged })
				fmt.Printf("  assay, prior %s: %.4f s CPU, %.4f s wall, converged %v; %.0f times as fast\n", prior, cpu, wall, converged, peer/cpu)
			}
		}
	}
}

func bareMatrix(m *responses.Responses) (text []byte) {
	for s := range m.NumSystems() {
		text = fmt.Appendln(text, strings.Trim(fmt.Sprint(m.Means(s)), "[]"))
	}
	return text
}

// timeR returns the CPU seconds of a fit, which is stopped after a minute of them.
func timeR(b *testing.B, path, library, model string) float64 {
	command := exec.CommandContext(b.Context(), "Rscript", "testdata/peers.R", path, library, model, "60")
	command.Env = append(os.Environ(), "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1")
	output, err := command.CombinedOutput()
	_, result, _ := strings.Cut(string(output), "RESULT")
	cpu, wall, status := math.NaN(), math.NaN(), ""
	if _, unread := fmt.Sscan(result, &cpu, &wall, &status); err != nil || unread != nil {
		b.Fatalf("%s: %v\n%s", library, err, output)
	}
	fmt.Printf("  %s: %.2f s CPU, %.2f s wall, %s\n", library, cpu, wall, status)
	return cpu
}

// BenchmarkLarge times the default fit with its report. The peak is the whole
// process's, the simulated responses included.
func BenchmarkLarge(b *testing.B) {
	for _, size := range [][2]int{{1250, 7500}, {2500, 15000}, {5000, 30000}} {
		m := simulatedResponses(b, size[0], size[1])
		debug.FreeOSMemory()
		var fit *irt.Result
		cpu, wall := timed(b, 1, func() {
			fit = mustFit(b, m, irt.Options{})
			fit.Report()
		})
		_, peak := usage(b)
		fmt.Printf("%d x %d: %.2f s CPU, %.2f s wall, %.0f ns a cell, peak %.0f MB, converged %v in %d cycles\n",
			size[0], size[1], cpu, wall, 1e9*cpu/float64(size[0]*size[1]), peak, fit.Converged, fit.Cycles)
	}
}
