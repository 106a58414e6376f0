package dsl

import "fmt"

// Error is what a verb raises: one line that names the problem and its remedy.
type Error struct {
	Err error
}

func (e *Error) Error() string { return e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

// Try runs verbs and returns the error that one of them raised, if any. Other
// panics pass through.
func Try(verbs func()) (err error) {
	defer func() {
		switch raised := recover().(type) {
		case nil:
		case *Error:
			err = raised
		default:
			panic(raised)
		}
	}()
	verbs()
	return nil
}

func raise(err error) {
	if err != nil {
		panic(&Error{Err: err})
	}
}

func must[T any](value T, err error) T {
	raise(err)
	return value
}

// optional returns a verb's one trailing options struct, or the defaults.
func optional[T any](options []T) (chosen T) {
	switch len(options) {
	case 0:
		return chosen
	case 1:
		return options[0]
	}
	panic(&Error{Err: fmt.Errorf("%d sets of options were given; put all the fields in one", len(options))})
}
