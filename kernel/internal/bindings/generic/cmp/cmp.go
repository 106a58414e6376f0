// Package cmp is the cells' stand-in for the standard package of that name.
package cmp

// Ordered holds the types that have the operator <.
type Ordered interface {
	~string | ~float32 | ~float64 |
		~int | ~int8 | ~int16 | ~int32 | ~int64 |
		~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Compare returns -1, 0 or 1 as x comes before, with or after y. NaN comes first.
func Compare[T Ordered](x, y T) int {
	switch {
	case x < y:
		return -1
	case x > y:
		return 1
	case x == y:
		return 0
	case x == x: //nolint:gocritic,staticcheck // so y is the NaN
		return 1
	case y == y: //nolint:gocritic,staticcheck // so x is
		return -1
	}
	return 0
}

// Less reports whether x comes before y. NaN comes first.
func Less[T Ordered](x, y T) bool { return Compare(x, y) < 0 }

// Or returns the first value that is not zero, if there is one.
func Or[T comparable](values ...T) (zero T) {
	for _, value := range values {
		if value != zero {
			return value
		}
	}
	return zero
}
