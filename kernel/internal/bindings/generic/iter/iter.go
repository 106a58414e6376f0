// Package iter is the cells' stand-in for the standard package of that name.
package iter

// Seq hands values to yield until it runs out or yield returns false.
type Seq[V any] func(yield func(V) bool)

// Seq2 is a Seq of pairs.
type Seq2[K, V any] func(yield func(K, V) bool)

// Pull returns functions that fetch seq's next value and that end it early.
func Pull[V any](seq Seq[V]) (next func() (V, bool), stop func()) {
	var (
		latest        V
		started, over bool
		failure       any
		resume        = make(chan bool)
		paused        = make(chan struct{})
	)
	produce := func() {
		defer func() {
			failure, over = recover(), true
			paused <- struct{}{}
		}()
		wanted := <-resume
		seq(func(value V) bool {
			if wanted {
				latest = value
				paused <- struct{}{}
				wanted = <-resume
			}
			return wanted
		})
	}
	advance := func(wanted bool) {
		resume <- wanted
		<-paused
		if failure != nil {
			panic(failure)
		}
	}
	next = func() (none V, ok bool) {
		if !started && !over {
			started = true
			go produce()
		}
		if !over {
			advance(true)
		}
		if over {
			return none, false
		}
		return latest, true
	}
	stop = func() {
		if started && !over {
			advance(false)
		}
		over = true
	}
	return next, stop
}

// Pull2 is Pull for pairs.
func Pull2[K, V any](seq Seq2[K, V]) (next func() (K, V, bool), stop func()) {
	var key K
	nextValue, stop := Pull(func(yield func(V) bool) {
		seq(func(k K, value V) bool {
			key = k
			return yield(value)
		})
		key = *new(K)
	})
	return func() (K, V, bool) {
		value, ok := nextValue()
		return key, value, ok
	}, stop
}
