package slices

import "iter"

// All yields each index with its element.
func All[S ~[]E, E any](s S) iter.Seq2[int, E] {
	return func(yield func(int, E) bool) {
		for at := 0; at < len(s) && yield(at, s[at]); {
			at++
		}
	}
}

// Backward is All from the last element to the first.
func Backward[S ~[]E, E any](s S) iter.Seq2[int, E] {
	return func(yield func(int, E) bool) {
		for at := len(s) - 1; at >= 0 && yield(at, s[at]); {
			at--
		}
	}
}

// Values yields the elements in order.
func Values[S ~[]E, E any](s S) iter.Seq[E] {
	return func(yield func(E) bool) {
		for at := 0; at < len(s) && yield(s[at]); {
			at++
		}
	}
}

// Chunk yields consecutive parts of s, each of n elements but for the last.
func Chunk[S ~[]E, E any](s S, n int) iter.Seq[S] {
	if n < 1 {
		panic("cannot be less than 1")
	}
	return func(yield func(S) bool) {
		for rest := s; len(rest) > 0 && yield(Clip(rest[:min(n, len(rest))])); {
			rest = rest[min(n, len(rest)):]
		}
	}
}

// AppendSeq appends the values of seq to s.
func AppendSeq[S ~[]E, E any](s S, seq iter.Seq[E]) S {
	seq(func(value E) bool {
		s = append(s, value)
		return true
	})
	return s
}

// Collect returns the values of seq, or nil if it has none.
func Collect[E any](seq iter.Seq[E]) []E { return AppendSeq[[]E](nil, seq) }
