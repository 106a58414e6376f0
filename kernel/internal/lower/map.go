package lower

import (
	"reflect"
	"unicode/utf8"

	"golang.org/x/tools/go/ssa"

	"github.com/assay-kernel/assay/kernel/internal/lower/machine"
)

func (e *emitter) makeMap(op *ssa.MakeMap) {
	t := e.output(op).typ
	e.compute(op, nil, func([]reflect.Value) reflect.Value { return reflect.MakeMap(t) })
}

// Each operation on a map goes through package machine, since a race that the
// runtime noticed would end the process.

func (e *emitter) lookup(op *ssa.Lookup) {
	outputs, table := e.outputs(op), e.types
	zero := reflect.Zero(outputs[0].typ)
	e.notePosition()
	e.callNative(outputs, e.operands(op.X, op.Index), func(in []reflect.Value) []reflect.Value {
		defer machine.ReadMap(in[0]).Release()
		value := in[0].MapIndex(table.keyIn(in[0], in[1]))
		found := value.IsValid()
		if !found {
			value = zero
		}
		return []reflect.Value{value, reflect.ValueOf(found)}[:len(outputs)]
	})
}

func (e *emitter) mapUpdate(op *ssa.MapUpdate) {
	table := e.types
	e.notePosition()
	e.callNative(nil, e.operands(op.Map, op.Key, op.Value), func(in []reflect.Value) []reflect.Value {
		defer machine.WriteMap(in[0]).Release()
		in[0].SetMapIndex(table.keyIn(in[0], in[1]), in[2])
		return nil
	})
}

func (tt *typeTable) deleteKey(in []reflect.Value) []reflect.Value {
	defer machine.WriteMap(in[0]).Release()
	in[0].SetMapIndex(tt.keyIn(in[0], in[1]), reflect.Value{})
	return nil
}

// An iterator returns the next entry of a map, or the next rune of a string.
type iterator func() (key, value reflect.Value, ok bool)

func (e *emitter) startRange(op *ssa.Range) {
	e.compute(op, e.operands(op.X), func(in []reflect.Value) reflect.Value {
		if in[0].Kind() == reflect.String {
			return reflect.ValueOf(runesOf(in[0].String()))
		}
		return reflect.ValueOf(entriesOf(in[0]))
	})
}

func entriesOf(m reflect.Value) iterator {
	entries := m.MapRange()
	return func() (key, value reflect.Value, ok bool) {
		defer machine.ReadMap(m).Release()
		if !entries.Next() {
			return key, value, false
		}
		return entries.Key(), entries.Value(), true
	}
}

func runesOf(text string) iterator {
	offset := 0
	return func() (key, value reflect.Value, ok bool) {
		r, size := utf8.DecodeRuneInString(text[offset:])
		offset += size
		return reflect.ValueOf(offset - size), reflect.ValueOf(r), size > 0
	}
}

func (e *emitter) next(op *ssa.Next) {
	outputs := e.outputs(op)
	e.callNative(outputs, e.operands(op.Iter), func(in []reflect.Value) []reflect.Value {
		key, value, ok := in[0].Interface().(iterator)()
		out := []reflect.Value{reflect.ValueOf(ok), key, value}
		for i := 1; i < len(out); i++ {
			if !ok || !out[i].Type().AssignableTo(outputs[i].typ) {
				out[i] = reflect.Zero(outputs[i].typ)
			}
		}
		return out
	})
}
