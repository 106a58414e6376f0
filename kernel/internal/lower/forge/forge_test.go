package forge_test

import (
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"runtime"
	"testing"

	"github.com/assay-kernel/assay/kernel/internal/lower/forge"
)

// method makes a method whose body sees the receiver as a value.
func method(t reflect.Type, name string, signature any, body func(in []reflect.Value) []any) forge.Method {
	m := forge.Method{Name: name, Signature: reflect.TypeOf(signature)}
	on := func(receiver reflect.Type) reflect.Value {
		in, out := []reflect.Type{receiver}, []reflect.Type{}
		for parameter := range m.Signature.Ins() {
			in = append(in, parameter)
		}
		for result := range m.Signature.Outs() {
			out = append(out, result)
		}
		return reflect.MakeFunc(reflect.FuncOf(in, out, false), func(in []reflect.Value) (results []reflect.Value) {
			runtime.GC()
			if receiver != t {
				in[0] = in[0].Elem()
			}
			for _, result := range body(in) {
				results = append(results, reflect.ValueOf(result))
			}
			return results
		})
	}
	m.OnValue, m.OnPointer = on(t), on(reflect.PointerTo(t))
	return m
}

// Each kind has its own descriptor, so this is what a new Go release could break.
func TestEveryKindTakesANameAndMethods(t *testing.T) {
	n := 7
	for _, sample := range []any{
		1.5, "s", []int{1}, [2]int{1, 2}, map[string]int{"a": 1}, make(chan int),
		func(a, b int) string { return "" }, struct{ A, B int }{1, 2}, struct{ P *int }{&n},
	} {
		underlying := reflect.TypeOf(sample)
		made := forge.Declare(forge.Declaration{Name: "main.T", PkgPath: "main", Layout: underlying, Methods: 2})
		made.Define(underlying)
		err := made.SetMethods([]forge.Method{
			method(made.Reflect(), "hidden", func() {}, nil),
			method(made.Reflect(), "String", func() string { return "" }, func(in []reflect.Value) []any {
				return []any{fmt.Sprint("<", in[0].Convert(underlying), ">")}
			}),
		})
		if err != nil {
			t.Fatal(err)
		}
		pointer := reflect.New(made.Reflect())
		pointer.Elem().Set(reflect.ValueOf(sample).Convert(made.Reflect()))
		value := pointer.Elem().Interface()
		got := fmt.Sprintf("%T %v %T %v %d", value, value, pointer.Interface(), pointer.Interface(), made.Reflect().NumMethod())
		if want := fmt.Sprintf("main.T <%v> *main.T <%[1]v> 1", sample); got != want {
			t.Errorf("%v: got %s, want %s", underlying, got, want)
		}
	}
}

func TestMethodsTakeArgumentsInRegistersAndOnTheStack(t *testing.T) {
	type mixer interface {
		Mix(int, float64, [3]int, string, string, string, string, string) (string, float64)
	}
	made := forge.Declare(forge.Declaration{Name: "main.T", PkgPath: "main", Layout: reflect.TypeFor[int](), Methods: 1})
	signature := reflect.Zero(reflect.TypeFor[mixer]().Method(0).Type).Interface()
	mix := method(made.Reflect(), "Mix", signature, func(in []reflect.Value) []any {
		return []any{fmt.Sprint(in[0].Int(), in[1], in[3], in[4], in[8]), 2 * in[2].Float()}
	})
	if err := made.SetMethods([]forge.Method{mix}); err != nil {
		t.Fatal(err)
	}
	text, doubled := reflect.ValueOf(9).Convert(made.Reflect()).Interface().(mixer).Mix(1, 0.25, [3]int{2, 3, 4}, "a", "b", "c", "d", "e")
	if text != "9 1 [2 3 4] a e" || doubled != 0.5 {
		t.Errorf("got %q and %v", text, doubled)
	}
}

func TestRecursiveStructWithEmbeddedField(t *testing.T) {
	type Meta struct{ Repo string }
	made := forge.Declare(forge.Declaration{Name: "main.Node", PkgPath: "main", Layout: reflect.TypeFor[struct {
		A Meta
		B map[int]int
	}]()})
	made.DefineStruct([]reflect.StructField{
		{Name: "Meta", Type: reflect.TypeFor[Meta](), Anonymous: true},
		{Name: "Children", Type: reflect.MapOf(reflect.TypeFor[string](), made.Reflect()), Tag: `json:"kids,omitempty"`},
	})
	const text = `{"Repo":"a","kids":{"x":{"Repo":"b"}}}`
	node := reflect.New(made.Reflect()).Interface()
	if err := json.Unmarshal([]byte(text), node); err != nil {
		t.Fatal(err)
	}
	runtime.GC()
	if again, err := json.Marshal(node); string(again) != text {
		t.Errorf("got %s, %v", again, err)
	}
}

func TestInterface(t *testing.T) {
	made := forge.Declare(forge.Declaration{Name: "main.Named", PkgPath: "main", Layout: reflect.TypeFor[error]()})
	made.DefineInterface([]forge.Method{{Name: "Error", Signature: reflect.TypeFor[func() string]()}})
	held := reflect.New(made.Reflect()).Elem()
	held.Set(reflect.ValueOf(io.EOF))
	if got := held.Method(0).Call(nil)[0].String(); got != "EOF" || reflect.TypeFor[int]().Implements(made.Reflect()) {
		t.Errorf("Error() = %q", got)
	}
}
