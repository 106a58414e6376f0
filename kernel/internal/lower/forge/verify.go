package forge

import (
	"bytes"
	"fmt"
	"reflect"
	"runtime"
	"sync"
	"unsafe"
)

// Verify returns an error if this Go release describes types otherwise than
// layout.go says. Nothing may be forged then.
//
// It compares what this package would write with what the compiler wrote for
// the probes below, and follows no pointer before it has checked its place.
var Verify = sync.OnceValue(verify)

func verify() error {
	for _, part := range []struct {
		name    string
		matches func() bool
	}{
		{"headers", headersMatch},
		{"bodies", bodiesMatch},
		{"method tables", methodsMatch},
		{"fields", fieldsMatch},
		{"interfaces", interfacesMatch},
	} {
		if !part.matches() {
			return fmt.Errorf("cells cannot declare types in an assay built with %s, whose type descriptors have other %s; update assay, or build it with GOTOOLCHAIN=%s",
				runtime.Version(), part.name, testedRelease)
		}
	}
	return nil
}

const testedRelease = "go1.26.8"

// Each probe has two methods, of which one is exported.
type (
	probeNumber float32
	probeSlice  []int
	probeArray  [3]*int
	probeMap    map[int]int
	probeChan   chan int
	probeFunc   func(int8) string
	probeDirect struct{ Pointer *int }
	probeStruct struct {
		First int16 `tag:"x"`
		probeInterface
	}
	probeInterface interface {
		Probe()
		probe()
	}
)

func (probeNumber) Probe() {}
func (probeNumber) probe() {}
func (probeSlice) Probe()  {}
func (probeSlice) probe()  {}
func (probeArray) Probe()  {}
func (probeArray) probe()  {}
func (probeMap) Probe()    {}
func (probeMap) probe()    {}
func (probeChan) Probe()   {}
func (probeChan) probe()   {}
func (probeFunc) Probe()   {}
func (probeFunc) probe()   {}
func (probeDirect) Probe() {}
func (probeDirect) probe() {}

var probes = []reflect.Type{
	typeOf(probeNumber(0)), typeOf(probeSlice{}), typeOf(probeArray{}), typeOf(probeMap{}), typeOf(probeChan(nil)),
	typeOf(probeFunc(nil)), typeOf(probeDirect{}), typeOf(&probeDirect{}), typeOf(probeStruct{}),
}

func typeOf(probe probeInterface) reflect.Type { return reflect.TypeOf(probe) }

func everyProbe(holds func(t reflect.Type, h *header) bool) bool {
	for _, t := range probes {
		if !holds(t, headerOf(t)) {
			return false
		}
	}
	return true
}

func headersMatch() bool {
	has := func(t reflect.Type, flag uint8) bool { return headerOf(t).flags&flag != 0 }
	if has(reflect.TypeFor[[]int](), flagExtras) || !has(reflect.TypeFor[probeNumber](), flagStarInName) {
		return false
	}
	return everyProbe(func(t reflect.Type, h *header) bool {
		direct := t.Size() == word && h.pointerBytes == word
		return h.size == t.Size() && int(h.align) == t.Align() && reflect.Kind(h.kind) == t.Kind() &&
			(h.equal != nil) == t.Comparable() && has(t, flagExtras) &&
			has(t, flagNamed) == (t.Name() != "") && has(t, flagDirect) == direct
	})
}

func bodiesMatch() bool {
	pointer, function := reflect.TypeFor[*probeDirect](), reflect.TypeFor[probeFunc]()
	parameters := headerOf(function).parameters(2)
	return (*pointerType)(unsafe.Pointer(headerOf(pointer))).elem == headerOf(pointer.Elem()) &&
		parameters[0] == headerOf(function.In(0)) && parameters[1] == headerOf(function.Out(0)) &&
		everyProbe(func(_ reflect.Type, h *header) bool { return h.extras().isOfProbe() })
}

func (e *extras) isOfProbe() bool { return e.methods == 2 && e.exported == 1 }

// methodsMatch relies on equal names and types having equal offsets in one binary.
func methodsMatch() bool {
	want := (*interfaceType)(unsafe.Pointer(headerOf(reflect.TypeFor[probeInterface]()))).methods
	return len(want) == 2 && everyProbe(func(t reflect.Type, h *header) bool {
		start := unsafe.Sizeof(extras{})
		switch t.Kind() {
		case reflect.Func:
			start += 2 * word
		case reflect.Struct:
			start += uintptr(t.NumField()) * unsafe.Sizeof(structField{})
		}
		if uintptr(h.extras().methodsAt) != start {
			return false
		}
		got := h.methods(2)
		return got[0].name == want[0].name && got[1].name == want[1].name
	})
}

func fieldsMatch() bool {
	t := reflect.TypeFor[probeStruct]()
	described := (*structType)(unsafe.Pointer(headerOf(t))).fields
	if len(described) != t.NumField() {
		return false
	}
	for i, got := range described {
		field := t.Field(i)
		name := encodeName(field.Name, string(field.Tag), field.Anonymous)
		if got.typ != headerOf(field.Type) || got.offset != field.Offset || !bytes.Equal(unsafe.Slice(got.name, len(name)), name) {
			return false
		}
	}
	return true
}

func interfacesMatch() bool {
	h := headerOf(reflect.TypeFor[probeInterface]())
	described := (*interfaceType)(unsafe.Pointer(h)).methods
	return described[0].signature == described[1].signature && described[0].name != described[1].name &&
		uintptr(h.extras().methodsAt) == unsafe.Sizeof(extras{})+2*unsafe.Sizeof(interfaceMethod{})
}
