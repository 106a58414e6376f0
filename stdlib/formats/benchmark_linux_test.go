package formats_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/assay-kernel/assay/stdlib/formats"
	"github.com/assay-kernel/assay/stdlib/testenv"
)

// The rows are shuffled, which is the slower order for both readers.
const writeWithPandas = `
import sys, numpy as np, pandas as pd
rows, items = int(sys.argv[2]), 10_000
rng = np.random.default_rng(1)
cell = rng.permutation(rows)
def ids(codes, count, form):
    return pd.Categorical.from_codes(codes, [form % i for i in range(count)]).astype(str)
pd.DataFrame({"system": ids(cell // items, rows // items, "system-%d"), "item": ids(cell % items, items, "acme__web-%d"),
    "score": rng.integers(0, 2, rows)}).to_parquet(sys.argv[1])`

const pivotWithPandas = `
import sys, time, pandas as pd, pyarrow.parquet
wall, cpu = time.perf_counter(), time.process_time()
pd.read_parquet(sys.argv[1]).pivot(index="system", columns="item", values="score")
print(time.perf_counter() - wall, time.process_time() - cpu)
print(open("/proc/self/status").read())`

// BenchmarkLongParquet loads a file that pandas wrote, then has pandas read and
// pivot it. Run it alone, since peak memory is the whole process's.
func BenchmarkLongParquet(b *testing.B) {
	python := testenv.Program(b, "python3")
	for _, rows := range []int{1e6, 1e7} {
		b.Run(fmt.Sprint(rows, " rows"), func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "long.parquet")
			if out, err := exec.Command(python, "-c", writeWithPandas, path, strconv.Itoa(rows)).CombinedOutput(); err != nil {
				b.Fatalf("%v: %s", err, out)
			}
			runtime.GC()
			start := cpuTime()
			for b.Loop() {
				if m, err := formats.Read(b.Context(), path, formats.Options{}); err != nil || m.NumSystems()*m.NumItems() != rows {
					b.Fatal(err)
				}
			}
			b.ReportMetric((cpuTime()-start).Seconds()/float64(b.N), "cpu-s")
			status, _ := os.ReadFile("/proc/self/status")
			b.ReportMetric(peakMB(status), "peak-MB")

			var wall, cpu float64
			out, err := exec.Command(python, "-c", pivotWithPandas, path).Output()
			if _, scanErr := fmt.Sscan(string(out), &wall, &cpu); err != nil || scanErr != nil {
				b.Fatal(err, scanErr)
			}
			b.ReportMetric(wall, "pandas-s")
			b.ReportMetric(cpu, "pandas-cpu-s")
			b.ReportMetric(peakMB(out), "pandas-peak-MB")
		})
	}
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // the arguments are valid
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func peakMB(status []byte) float64 {
	kibibytes, _ := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	return kibibytes * 1024 / 1e6
}
