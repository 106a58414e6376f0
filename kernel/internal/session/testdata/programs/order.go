// A statement makes its calls before it reads its variables, as compiled code
// does, and a program's variables are initialised in the order they need.
package main

import (
	"encoding/json"
	"fmt"
)

var (
	total  = weight * count()
	weight = 3
	items  = []string{"a", "b"}
	log    []string
)

func count() int { return len(items) }

func init() { log = append(log, fmt.Sprint("init ", total)) }

func decode(text string) (map[string]int, error) {
	var v map[string]int
	return v, json.Unmarshal([]byte(text), &v)
}

type node struct{ left int }

type tree struct{ nodes []node }

func (t *tree) add() int {
	t.nodes = append(t.nodes[:len(t.nodes):len(t.nodes)], node{})
	return len(t.nodes) - 1
}

type stack struct{ items []int }

func (s *stack) pop() int {
	last := s.items[len(s.items)-1]
	s.items = s.items[:len(s.items)-1]
	return last
}

func main() {
	fmt.Println(log)
	fmt.Println(decode(`{"a": 1}`))
	t := &tree{nodes: make([]node, 1)}
	t.nodes[0].left = t.add()
	fmt.Println(t.nodes)

	n := 0
	next := func() int { n++; return n }
	before := n
	next()
	fmt.Println(before, n, next(), n+1, []int{n, next()}, node{n}.left)
	n += next()
	fmt.Println(n, n*100+next())
	var a, b = n, next()
	var (
		c = n
		d = next()
	)
	fmt.Println(a, b, c, d)

	s := stack{[]int{1, 2, 3}}
	fmt.Println(len(s.items), s.items, s.pop(), len(s.items))
	xs, i := []int{0, 0, 0}, 0
	i, xs[i] = 1, 9
	xs[i], xs[i+1] = xs[0], xs[i]
	fmt.Println(i, xs)
	for _, x := range xs {
		xs[2] = 5
		fmt.Print(x, " ")
	}
	array := [3]int{1, 2, 3}
	for i, x := range array {
		array[2] = 0
		fmt.Print(i, x, next(), " ")
	}
	switch n {
	case next():
		fmt.Println("the tag is read once, first")
	default:
		fmt.Println("default")
	}
}
