package latent

import (
	"context"
	"runtime"
	"sync"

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
	for k := 1; k < b.count; k++ {
		running.Go(func() { work(k, k*b.length/b.count, (k+1)*b.length/b.count) })
	}
	work(0, 0, b.length/b.count)
	running.Wait()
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
	for k := 0; k < n && running.Err() == nil; k++ {
		group.Go(func() error { return work(k) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}
