// The stand-ins for slices, maps and cmp agree with the standard packages.
package main

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

type entry struct{ id, rank int }

func byRank(a, b entry) int { return cmp.Compare(a.rank, b.rank) }

func try(f func()) {
	defer func() { fmt.Println(recover()) }()
	f()
}

func main() {
	random := rand.New(rand.NewPCG(1, 2))
	entries := make([]entry, 80)
	for i := range entries {
		entries[i] = entry{i, random.IntN(5)}
	}
	fmt.Println(slices.SortedFunc(slices.Values(entries), byRank))
	fmt.Println(slices.SortedStableFunc(slices.Values(entries), byRank)[:9], slices.IsSortedFunc(entries, byRank))
	fmt.Println(slices.MinFunc(entries, byRank), slices.MaxFunc(entries, byRank))

	nan := math.NaN()
	floats := []float64{2, nan, -1, math.Inf(1)}
	fmt.Println(slices.Min(floats), slices.Max(floats), slices.Index(floats, nan), slices.Equal(floats, floats))
	slices.Sort(floats)
	small := []int8{3, -1, 2}
	slices.Sort(small)
	fmt.Println(floats, slices.IsSorted(floats), small, min(0, math.Copysign(0, -1)), max("a", "b"))
	fmt.Println(cmp.Compare(nan, nan), cmp.Compare(nan, 1), cmp.Compare(1, nan), cmp.Less(nan, 0), cmp.Or("", "b", "c"), cmp.Or(0))
	for _, target := range []int{0, 2, 3, 9} {
		fmt.Println(slices.BinarySearch([]int{1, 2, 2, 4}, target))
	}

	fresh := func() []int { return append(make([]int, 0, 8), 1, 1, 2, 3, 3) }
	for _, edit := range []func([]int) []int{
		slices.Compact[[]int],
		slices.Clone[[]int],
		func(s []int) []int { return slices.Delete(s, 1, 3) },
		func(s []int) []int { return slices.DeleteFunc(s, func(n int) bool { return n%2 == 1 }) },
		func(s []int) []int { return slices.Insert(s, 1, s[2:4]...) },
		func(s []int) []int { return slices.Insert(s, 5, 7, 7, 7, 7) },
		func(s []int) []int { return slices.Replace(s, 0, 3, 9) },
		func(s []int) []int { return slices.Replace(s, 0, 1, 6, 7, 8, 9, 10) },
		func(s []int) []int { slices.Reverse(s); return slices.Repeat(s[:2], 2) },
		func(s []int) []int { return slices.Concat(s[:1], nil, s[3:]) },
	} {
		original := fresh()
		edited := edit(original)
		fmt.Println(edited, original)
	}
	fmt.Println(slices.Clone([]int(nil)) == nil, slices.Clone([]int{}) == nil, slices.Concat[[]int]() == nil, cap(slices.Clip(fresh())), cap(slices.Grow(fresh(), 9)) >= 14)
	fmt.Println(slices.Collect(slices.Chunk(fresh(), 2)), slices.Compare(fresh(), []int{1, 1}), slices.Compare([]int{1}, []int{2}))
	fmt.Println(slices.CompactFunc([]string{"a", "A", "b"}, strings.EqualFold), slices.Contains(fresh(), 3), maps.Collect(slices.All(fresh())))
	for i, v := range slices.Backward(fresh()) {
		if fmt.Print(i, v, ";"); i == 3 {
			break
		}
	}
	try(func() { slices.Max([]int{}) })
	try(func() { slices.Delete(fresh(), 2, 6) })
	try(func() { slices.Insert(fresh(), 6, 0) })

	counts := map[string]int{"a": 1, "b": 2}
	copied := maps.Clone(counts)
	maps.Copy(copied, map[string]int{"c": 3})
	maps.DeleteFunc(copied, func(_ string, n int) bool { return n == 1 })
	fmt.Println(copied, maps.Equal(counts, copied), maps.Equal(counts, counts), slices.Sorted(maps.Values(copied)), maps.Clone(map[int]int(nil)) == nil)
}
