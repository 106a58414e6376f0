package latent

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/floats"
)

// blocks cuts a range of systems or items into pieces for the cores to share.
// The cuts depend on the work alone, so that sums are rounded alike on any
// number of cores.
type blocks struct {
	length, count int
}

// split cuts a range in which each member takes about cost operations.
func split(length, cost int) blocks {
	const leastWork, mostBlocks = 200_000, 64
	return blocks{length, max(1, min(mostBlocks, length, length*cost/leastWork))}
}

func (b blocks) run(work func(block, from, to int)) {
	var running sync.WaitGroup
	var failure relay
	for k := 1; k < b.count; k++ {
		running.Go(func() {
			defer failure.catch()
			work(k, k*b.length/b.count, (k+1)*b.length/b.count)
		})
	}
	work(0, 0, b.length/b.count)
	running.Wait()
	failure.raise()
}

// A relay carries a panic from a worker, where it would end the process, to the
// caller, which can recover it.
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

func (b blocks) each(work func(from, to int)) {
	b.run(func(_, from, to int) { work(from, to) })
}

// sum adds up the vectors that the blocks fill.
func (b blocks) sum(size int, work func(from, to int, part []float64)) []float64 {
	parts := make([][]float64, b.count)
	b.run(func(block, from, to int) {
		parts[block] = make([]float64, size)
		work(from, to, parts[block])
	})
	for _, part := range parts[1:] {
		floats.Add(parts[0], part)
	}
	return parts[0]
}

// Parallel calls work for each number below n, on all cores, until one fails
// or ctx ends.
func Parallel(ctx context.Context, n int, work func(int) error) error {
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
