package machine

import "reflect"

// A Frame is one call of a [Function].
type Frame struct {
	function *Function
	thread   *thread
	caller   *Frame
	position int // the token.Pos of the last operation that could fail

	deferred []func()
	panic    *panicking
	// results points to the result variables, for a return after recover.
	results map[int]reflect.Value
}

// Defer adds a call to be made when the function returns.
func (f *Frame) Defer(call func()) { f.deferred = append(f.deferred, call) }

// RunDeferred makes the deferred calls before an ordinary return.
func (f *Frame) RunDeferred() {
	for len(f.deferred) > 0 {
		last := len(f.deferred) - 1
		call := f.deferred[last]
		f.deferred = f.deferred[:last]
		call()
	}
}

// KeepResult notes the address of result i.
func (f *Frame) KeepResult(i int, pointer any) {
	if f.results == nil {
		f.results = map[int]reflect.Value{}
	}
	f.results[i] = reflect.ValueOf(pointer)
}

// Recover is the built-in recover. A frame holds a panic only while it makes
// its deferred calls, so its callee then is a deferred function.
func (f *Frame) Recover() any {
	caller := f.caller
	for caller != nil && caller.function.Wrapper && caller.panic == nil {
		caller = caller.caller
	}
	if caller == nil || caller.panic == nil {
		return nil
	}
	value := caller.panic.value
	caller.panic = nil
	return value
}

// guard runs work and holds any panic in the frame. Ending the panic in every
// frame, and raising it anew, keeps unwinding linear in the depth.
func (f *Frame) guard(work func()) {
	defer func() {
		if value := recover(); value != nil {
			f.panic = f.thread.caught(f, value)
		}
	}()
	work()
}

func (f *Frame) finishPanicking() []reflect.Value {
	for len(f.deferred) > 0 {
		f.guard(f.RunDeferred)
	}
	if f.panic != nil {
		f.thread.rethrow(f.panic, f.caller)
	}
	results := make([]reflect.Value, len(f.function.results))
	for i, t := range f.function.results {
		results[i] = reflect.Zero(t)
		if pointer, kept := f.results[i]; kept {
			results[i] = pointer.Elem()
		}
	}
	return results
}

// leave pops the frame. Deferred calls remain only if the goroutine is exiting.
func (f *Frame) leave() {
	if len(f.deferred) > 0 && !f.thread.dying {
		defer f.leave()
		f.guard(f.RunDeferred)
		return
	}
	f.thread.top = f.caller
}
