package slices

// Clone returns a shallow copy of s, or nil for nil.
func Clone[S ~[]E, E any](s S) S { return append(Clip(s[:0]), s...) }

// Clip returns s with no spare capacity.
func Clip[S ~[]E, E any](s S) S { return s[:len(s):len(s)] }

// Grow returns s with room to append n more elements.
func Grow[S ~[]E, E any](s S, n int) S {
	if n < 0 {
		panic("cannot be negative")
	}
	if len(s)+n <= cap(s) {
		return s
	}
	return append(s, make(S, n)...)[:len(s)]
}

// Concat returns a new slice of all the elements of parts.
func Concat[S ~[]E, E any](parts ...S) S {
	total := 0
	for _, part := range parts {
		total += len(part)
	}
	joined := Grow(S(nil), total)
	for _, part := range parts {
		joined = append(joined, part...)
	}
	return joined
}

// Repeat returns a new slice of count copies of x.
func Repeat[S ~[]E, E any](x S, count int) S {
	if count < 0 {
		panic("cannot be negative")
	}
	repeated := make(S, 0, len(x)*count)
	for len(repeated) < cap(repeated) {
		repeated = append(repeated, x...)
	}
	return repeated
}

// Reverse turns s round in place.
func Reverse[S ~[]E, E any](s S) {
	for front := range len(s) / 2 {
		back := len(s) - 1 - front
		s[front], s[back] = s[back], s[front]
	}
}

// Replace puts v in the place of s[i:j]. It works in place if there is room,
// and then zeroes any elements left over.
func Replace[S ~[]E, E any](s S, i, j int, v ...E) S {
	_ = s[i:j:len(s)]
	// The copy allows for v being part of s.
	edited := s[:i]
	edited = append(edited, Concat(v, s[j:])...)
	if len(edited) < len(s) {
		clear(s[len(edited):])
	}
	return edited
}

// Insert puts v before s[i].
func Insert[S ~[]E, E any](s S, i int, v ...E) S {
	return Replace(s, i, len(s)-len(s[i:]), v...)
}

// Delete removes s[i:j].
func Delete[S ~[]E, E any](s S, i, j int) S { return Replace(s, i, j) }

// DeleteFunc removes the elements that del picks.
func DeleteFunc[S ~[]E, E any](s S, del func(E) bool) S {
	return filter(s, func(at int) bool { return !del(s[at]) })
}

// Compact keeps the first of each run of equal elements.
func Compact[S ~[]E, E comparable](s S) S {
	return CompactFunc(s, func(a, b E) bool { return a == b })
}

// CompactFunc is Compact with eq to compare neighbours.
func CompactFunc[S ~[]E, E any](s S, eq func(E, E) bool) S {
	return filter(s, func(at int) bool { return at == 0 || !eq(s[at], s[at-1]) })
}

// filter moves the elements to keep to the front, and zeroes the rest. When it
// asks about an element, that one and the one before still have their values.
func filter[S ~[]E, E any](s S, keep func(at int) bool) S {
	kept := 0
	for at := range s {
		if keep(at) {
			s[kept] = s[at]
			kept++
		}
	}
	clear(s[kept:])
	return s[:kept]
}
