package machine

import (
	"reflect"
	"sync/atomic"
)

// A Function is a cell's function or method. Its body can be replaced, so that
// closures and values made earlier call the latest definition.
type Function struct {
	Name string
	// Wrapper marks a function that only adapts a receiver for another. It
	// shows in no trace, and recover sees through it.
	Wrapper bool

	machine *Machine
	results []reflect.Type
	body    atomic.Pointer[Body]
}

// A Body returns a function whose parameters are of the types [BodyParameters]
// and then the Function's own.
type Body func() reflect.Value

// BodyParameters are the frame, where to note the position reached, and the
// flag that says to call [Frame.Halt].
var BodyParameters = []reflect.Type{reflect.TypeFor[*Frame](), reflect.TypeFor[*int](), reflect.TypeFor[*bool]()}

// NewFunction returns a function that has no body yet.
func (m *Machine) NewFunction(name string, results []reflect.Type) *Function {
	return &Function{Name: name, machine: m, results: results}
}

// SetBody replaces the body for all later calls.
func (fn *Function) SetBody(body Body) { fn.body.Store(&body) }

// Call calls the function with Go's rules for defer, panic and recover.
func (fn *Function) Call(args []reflect.Value) []reflect.Value {
	t := currentThread()
	if t == nil {
		return fn.callAdopted(args)
	}
	if t.run.stopped {
		t.halt()
	}
	t.checkStack()
	f := &Frame{function: fn, thread: t, caller: t.top}
	t.top = f
	defer f.leave()

	in := make([]reflect.Value, 0, len(BodyParameters)+len(args))
	in = append(in, reflect.ValueOf(f), reflect.ValueOf(&f.position), reflect.ValueOf(&t.run.stopped))
	var results []reflect.Value
	f.guard(func() { results = (*fn.body.Load())().Call(append(in, args...)) })
	if f.panic == nil {
		return results
	}
	return f.finishPanicking()
}

func (fn *Function) callAdopted(args []reflect.Value) (results []reflect.Value) {
	fn.machine.adopt(func() { results = fn.Call(args) })
	return results
}
