package session_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/assay-kernel/assay/kernel/internal/session"
)

// Each cell declares a type, a variable and a function that calls the one before.
func BenchmarkLongSession(b *testing.B) {
	var first, last time.Duration
	for b.Loop() {
		s := session.New(session.Host{})
		execute(b, s, "func f0(int) int { return 0 }")
		for i := 1; i <= 200; i++ {
			start := time.Now()
			execute(b, s, fmt.Sprintf("type T%d struct{ n int }\nfunc f%[1]d(n int) int { if n > 0 { return f%[2]d(n) }; return 1 }\nv%[1]d := T%[1]d{f%[1]d(0)}", i, i-1))
			switch i {
			case 1:
				first += time.Since(start)
			case 200:
				last += time.Since(start)
			}
		}
	}
	b.ReportMetric(first.Seconds()*1000/float64(b.N), "ms/first-cell")
	b.ReportMetric(last.Seconds()*1000/float64(b.N), "ms/200th-cell")
}

func BenchmarkCell(b *testing.B) {
	for _, c := range []struct{ name, source string }{
		{"trivial", "1 + 1"},
		{"10k-numbers", "data := []float64{" + strings.Repeat("0.5, ", 10_000) + "}"},
		{"2k-rows", "type row struct { name string; runs []int }; rows := []row{" + strings.Repeat(`{"a", []int{1, 2}}, `, 2_000) + "}"},
		{"100k-sums", "sum := 0.0; for i := range 100_000 { sum += xs[i%len(xs)] }"},
		{"100k-calls", "for i := range 100_000 { square(i) }"},
		{"100k-appends", "var ys []int; for i := range 100_000 { ys = append(ys, i) }"},
		{"100k-map-counts", "m := map[int]int{}; for i := range 100_000 { m[i%100]++ }"},
	} {
		b.Run(c.name, func(b *testing.B) {
			s := session.New(session.Host{})
			execute(b, s, "xs := make([]float64, 100); func square(n int) int { return n * n }")
			for b.Loop() {
				execute(b, s, c.source)
			}
		})
	}
}
