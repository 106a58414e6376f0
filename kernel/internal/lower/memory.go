package lower

import (
	"fmt"
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/assay-kernel/assay/kernel/internal/lower/machine"
)

// alloc makes a variable. yaegi allocates a call's variables one by one, so a
// local serves unless it escapes and is made more than once in the call.
func (e *emitter) alloc(alloc *ssa.Alloc) {
	t := e.types.of(alloc.Type()).Elem()
	switch {
	case alloc.Block().Index == 0:
		e.setPlace(alloc, e.local(t))
	case !alloc.Heap:
		variable := e.local(t)
		e.emit("%s = %s", variable, e.zero(t))
		e.setPlace(alloc, variable)
	default:
		e.emit("%s = new(%s)", e.output(alloc), e.typeName(t))
	}
	if i := e.resultIndex(alloc); i >= 0 {
		e.callHelper((*machine.Frame).KeepResult, frame, e.integer(i), addressOf(e.place(alloc)))
	}
}

// resultIndex says which result alloc is, if the function can recover.
func (e *emitter) resultIndex(alloc *ssa.Alloc) int {
	if e.fn.Recover == nil {
		return -1
	}
	last := e.fn.Recover.Instrs[len(e.fn.Recover.Instrs)-1]
	return slices.IndexFunc(last.(*ssa.Return).Results, func(result ssa.Value) bool {
		load, ok := result.(*ssa.UnOp)
		return ok && load.X == alloc
	})
}

func addressOf(place operand) operand {
	return operand{"&" + place.text, reflect.PointerTo(place.typ)}
}

// setPlace records what an address points to, and takes the address only if it
// is needed as a value.
func (e *emitter) setPlace(address ssa.Value, place operand) {
	e.places[address] = place
	escapes := slices.ContainsFunc(uses(address), func(user ssa.Instruction) bool {
		switch user := user.(type) {
		case *ssa.UnOp, *ssa.FieldAddr, *ssa.IndexAddr:
			return false
		case *ssa.Store:
			return user.Val == address
		}
		return true
	})
	if escapes {
		e.emit("%s = %s", e.output(address), addressOf(place))
	}
}

// place returns what a pointer points to, after checking that it is not nil.
func (e *emitter) place(address ssa.Value) operand {
	if place, known := e.places[address]; known {
		return place
	}
	pointer := e.operand(address)
	switch address.(type) {
	case *ssa.Alloc, *ssa.Global:
	default:
		if _, captured := address.(*ssa.FreeVar); !captured || e.fn.Parent() == nil {
			e.check(pointer.text+" == nil", machine.ErrNilPointer)
		}
	}
	return operand{"(*" + pointer.text + ")", pointer.typ.Elem()}
}

// field returns the place of a field of base, whose type is holder or its element.
func (e *emitter) field(base operand, holder types.Type, index int) operand {
	if pointer, ok := holder.Underlying().(*types.Pointer); ok {
		holder = pointer.Elem()
	}
	declared := holder.Underlying().(*types.Struct).Field(index)
	want := e.types.of(declared.Type())
	// A compiled struct's unexported fields vary with the platform and the release.
	if index >= base.typ.NumField() || base.typ.Field(index).Name != declared.Name() {
		named, found := base.typ.FieldByName(declared.Name())
		if !found || len(named.Index) != 1 {
			e.refuseStale(declared)
		}
		index = named.Index[0]
	}
	actual := base.typ.Field(index)
	if actual.IsExported() && actual.Type == want {
		if _, hidden := base.typ.MethodByName(actual.Name); !hidden {
			return operand{base.text + "." + actual.Name, want}
		}
	}
	if actual.Type.String() != want.String() {
		e.refuseStale(declared)
	}
	// Package reflect guards unexported fields, so look through a struct that
	// has an exported one at the same offset.
	view := e.local(reflect.PointerTo(reflect.StructOf([]reflect.StructField{
		{Name: "Before", Type: reflect.ArrayOf(int(actual.Offset), reflect.TypeFor[byte]())},
		{Name: "Field", Type: want},
	})))
	e.emit("%s = %s(%s(%s))", view, e.typeName(view.typ), e.typeName(pointerType), addressOf(base))
	return operand{view.text + ".Field", want}
}

func (e *emitter) indexAddress(address *ssa.IndexAddr) {
	if _, isArray := address.X.Type().Underlying().(*types.Pointer); isArray {
		e.setPlace(address, e.element(e.place(address.X), address.Index))
	} else {
		e.setPlace(address, e.element(e.operand(address.X), address.Index))
	}
}

// element checks an index and returns the element of a slice, array or string.
func (e *emitter) element(sequence operand, index ssa.Value) operand {
	i := e.asInt(index)
	element := operand{fmt.Sprintf("%s[%s]", sequence, i), reflect.TypeFor[byte]()}
	if sequence.typ.Kind() != reflect.String {
		element.typ = sequence.typ.Elem()
	}
	known, isConstant := index.(*ssa.Const)
	isConstant = isConstant && known.Int64() >= 0
	length := e.temporary(intType)
	if sequence.typ.Kind() != reflect.Array {
		e.emit("%s = len(%s)", length, sequence)
	} else if length = e.integer(sequence.typ.Len()); isConstant && known.Int64() < int64(sequence.typ.Len()) {
		return element
	}
	raise := fmt.Sprintf("%s(frame, %s, %s, %s)", e.constant(reflect.ValueOf((*machine.Frame).RaiseIndex)), e.integer(int(e.change.position)), i, length)
	e.emit("if %s >= %s { %s }", i, length, raise)
	if !isConstant && !isRangeIndex(index) {
		e.emit("if %s < %s { %s }", i, e.integer(0), raise)
	}
	return element
}

// isRangeIndex recognises the counter of a range loop, which is never negative.
func isRangeIndex(v ssa.Value) bool {
	increment, ok := v.(*ssa.BinOp)
	return ok && increment.Block().Comment == "rangeindex.loop"
}

func (e *emitter) asInt(v ssa.Value) operand {
	given := e.operand(v)
	if given.typ == intType {
		return given
	}
	converted := e.local(intType)
	e.convert(converted, given)
	return converted
}
