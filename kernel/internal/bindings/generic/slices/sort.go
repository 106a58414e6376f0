package slices

import (
	"cmp"
	"iter"
	"sort"
)

// Sort puts x in ascending order, with NaN first.
func Sort[S ~[]E, E cmp.Ordered](x S) {
	switch compiled := any([]E(x)).(type) {
	case []float64:
		sort.Float64s(compiled)
	case []int:
		sort.Ints(compiled)
	case []string:
		sort.Strings(compiled)
	default:
		SortFunc(x, cmp.Compare[E])
	}
}

// SortFunc puts x in the order of compare. Package sort uses the same algorithm
// as the standard slices, so ties fall the same way as in a compiled program.
func SortFunc[S ~[]E, E any](x S, compare func(a, b E) int) {
	sort.Slice(x, func(i, j int) bool { return compare(x[i], x[j]) < 0 })
}

// SortStableFunc is SortFunc that keeps ties in their order.
func SortStableFunc[S ~[]E, E any](x S, compare func(a, b E) int) {
	sort.SliceStable(x, func(i, j int) bool { return compare(x[i], x[j]) < 0 })
}

// IsSorted reports whether x is in ascending order.
func IsSorted[S ~[]E, E cmp.Ordered](x S) bool { return IsSortedFunc(x, cmp.Compare[E]) }

// IsSortedFunc reports whether x is in the order of compare.
func IsSortedFunc[S ~[]E, E any](x S, compare func(a, b E) int) bool {
	return sort.SliceIsSorted(x, func(i, j int) bool { return compare(x[i], x[j]) < 0 })
}

// Sorted returns the values of seq in ascending order.
func Sorted[E cmp.Ordered](seq iter.Seq[E]) []E {
	values := Collect(seq)
	Sort(values)
	return values
}

// SortedFunc returns the values of seq in the order of compare.
func SortedFunc[E any](seq iter.Seq[E], compare func(E, E) int) []E {
	values := Collect(seq)
	SortFunc(values, compare)
	return values
}

// SortedStableFunc is SortedFunc that keeps ties in their order.
func SortedStableFunc[E any](seq iter.Seq[E], compare func(E, E) int) []E {
	values := Collect(seq)
	SortStableFunc(values, compare)
	return values
}
