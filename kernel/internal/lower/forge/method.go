package forge

import (
	"errors"
	"go/token"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"unsafe"
)

// A Method belongs to a forged type or interface.
type Method struct {
	Name string
	// Signature leaves out the receiver.
	Signature reflect.Type
	// OnPointer is a function that takes a pointer to the type first. OnValue
	// takes the value, and is unset if the method needs a pointer.
	OnPointer, OnValue reflect.Value
}

// ErrTooManyMethods says that the process has used up its trampolines.
var ErrTooManyMethods = errors.New("too many methods have been declared; restart the kernel")

// SetMethods gives a defined type, and the pointer to it, their method sets.
func (t *Type) SetMethods(methods []Method) error {
	for _, m := range inRuntimeOrder(methods) {
		onPointer, err := codeFor(m.OnPointer)
		if err != nil {
			return err
		}
		t.pointer.addMethod(m, onPointer, onPointer)
		if !m.OnValue.IsValid() {
			continue
		}
		onValue, err := codeFor(m.OnValue)
		if err != nil {
			return err
		}
		if t.value.flags&flagDirect != 0 {
			t.value.addMethod(m, onValue, onValue)
		} else {
			t.value.addMethod(m, onPointer, onValue)
		}
	}
	return nil
}

func (h *header) addMethod(m Method, viaInterface, viaReflect offset) {
	e := h.extras()
	h.methods(int(e.methods) + 1)[e.methods] = method{nameOffset(m.Name), typeOffset(m.Signature), viaInterface, viaReflect}
	e.methods++
	if token.IsExported(m.Name) {
		e.exported++
	}
}

// inRuntimeOrder sorts by name, exported methods first.
func inRuntimeOrder(methods []Method) []Method {
	key := func(m Method) string {
		if token.IsExported(m.Name) {
			return " " + m.Name
		}
		return m.Name
	}
	return slices.SortedFunc(slices.Values(methods), func(a, b Method) int { return strings.Compare(key(a), key(b)) })
}

// A method table holds bare code addresses, but a function made at run time is
// a closure. Trampoline i, written in assembly, jumps to closures[i] and leaves
// the arguments as they are, so it serves any signature.
const trampolineCount = 1 << 15

var (
	closures        [trampolineCount]unsafe.Pointer
	trampolinesUsed atomic.Int64
)

func trampoline(i int) unsafe.Pointer

func codeFor(function reflect.Value) (offset, error) {
	i := int(trampolinesUsed.Add(1)) - 1
	if i >= trampolineCount {
		return 0, ErrTooManyMethods
	}
	boxed := function.Interface()
	closures[i] = *dataWord(&boxed)
	return offsetOf(trampoline(i)), nil
}
