// Package randomgo writes random, well-typed Go programs whose output the
// language fixes, for comparing cells with the compiler.
//
// A program never depends on map order, on the capacity that append chooses, on
// fused multiplication or on the order of a statement's side effects.
package randomgo

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// Shared is the start of a file that holds any number of programs.
const Shared = `import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

type getter interface{ Get() int }

type box[T any] struct{ items []T }

func (b *box[T]) push(x T) *box[T] { b.items = append(b.items, x); return b }

func (b box[T]) last() T { return b.items[len(b.items)-1] }

func choose[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

func apply[T, U any](xs []T, f func(T) U) (out []U) {
	for _, x := range xs {
		out = append(out, f(x))
	}
	return
}

func total[T ~int | ~float64](xs ...T) (sum T) {
	for _, x := range xs {
		sum += x
	}
	return
}

func upTo(n int) func(func(int) bool) {
	return func(yield func(int) bool) {
		for i := 0; i < n && yield(i); i++ {
		}
	}
}

func keys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func index(i, n int) int { return (i%n + n) % n }

func short(s string) string { return strings.Clone(s[:min(len(s), 12)]) }

func tame(x float64) float64 { return choose(math.Abs(x) < 100, x, 7.5) }

func try(f func()) {
	defer func() { fmt.Println("recovered:", recover()) }()
	f()
}
`

// A Program is declarations, whose names no other seed uses, and statements.
type Program struct {
	Declarations []string
	Statements   []string
}

type variable struct {
	name, typ string
	fixed     bool // a loop counter
}

type function struct {
	name                string
	parameters, results []string
}

type writer struct {
	*rand.Rand
	// The program's own types: an integer, and two structs.
	level, point, record string

	scope     []variable
	functions []function
	count     int
	depth     int // of expressions
	nesting   int // of blocks
	loops     []*label
	results   []string // of the function being written, if it may return here
	pure      bool     // within a function that expressions call
}

// New returns the program for a seed.
func New(seed uint64) Program {
	w := &writer{Rand: rand.New(rand.NewPCG(seed, 1))}
	w.level, w.point, w.record = fmt.Sprint("Level", seed), fmt.Sprint("point", seed), fmt.Sprint("Record", seed)
	p := Program{Declarations: []string{w.declareTypes()}}
	for i := range 1 + w.IntN(3) {
		p.Declarations = append(p.Declarations, w.declareFunction(fmt.Sprintf("f%d_%d", seed, i)))
	}
	for range 5 {
		p.Statements = append(p.Statements, w.define())
	}
	for range 6 + w.IntN(8) {
		p.Statements = append(p.Statements, w.statement())
	}
	for _, v := range w.scope {
		p.Statements = append(p.Statements, w.print(v))
	}
	return p
}

func (w *writer) declareTypes() string {
	return strings.NewReplacer("LEVEL", w.level, "POINT", w.point, "RECORD", w.record).Replace(`
type LEVEL int

func (l LEVEL) String() string { return fmt.Sprint("L", int(l)) }
func (l LEVEL) Get() int { return int(l) }

type POINT struct {
	x int
	Y float64
}

func (p POINT) Get() int { p.x++; return p.x }
func (p *POINT) move(by int) { p.x += by }

type RECORD struct {
	POINT
	Name  string
	level LEVEL
	cells [3]int
}`)
}

func (w *writer) declareFunction(name string) string {
	f := function{name: name}
	var parameters, results []string
	defer w.enter()()
	for range 1 + w.IntN(3) {
		v := w.declare(w.pick(w.valueTypes()...))
		f.parameters, parameters = append(f.parameters, v.typ), append(parameters, v.name+" "+v.typ)
	}
	for range 1 + w.IntN(2) {
		v := w.declare(w.pick(w.valueTypes()...))
		f.results, results = append(f.results, v.typ), append(results, v.name+" "+v.typ)
	}
	w.pure, w.results = true, f.results
	body := w.block()
	if w.IntN(2) == 0 {
		body = "defer func() {\n" + w.detached(w.assignment) + "\n}()\n" + body
	}
	body += "\n" + w.pick("return", w.returnStatement())
	w.pure, w.results = false, nil
	w.functions = append(w.functions, f)
	return fmt.Sprintf("func %s(%s) (%s) {\n%s\n}", name, strings.Join(parameters, ", "), strings.Join(results, ", "), body)
}

var integers = []string{"int", "int8", "uint8", "int32", "uint32", "int64", "uint64"}

// valueTypes hold no references, so passing one shares nothing.
func (w *writer) valueTypes() []string {
	return slices.Concat(integers, []string{"int", "int", "float64", "float64", "float32", "string", "bool", "[3]int", w.level, w.point, w.record})
}

func (w *writer) anyType() string {
	if w.IntN(2) == 0 {
		return w.pick(w.valueTypes()...)
	}
	return w.pick("[]int", "[]float64", "[]"+w.point, "[]any", "map[string]int", "map[string]"+w.point, "map[string]any",
		"*int", "*"+w.point, "any", "getter", "func(int) int")
}

func (w *writer) pick(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w *writer) oneOf(choices ...func() string) string { return choices[w.IntN(len(choices))]() }

func (w *writer) fresh(typ string) variable {
	w.count++
	return variable{name: fmt.Sprint("v", w.count), typ: typ}
}

func (w *writer) declare(typ string) variable {
	w.scope = append(w.scope, w.fresh(typ))
	return w.scope[len(w.scope)-1]
}

// enter opens a scope and returns the function that closes it.
func (w *writer) enter() func() {
	size := len(w.scope)
	return func() { w.scope = w.scope[:size] }
}

// detached writes the body of a function literal, which no jump can leave.
func (w *writer) detached(write func() string) string {
	loops, results := w.loops, w.results
	w.loops, w.results = nil, nil
	defer func() { w.loops, w.results = loops, results }()
	return write()
}

// fill replaces each ‹T› in a pattern with an expression of type T that is not
// constant, and each ‹T?› with one that may be.
func (w *writer) fill(pattern string) string {
	var text strings.Builder
	for {
		before, rest, found := strings.Cut(pattern, "‹")
		text.WriteString(before)
		if !found {
			return text.String()
		}
		var typ string
		typ, pattern, _ = strings.Cut(rest, "›")
		if operand, mayBeConstant := strings.CutSuffix(typ, "?"); mayBeConstant && w.IntN(2) == 0 {
			text.WriteString(w.constant(operand))
		} else {
			text.WriteString(w.expression(operand))
		}
	}
}
