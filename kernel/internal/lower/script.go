package lower

import (
	"fmt"
	"io"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"github.com/traefik/yaegi/interp"

	"github.com/assay-kernel/assay/kernel/internal/lower/machine"
)

// A script is what surrounds a lowered function in its yaegi program: types,
// imported as t.T0, t.T1 and so on, and constants, which are the variables k0,
// k1 and so on, set from outside. yaegi would fold literals by its own rules.
type script struct {
	typeNames map[reflect.Type]string
	constants []reflect.Value
	shared    map[any]operand
}

func (s *script) typeName(t reflect.Type) string {
	if s.typeNames == nil {
		s.typeNames = map[reflect.Type]string{}
	}
	if s.typeNames[t] == "" {
		s.typeNames[t] = "T" + strconv.Itoa(len(s.typeNames))
	}
	return "t." + s.typeNames[t]
}

func (s *script) constant(value reflect.Value) operand {
	s.constants = append(s.constants, value)
	return operand{"k" + strconv.Itoa(len(s.constants)-1), value.Type()}
}

func (s *script) integer(n int) operand {
	if s.shared == nil {
		s.shared = map[any]operand{}
	}
	if _, made := s.shared[n]; !made {
		s.shared[n] = s.constant(reflect.ValueOf(n))
	}
	return s.shared[n]
}

func (s *script) zero(t reflect.Type) operand { return s.constant(reflect.Zero(t)) }

// compileLater leaves yaegi's work until the function is first called. Each
// function has its own interpreter, since a panic costs yaegi a walk of the
// whole program for every frame that it unwinds.
func (s script) compileLater(function string) machine.Body {
	var source strings.Builder
	source.WriteString("package main\nimport \"t\"\n")
	for i, value := range s.constants {
		fmt.Fprintf(&source, "var k%d %s\n", i, s.typeName(value.Type()))
	}
	source.WriteString("func Body" + function + "\n")
	return sync.OnceValue(func() reflect.Value {
		body, err := s.compile(source.String())
		if err != nil {
			machine.Fatal(fmt.Errorf("assay cannot run this code, which is a bug in assay: %w", err))
		}
		return body
	})
}

func (s script) compile(source string) (reflect.Value, error) {
	symbols := map[string]reflect.Value{}
	for t, name := range s.typeNames {
		symbols[name] = reflect.Zero(reflect.PointerTo(t))
	}
	// Without Unrestricted, each interpreter would copy the environment.
	interpreter := interp.New(interp.Options{Stderr: io.Discard, Unrestricted: true})
	err := interpreter.Use(interp.Exports{
		"t/t":                            symbols,
		"github.com/traefik/yaegi/yaegi": {"convert": reflect.ValueOf(converter)},
	})
	if err != nil {
		return reflect.Value{}, err
	}
	if _, err := interpreter.Eval(source); err != nil {
		return reflect.Value{}, err
	}
	globals := interpreter.Globals()
	for i, value := range s.constants {
		globals["k"+strconv.Itoa(i)].Set(value)
	}
	return interpreter.Symbols("main")["main"]["Body"], nil
}
