// Declared types have their names and methods in compiled code.
package main

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"reflect"
	"strings"
	"text/template"
	"time"
)

type Level int

const (
	Easy Level = iota
	Medium
	_
	Hard
)

func (l Level) String() string { return [...]string{"easy", "medium", "?", "hard"}[l] }

func (l Level) MarshalText() ([]byte, error) { return []byte(strings.ToUpper(l.String())), nil }

func (l *Level) UnmarshalText(text []byte) error {
	*l = map[string]Level{"EASY": Easy, "HARD": Hard}[string(text)]
	return nil
}

type Score float64

type meta struct {
	Repo string `json:"repo"`
}

type Row struct {
	meta
	Name   string  `json:"name" xml:"name,attr"`
	Level  Level   `json:"level"`
	Score  Score   `json:"score,omitempty"`
	Next   *Row    `json:"next,omitempty"`
	Levels []Level `json:"levels"`
	secret int
}

func (r Row) Percent(digits int) string { return fmt.Sprintf("%.*f%%", digits, 100*r.Score) }

type Money struct{ cents int64 }

func (m Money) Format(f fmt.State, verb rune) {
	fmt.Fprintf(f, "$%d.%02d/%c", m.cents/100, m.cents%100, verb)
}

type Handle struct{ id *int }

func (h Handle) String() string { return fmt.Sprint("#", *h.id) }

type Counts map[string]int

func (c Counts) String() string { return fmt.Sprint(len(c), " keys") }

type Rule func(float64) bool

func (r Rule) String() string { return fmt.Sprint("rule ", r(1)) }

type Day time.Time

type Stamped struct {
	time.Duration
	Note string
}

type Pair[K comparable, V any] struct {
	Key   K
	Value V
}

func (p Pair[K, V]) GoString() string { return fmt.Sprintf("pair(%v)", p.Key) }

type quiet struct{ n int }

func (q *quiet) String() string { return fmt.Sprint("quiet", q.n) }

func main() {
	rows := []Row{{meta{"django"}, "a", Hard, 0.5, nil, []Level{Easy, Medium}, 7}, {Name: "b"}}
	fmt.Println(rows, []Level{Hard}, map[Level]Score{Hard: 1, Easy: 2})
	fmt.Printf("%+v\n%#v\n%T %T %T %d %q %5v|\n", rows[0], rows[1], rows, &rows[0], Score(1), Hard, Hard, Easy)

	data, err := json.Marshal(rows)
	fmt.Println(string(data), err)
	var back []Row
	fmt.Println(json.Unmarshal(data, &back), back)
	data, _ = json.Marshal(map[Level]int{Hard: 1})
	fmt.Println(string(data))
	data, _ = xml.Marshal(rows[1])
	fmt.Println(string(data))
	template.Must(template.New("").Parse("{{range .}}{{.Name}} {{.Level}} {{.Percent 1}} {{.Repo}};{{end}}\n")).Execute(os.Stdout, rows)

	id := 4
	fmt.Printf("%v %d %v %v %v\n", Money{1234}, []Money{{5}}, Handle{&id}, []any{Counts{"a": 1}}, Rule(func(x float64) bool { return x > 0 }))
	day := Day(time.Date(2025, 6, 1, 0, 0, 0, 0, time.UTC))
	fmt.Println(time.Time(day).Weekday(), Stamped{90 * time.Second, "x"}, struct{ Level }{Hard})
	fmt.Printf("%T %#v %+v\n", Pair[string, Row]{}, Pair[int, bool]{Key: 3}, Pair[Level, []int]{Hard, nil})
	var nothing *quiet
	fmt.Println(quiet{1}, &quiet{2}, []*quiet{{3}}, nothing)
	fmt.Printf("%T %+v\n", struct{ a, B int }{}, struct{ a, B int }{1, 2})

	t := reflect.TypeFor[Row]()
	fmt.Println(t.Name(), t.PkgPath(), t.NumField(), t.NumMethod(), t.Field(0).Anonymous, t.Field(1).Tag.Get("json"), t.Size())
	fmt.Println(reflect.DeepEqual(rows[1], Row{Name: "b"}), t.Method(0).Func.Call([]reflect.Value{reflect.ValueOf(rows[0]), reflect.ValueOf(0)})[0])
}
