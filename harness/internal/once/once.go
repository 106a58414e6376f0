// Package once does each piece of work once, however many ask for it.
package once

import "sync"

// ByKey holds the results of work by name. Its zero value is ready.
type ByKey[T any] struct{ works sync.Map }

// Do returns the result of the first work given for a key, waiting for it if need be.
func (b *ByKey[T]) Do(key string, work func() (T, error)) (T, error) {
	first, _ := b.works.LoadOrStore(key, sync.OnceValues(work))
	return first.(func() (T, error))()
}
