// Package parallel shares work between the cores. A worker's panic reaches the
// caller, which can recover it, instead of ending the process.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// For calls work for each number below n, on all cores, until one call fails or
// ctx ends.
func For(ctx context.Context, n int, work func(int) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	var failure relay
	for k := 0; k < n && running.Err() == nil; k++ {
		group.Go(func() error {
			defer failure.catch()
			return work(k)
		})
	}
	err := group.Wait()
	failure.raise()
	if err != nil {
		return err
	}
	return ctx.Err()
}

// All is [For] for a few short pieces of work that cannot fail. There must be at
// least one, and the first runs on the caller's goroutine.
func All(n int, work func(int)) {
	var running sync.WaitGroup
	var failure relay
	for k := 1; k < n; k++ {
		running.Go(func() {
			defer failure.catch()
			work(k)
		})
	}
	work(0)
	running.Wait()
	failure.raise()
}

// Both runs two pieces of work at once.
func Both(first, second func()) { All(2, func(k int) { [...]func(){first, second}[k]() }) }

// A relay carries a panic from a worker to the caller.
type relay struct{ value atomic.Pointer[any] }

func (r *relay) catch() {
	if value := recover(); value != nil {
		r.value.CompareAndSwap(nil, new(value))
	}
}

func (r *relay) raise() {
	if value := r.value.Load(); value != nil {
		panic(*value)
	}
}
