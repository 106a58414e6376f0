// Goroutines, channels, locks and contexts.
package main

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

type tally struct {
	sync.Mutex
	counts map[int]int
}

type job struct{ id int }

func produce(out chan<- job, n int) {
	defer close(out)
	for i := range n {
		out <- job{i}
	}
}

func main() {
	jobs, results := make(chan job), make(chan any, 100)
	t := tally{counts: map[int]int{}}
	var done atomic.Int64
	var group sync.WaitGroup
	go produce(jobs, 100)
	for range 8 {
		group.Go(func() {
			for j := range jobs {
				t.Lock()
				t.counts[j.id%3]++
				t.Unlock()
				done.Add(1)
				results <- j
				runtime.GC()
			}
		})
	}
	group.Wait()
	_, open := <-jobs
	fmt.Println(t.counts, done.Load(), len(results), cap(results), open)

	ctx, cancel := context.WithTimeout(context.Background(), time.Millisecond)
	defer cancel()
	var never chan int
	select {
	case n := <-never:
		fmt.Println(n)
	case never <- 1:
	case <-ctx.Done():
		fmt.Println(ctx.Err())
	}
	select {
	case v, ok := <-results:
		fmt.Printf("%T %v\n", v, ok)
	default:
	}
	select {
	case <-never:
	default:
		fmt.Println("nothing ready")
	}

	fired := make(chan error)
	time.AfterFunc(time.Millisecond, func() { fired <- nil })
	once := sync.OnceValue(func() int { fmt.Println("computed"); return 7 })
	var shared sync.RWMutex
	shared.RLock()
	shared.RLock()
	shared.RUnlock()
	shared.RUnlock()
	shared.Lock()
	shared.Unlock()
	fmt.Println(<-fired, once(), once())
}
