package lower

import (
	"go/types"
	"reflect"

	"golang.org/x/tools/go/ssa"

	"github.com/assay-kernel/assay/kernel/internal/lower/machine"
)

func (e *emitter) makeChannel(op *ssa.MakeChan) {
	t := e.output(op).typ
	size := e.asInt(op.Size)
	e.notePosition()
	e.compute(op, []operand{size}, func(in []reflect.Value) reflect.Value {
		size := int(in[0].Int())
		if size < 0 {
			panic(machine.RuntimeError("makechan: size out of range"))
		}
		checkSize(size, t.Elem())
		return as(reflect.MakeChan(reflect.ChanOf(reflect.BothDir, t.Elem()), size), t)
	})
}

func (e *emitter) send(op *ssa.Send) {
	e.notePosition()
	e.callNative(nil, e.operands(op.Chan, op.X), func(in []reflect.Value) []reflect.Value {
		machine.Select([]reflect.SelectCase{{Dir: reflect.SelectSend, Chan: in[0], Send: in[1]}})
		return nil
	})
}

func (e *emitter) receive(op *ssa.UnOp) {
	outputs := e.outputs(op)
	e.callNative(outputs, e.operands(op.X), func(in []reflect.Value) []reflect.Value {
		_, value, ok := machine.Select([]reflect.SelectCase{{Dir: reflect.SelectRecv, Chan: in[0]}})
		return []reflect.Value{value, reflect.ValueOf(ok)}[:len(outputs)]
	})
}

// selectCase yields the index of the chosen case (-1 for the default), whether
// a value was received, and then a value for each case that receives.
func (e *emitter) selectCase(op *ssa.Select) {
	var inputs []operand
	for _, state := range op.States {
		inputs = append(inputs, e.operand(state.Chan))
		if state.Dir == types.SendOnly {
			inputs = append(inputs, e.operand(state.Send))
		}
	}
	outputs := e.outputs(op)
	e.notePosition()
	e.callNative(outputs, inputs, func(in []reflect.Value) []reflect.Value {
		cases := selectCases(op, in)
		chosen, received, ok := machine.Select(cases)
		out := []reflect.Value{reflect.ValueOf(chosen), reflect.ValueOf(ok)}
		for i, c := range cases {
			switch {
			case i == chosen && c.Dir == reflect.SelectDefault:
				out[0] = reflect.ValueOf(-1)
			case i == chosen && c.Dir == reflect.SelectRecv:
				out = append(out, received)
			case c.Dir == reflect.SelectRecv:
				out = append(out, reflect.Zero(outputs[len(out)].typ))
			}
		}
		return out
	})
}

func selectCases(op *ssa.Select, in []reflect.Value) []reflect.SelectCase {
	var cases []reflect.SelectCase
	for _, state := range op.States {
		if state.Dir == types.SendOnly {
			cases, in = append(cases, reflect.SelectCase{Dir: reflect.SelectSend, Chan: in[0], Send: in[1]}), in[2:]
		} else {
			cases, in = append(cases, reflect.SelectCase{Dir: reflect.SelectRecv, Chan: in[0]}), in[1:]
		}
	}
	if !op.Blocking {
		cases = append(cases, reflect.SelectCase{Dir: reflect.SelectDefault})
	}
	return cases
}
