package integration

import (
	"encoding/json"
	"testing"
)

// BenchmarkBesideIpykernel reports median times as a Jupyter client sees them.
func BenchmarkBesideIpykernel(b *testing.B) {
	w, interpreter := withJupyter(b), python(b, "ipykernel")
	var medians map[string]float64
	for b.Loop() {
		check(b, json.Unmarshal([]byte(w.run(interpreter, testdata(b, "latency.py"))), &medians))
	}
	b.ReportMetric(0, "ns/op")
	for name, milliseconds := range medians {
		b.ReportMetric(milliseconds, name+"-ms")
	}
}
