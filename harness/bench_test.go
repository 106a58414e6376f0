package harness

import (
	"os/exec"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/assay-kernel/assay/harness/engine/docker/dockertest"
	"github.com/assay-kernel/assay/harness/engine/enginetest"
	"github.com/assay-kernel/assay/harness/internal/bash"
	"github.com/assay-kernel/assay/stdlib/progress"
	"github.com/assay-kernel/assay/stdlib/testenv"
)

// BenchmarkOverhead alternates a whole evaluation of one patch with `docker run`
// of the same commands. The tests take no time, so that all is overhead.
func BenchmarkOverhead(b *testing.B) {
	on, cli := dockertest.Engine(b), testenv.Program(b, "docker")
	tasks := quickTask("")
	plan := must(NewPlan(tasks, must(tasks.Gold()), Options{SkipStrict: true, Containers: ContainerOptions{Fresh: true}}))
	image := must(plan.Run(b.Context(), on)).Attempts[0].Image
	script := "cd /testbed; printf %s " + bash.Quote(goldPatch()) + " | git apply --verbose\nset -uxo pipefail\n" + tasks.Tasks()[0].Script
	var ours, bare []float64
	for b.Loop() {
		start := time.Now()
		must(plan.Run(b.Context(), on))
		ours, start = append(ours, time.Since(start).Seconds()), time.Now()
		must(exec.Command(cli, "run", "--rm", "--network=none", image, "bash", "-c", script).CombinedOutput())
		bare = append(bare, time.Since(start).Seconds())
	}
	b.ReportMetric(1000*median(ours), "assay-ms")
	b.ReportMetric(1000*median(bare), "docker-run-ms")
	b.ReportMetric(median(ours)/median(bare), "ratio")
}

// BenchmarkAttempt gives the median time that each engine adds to an attempt,
// from asking for its container until that is gone. The tests take no time, and
// the image is in place.
func BenchmarkAttempt(b *testing.B) {
	for name, find := range map[string]func(testing.TB) enginetest.Target{"docker": enginetest.Docker, "kubernetes": enginetest.Kubernetes} {
		b.Run(name, func(b *testing.B) {
			on, tasks := find(b).Connect(b), quickTask("")
			it := must(NewPlan(tasks, must(tasks.Gold()), Options{})).items[0]
			job := newJob(it.task, must(on.Prepare(b.Context(), it.image)), trial{run: 1, patch: goldPatch()}, ContainerOptions{}.withDefaults())
			job.Owner = uuid.NewString()
			must(on.Run(b.Context(), job))
			var seconds []float64
			for b.Loop() {
				start := time.Now()
				must(on.Run(b.Context(), job))
				seconds = append(seconds, time.Since(start).Seconds())
			}
			b.ReportMetric(median(seconds), "median-s")
			b.ReportMetric(slices.Max(seconds), "max-s")
			if err := on.Sweep(b.Context(), job.Owner); err != nil {
				b.Error(err)
			}
		})
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// BenchmarkMemory reports the live heap after 20 and after 200 attempts that
// each print 1 MiB.
func BenchmarkMemory(b *testing.B) {
	on := dockertest.Engine(b)
	tasks := quickTask("yes $(seq 25) | head -c 1048576; echo")
	ctx := progress.With(b.Context(), func(u progress.Update) {
		if unit := map[int]string{20: "MiB-after-20", 200: "MiB-after-200"}[u.Done]; unit != "" {
			var memory runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.HeapAlloc)/(1<<20), unit)
		}
	})
	for b.Loop() {
		must(must(NewPlan(tasks, must(tasks.Gold()), Options{Runs: 200, SkipStrict: true, Containers: ContainerOptions{Workers: 1, Fresh: true}})).Run(ctx, on))
	}
}
