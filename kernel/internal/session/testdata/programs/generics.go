// Generic code, iterators and recursive types.
package main

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
)

type Number interface{ ~int | ~float64 }

func Mean[T Number](xs ...T) float64 {
	var total T
	for _, x := range xs {
		total += x
	}
	return float64(total) / float64(len(xs))
}

func GroupBy[T any, K comparable](xs []T, key func(T) K) map[K][]T {
	groups := map[K][]T{}
	for _, x := range xs {
		groups[key(x)] = append(groups[key(x)], x)
	}
	return groups
}

type Tree[K cmp.Ordered, V any] struct {
	left, right *Tree[K, V]
	key         K
	value       V
}

func (t *Tree[K, V]) Put(key K, value V) *Tree[K, V] {
	switch {
	case t == nil:
		return &Tree[K, V]{key: key, value: value}
	case key < t.key:
		t.left = t.left.Put(key, value)
	default:
		t.right = t.right.Put(key, value)
	}
	return t
}

func (t *Tree[K, V]) All() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) { t.walk(yield) }
}

func (t *Tree[K, V]) walk(yield func(K, V) bool) bool {
	return t == nil || t.left.walk(yield) && yield(t.key, t.value) && t.right.walk(yield)
}

type Set[T comparable] = map[T]struct{}

type Folder struct {
	Children map[string]Folder
	Siblings []Folder
	Visit    func(Folder) Folder
}

type State func(int) State

type List []List

type Celsius float64

func (c Celsius) String() string { return fmt.Sprintf("%.1f°", float64(c)) }

func Labels[T fmt.Stringer](xs []T) (labels []string) {
	type numbered struct {
		n int
		x T
	}
	for i, x := range xs {
		labels = append(labels, fmt.Sprint(numbered{i, x}.n, x.String()))
	}
	return
}

func Convert[To, From Number](x From) To { return To(x) }

func firstLong(text string) (word string, found bool) {
	defer func() { word += "!" }()
outer:
	for line := range strings.Lines(text) {
		for field := range strings.FieldsSeq(line) {
			defer fmt.Println("saw", field)
			if field == "skip" {
				continue outer
			}
			if len(field) > 4 {
				return field, true
			}
		}
	}
	return "", false
}

func main() {
	fmt.Println(Mean(1, 2), Mean[Celsius](1, 2.5), Labels([]Celsius{1, 2}), Convert[int](2.9), Set[int]{1: {}})
	groups := GroupBy([]string{"a", "bb", "c"}, func(s string) int { return len(s) })
	for _, k := range slices.Sorted(maps.Keys(groups)) {
		fmt.Println(k, groups[k])
	}
	var tree *Tree[string, Celsius]
	for i, name := range []string{"m", "c", "x", "a"} {
		tree = tree.Put(name, Celsius(i))
	}
	fmt.Println(maps.Collect(tree.All()))
	next, stop := iter.Pull2(tree.All())
	fmt.Println(next())
	fmt.Println(next())
	stop()
	fmt.Println(next())
	fmt.Println(firstLong("a skip unseen\nb longest c"))
	fmt.Printf("%T %T %v\n", tree, slices.Values([]Celsius{}), slices.Collect(strings.SplitSeq("a,b", ",")))

	root := Folder{Children: map[string]Folder{"a": {Siblings: make([]Folder, 2)}}}
	root.Visit = func(f Folder) Folder { return f.Children["a"] }
	var state State
	state = func(n int) State {
		if n > 0 {
			return state
		}
		return nil
	}
	fmt.Println(len(root.Visit(root).Siblings), state(1)(0) == nil, List{{}, {{}}})
}
