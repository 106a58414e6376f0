// Package slices is the cells' stand-in for the standard package of that name.
package slices

import (
	"cmp"
	"sort"
)

// Index returns where v first occurs in s, or -1.
func Index[S ~[]E, E comparable](s S, v E) int {
	for at, element := range s {
		if element == v {
			return at
		}
	}
	return -1
}

// IndexFunc returns the first index whose element satisfies f, or -1.
func IndexFunc[S ~[]E, E any](s S, f func(E) bool) int {
	for at, element := range s {
		if f(element) {
			return at
		}
	}
	return -1
}

// Contains reports whether v occurs in s.
func Contains[S ~[]E, E comparable](s S, v E) bool { return Index(s, v) != -1 }

// ContainsFunc reports whether some element satisfies f.
func ContainsFunc[S ~[]E, E any](s S, f func(E) bool) bool { return IndexFunc(s, f) != -1 }

// Equal reports whether two slices hold equal elements in the same order.
func Equal[S ~[]E, E comparable](s1, s2 S) bool {
	return EqualFunc(s1, s2, func(a, b E) bool { return a == b })
}

// EqualFunc is Equal with eq to compare the elements.
func EqualFunc[S1 ~[]E1, S2 ~[]E2, E1, E2 any](s1 S1, s2 S2, eq func(E1, E2) bool) bool {
	same := len(s1) == len(s2)
	for at := 0; same && at < len(s1); at++ {
		same = eq(s1[at], s2[at])
	}
	return same
}

// Compare orders two slices as a dictionary orders words.
func Compare[S ~[]E, E cmp.Ordered](s1, s2 S) int { return CompareFunc(s1, s2, cmp.Compare[E]) }

// CompareFunc is Compare with compare to order the elements.
func CompareFunc[S1 ~[]E1, S2 ~[]E2, E1, E2 any](s1 S1, s2 S2, compare func(E1, E2) int) int {
	for at := range min(len(s1), len(s2)) {
		if order := compare(s1[at], s2[at]); order != 0 {
			return order
		}
	}
	return cmp.Compare(len(s1), len(s2))
}

// BinarySearch returns where target is, or would go, in a sorted slice.
func BinarySearch[S ~[]E, E cmp.Ordered](x S, target E) (int, bool) {
	return BinarySearchFunc(x, target, cmp.Compare[E])
}

// BinarySearchFunc is BinarySearch with compare to order an element and the target.
func BinarySearchFunc[S ~[]E, E, T any](x S, target T, compare func(E, T) int) (int, bool) {
	return sort.Find(len(x), func(at int) int { return -compare(x[at], target) })
}

// Min returns the least element, or NaN if there is one. It panics if x is empty.
func Min[S ~[]E, E cmp.Ordered](x S) E {
	return fold("Min", x, func(best, next E) E { return min(best, next) })
}

// Max returns the greatest element, or NaN if there is one. It panics if x is empty.
func Max[S ~[]E, E cmp.Ordered](x S) E {
	return fold("Max", x, func(best, next E) E { return max(best, next) })
}

// MinFunc returns the first of the least elements. It panics if x is empty.
func MinFunc[S ~[]E, E any](x S, compare func(a, b E) int) E {
	return fold("MinFunc", x, func(best, next E) E {
		if compare(next, best) < 0 {
			return next
		}
		return best
	})
}

// MaxFunc returns the first of the greatest elements. It panics if x is empty.
func MaxFunc[S ~[]E, E any](x S, compare func(a, b E) int) E {
	return fold("MaxFunc", x, func(best, next E) E {
		if compare(next, best) > 0 {
			return next
		}
		return best
	})
}

func fold[S ~[]E, E any](caller string, x S, choose func(best, next E) E) E {
	if len(x) == 0 {
		panic("slices." + caller + ": empty list")
	}
	best := x[0]
	for _, next := range x[1:] {
		best = choose(best, next)
	}
	return best
}
