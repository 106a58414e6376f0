// Run-time errors carry Go's messages, and defer and recover follow Go's rules.
package main

import (
	"errors"
	"fmt"
	"runtime"
	"sort"
	"sync"
)

type node struct {
	next  *node
	Value int
}

func (n node) get() int { return n.Value }

func try(f func()) {
	defer func() {
		r := recover()
		_, isRuntime := r.(runtime.Error)
		fmt.Println(isRuntime, r)
	}()
	f()
}

func doubled() (n int) {
	defer func() { n *= 2 }()
	return 21
}

func unnamed() int {
	defer func() { recover() }()
	panic("lost")
}

func replaced() (err error) {
	defer func() { err = fmt.Errorf("%v", recover()) }()
	defer func() { panic(fmt.Sprint("second after ", recover())) }()
	defer fmt.Println("still runs")
	panic("first")
}

func helper() any { return recover() }

type guard struct{ name string }

func (g guard) rescue() { fmt.Println(g.name, recover()) }

type noisy struct{ text string }

func (n *noisy) Error() string {
	fmt.Println("Error is called only when the program calls it")
	return n.text
}

func main() {
	xs, i, zero := []int{1, 2, 3}, 5, 0
	var (
		n     *node
		m     map[string]int
		f     func()
		s     fmt.Stringer
		empty any
		array *[2]int
	)
	try(func() { _ = xs[i] })
	try(func() { xs[-i] = 1 })
	try(func() { _ = "abc"[i] })
	try(func() { _ = [2]int{}[uint8(i)] })
	try(func() { _ = xs[1:i] })
	try(func() { _ = xs[i:] })
	try(func() { _ = xs[:1:i] })
	try(func() { _ = "abc"[2:zero] })
	try(func() { _ = i / zero })
	try(func() { _ = i % zero })
	try(func() { _ = i << -i })
	try(func() { _ = n.Value })
	try(func() { n.next = nil })
	try(func() { n.get() })
	try(func() { _ = array[1] })
	try(func() { m["a"] = 1 })
	try(func() { f() })
	try(func() { _ = s.String() })
	try(func() { _ = empty.(int) })
	try(func() { _ = any("s").(node) })
	try(func() { _ = any(node{}).(error) })
	try(func() { _ = any(xs) == any(xs) })
	try(func() { _ = map[any]int{xs: 1} })
	try(func() { _ = make([]int, -i) })
	try(func() { _ = make([]int, i, zero) })
	try(func() { _ = [4]int(xs) })
	try(func() { c := make(chan int); close(c); close(c) })
	try(func() { c := make(chan int); close(c); c <- 1 })
	try(func() { panic(errors.New("an error")) })
	try(func() { panic(node{Value: 2}) })
	try(func() { panic(nil) })
	try(func() { panic(&noisy{"raised"}) })
	try(func() { panic((*noisy)(nil)) })
	try(func() { sort.Slice(xs, func(int, int) bool { panic("in a callback") }) })
	try(func() { defer func() { fmt.Println("too deep:", helper()) }(); panic("kept") })
	try(func() { defer panic("deferred") })
	try(func() { defer f(); fmt.Println("a nil function fails late") })
	try(func() { defer guard{"method"}.rescue(); panic(1) })
	try(func() { rescue := guard{"value"}.rescue; defer rescue(); panic(2) })
	try(func() { var r interface{ rescue() } = &guard{"interface"}; defer r.rescue(); panic(3) })
	fmt.Println(doubled(), unnamed(), replaced(), recover(), m["a"], 1/float64(zero))
	delete(m, "a")
	clear(m)

	var group sync.WaitGroup
	group.Add(1)
	go func() {
		defer group.Done()
		defer fmt.Println("deferred on Goexit")
		runtime.Goexit()
	}()
	group.Wait()
}
