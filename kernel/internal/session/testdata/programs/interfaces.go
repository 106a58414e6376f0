// Interfaces, assertions and errors, within the cell and across to compiled code.
package main

import (
	"bufio"
	"container/heap"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sort"
	"strconv"
	"strings"
)

type ParseError struct {
	Line int
	Err  error
}

func (e *ParseError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }
func (e *ParseError) Unwrap() error { return e.Err }

type code int

func (c code) Error() string        { return "code " + strconv.Itoa(int(c)) }
func (c code) Is(target error) bool { return target == io.EOF }
func (c code) Timeout() bool        { return c > 400 }

func typedNil() error {
	var e *ParseError
	return e
}

type shape interface {
	area() float64
	fmt.Stringer
}

type square struct{ side float64 }

func (s square) area() float64  { return s.side * s.side }
func (s square) String() string { return "square" }

type scaled struct {
	shape
	factor float64
}

func (s *scaled) area() float64 { return s.factor * s.shape.area() }

type counting struct {
	io.Writer
	writes int
}

type upper struct{ io.Reader }

func (u upper) Read(p []byte) (int, error) {
	n, err := u.Reader.Read(p)
	copy(p, strings.ToUpper(string(p[:n])))
	return n, err
}

type byLength []string

func (b byLength) Len() int           { return len(b) }
func (b byLength) Less(i, j int) bool { return len(b[i]) < len(b[j]) }
func (b byLength) Swap(i, j int)      { b[i], b[j] = b[j], b[i] }

type queue struct{ sort.IntSlice }

func (q *queue) Push(x any) { q.IntSlice = append(q.IntSlice, x.(int)) }
func (q *queue) Pop() any {
	last := q.IntSlice[q.Len()-1]
	q.IntSlice = q.IntSlice[:q.Len()-1]
	return last
}

type Score float64
type Key string

func describe(v any) string {
	switch v := v.(type) {
	case nil:
		return "nil"
	case float64, int:
		return fmt.Sprintf("number %v", v)
	case Score:
		return fmt.Sprint("score ", v+1)
	case shape:
		return fmt.Sprint("shape ", v.area())
	case error:
		return "error " + v.Error()
	case []Key, func(), map[Key]Score:
		return fmt.Sprintf("%T", v)
	}
	return "other"
}

func main() {
	_, cause := strconv.Atoi("x")
	err := fmt.Errorf("load: %w", &ParseError{3, cause})
	var parse *ParseError
	var number *strconv.NumError
	fmt.Println(errors.As(err, &parse), parse.Line, errors.As(err, &number), errors.Is(err, strconv.ErrSyntax), err)
	var timeout interface{ Timeout() bool }
	joined := errors.Join(fs.ErrExist, code(408))
	fmt.Println(errors.Is(joined, io.EOF), errors.As(joined, &timeout), timeout.Timeout(), typedNil() == nil)
	fmt.Println(errors.AsType[code](joined))

	for _, v := range []any{nil, 1.5, 2, Score(1), square{2}, &square{1}, &scaled{square{2}, 3}, scaled{}, code(1), []Key{}, []string{}, map[Key]Score{}} {
		fmt.Println(describe(v))
	}
	_, isFloat := any(Score(1)).(float64)
	fmt.Println(isFloat, len(map[any]int{Key("a"): 1, "a": 2, square{1}: 3}), any(Key("a")) == any("a"), shape(square{1}) == square{1})

	fmt.Fprintln(counting{Writer: os.Stdout}, "through an embedded writer")
	lines := bufio.NewScanner(upper{strings.NewReader("a\nb")})
	for lines.Scan() {
		fmt.Println(lines.Text())
	}
	words := []string{"ccc", "a", "bb"}
	sort.Sort(sort.Reverse(byLength(words)))
	q := &queue{sort.IntSlice{5, 2, 8}}
	heap.Init(q)
	heap.Push(q, 1)
	fmt.Println(words, heap.Pop(q), heap.Pop(q), q.Len())

	var s shape = square{3}
	bound, free, viaPointer := s.area, shape.area, (*square).area
	s = square{4}
	fmt.Println(bound(), free(s), viaPointer(&square{5}), (*strings.Builder).Len(&strings.Builder{}))
}
