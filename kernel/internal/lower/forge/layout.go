package forge

import (
	"encoding/binary"
	"go/token"
	"hash/maphash"
	"reflect"
	"sync"
	"unsafe"
)

// A descriptor is a header, then a body that depends on the kind, then an
// extras record. A function's parameter types follow that, then the methods.
// The runtime declares all of these in internal/abi.
type header struct {
	size, pointerBytes uintptr
	hash               uint32
	flags              uint8
	align, fieldAlign  uint8
	kind               uint8
	equal              unsafe.Pointer
	pointerMask        unsafe.Pointer
	name, pointerTo    offset
}

const (
	flagExtras     = 1 << 0
	flagStarInName = 1 << 1
	flagNamed      = 1 << 2
	flagDirect     = 1 << 5 // an interface holds the value itself, not its address
)

type extras struct {
	pkgPath           offset
	methods, exported uint16
	methodsAt         uint32
	_                 uint32
}

type method struct {
	name, signature          offset
	viaInterface, viaReflect offset
}

type pointerType struct {
	header
	elem *header
}

type structType struct {
	header
	pkgPath *byte
	fields  []structField
}

type structField struct {
	name   *byte
	typ    *header
	offset uintptr
}

type interfaceType struct {
	header
	pkgPath *byte
	methods []interfaceMethod
}

type interfaceMethod struct{ name, signature offset }

const (
	word          = unsafe.Sizeof(uintptr(0))
	headerSize    = unsafe.Sizeof(header{})
	maxParameters = 128 // as in reflect.FuncOf
)

// bodyEnd returns where the extras of a descriptor of this kind begin.
func bodyEnd(kind reflect.Kind) uintptr {
	switch kind {
	case reflect.Pointer, reflect.Slice, reflect.Func:
		return headerSize + word
	case reflect.Chan:
		return headerSize + 2*word
	case reflect.Array:
		return headerSize + 3*word
	case reflect.Struct, reflect.Interface:
		return headerSize + 4*word
	case reflect.Map:
		return mapBodyEnd()
	}
	return headerSize
}

// mapBodyEnd is measured on a compiled type, because a map's descriptor
// changes from one Go release to the next. If the search fails, so does [Verify].
var mapBodyEnd = sync.OnceValue(func() uintptr {
	probe := unsafe.Pointer(headerOf(reflect.TypeFor[probeMap]()))
	for end := headerSize; end < headerSize+32*word; end += word {
		e := (*extras)(unsafe.Add(probe, end))
		if e.isOfProbe() && uintptr(e.methodsAt) == unsafe.Sizeof(extras{}) {
			return end
		}
	}
	return headerSize
})

var hashSeed = maphash.MakeSeed()

func newDescriptor(layout reflect.Type, name, pkgPath string, methods int) *header {
	methodsAt := unsafe.Sizeof(extras{})
	if layout.Kind() == reflect.Func {
		methodsAt += maxParameters * word
	}
	size := bodyEnd(layout.Kind()) + methodsAt + uintptr(methods+1)*unsafe.Sizeof(method{})
	// The collector does not look inside this memory, so all that it points to
	// must be kept alive by other means.
	h := (*header)(unsafe.Pointer(&keep(make([]uintptr, size/word+1))[0]))
	*h = *headerOf(layout)
	h.flags = h.flags&^(flagStarInName|flagNamed) | flagExtras
	h.hash = uint32(maphash.Comparable(hashSeed, h))
	h.name, h.pointerTo = nameOffset(name), 0
	*h.extras() = extras{pkgPath: nameOffset(pkgPath), methodsAt: uint32(methodsAt)}
	h.copyBody(layout)
	return h
}

func (h *header) copyBody(from reflect.Type) {
	end := bodyEnd(from.Kind())
	bytesOf := func(h *header) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(h)), end)[headerSize:] }
	copy(bytesOf(h), bytesOf(headerOf(keep(from))))
	if from.Kind() != reflect.Func {
		return
	}
	parameters := h.parameters(maxParameters)
	for i := range from.NumIn() {
		parameters[i] = headerOf(from.In(i))
	}
	for i := range from.NumOut() {
		parameters[from.NumIn()+i] = headerOf(from.Out(i))
	}
}

func (h *header) extras() *extras {
	return (*extras)(unsafe.Add(unsafe.Pointer(h), bodyEnd(h.reflect().Kind())))
}

func (h *header) parameters(count int) []*header {
	return unsafe.Slice((**header)(unsafe.Add(unsafe.Pointer(h.extras()), unsafe.Sizeof(extras{}))), count)
}

func (h *header) methods(count int) []method {
	return unsafe.Slice((*method)(unsafe.Add(unsafe.Pointer(h.extras()), h.extras().methodsAt)), count)
}

// dataWord returns the second word of an interface value.
func dataWord[I any](value *I) *unsafe.Pointer {
	return &(*[2]unsafe.Pointer)(unsafe.Pointer(value))[1]
}

func headerOf(t reflect.Type) *header { return (*header)(*dataWord(&t)) }

func (h *header) reflect() reflect.Type {
	t := reflect.TypeFor[int]()
	*dataWord(&t) = unsafe.Pointer(h)
	return t
}

// An offset is how a descriptor refers to a name, a type or code.
type offset int32

// offsetOf registers a pointer with the runtime, which keeps it alive. Package
// reflect promises to keep this function for outside use.
//
//go:linkname offsetOf reflect.addReflectOff
func offsetOf(unsafe.Pointer) offset

func typeOffset(t reflect.Type) offset { return offsetOf(unsafe.Pointer(headerOf(t))) }

func nameOffset(name string) offset { return offsetOf(unsafe.Pointer(newName(name, "", false))) }

func newName(name, tag string, embedded bool) *byte { return &keep(encodeName(name, tag, embedded))[0] }

// encodeName writes a byte of flags, then the name and any tag, each after its
// length.
func encodeName(name, tag string, embedded bool) []byte {
	encoded := append(binary.AppendUvarint([]byte{0}, uint64(len(name))), name...)
	if token.IsExported(name) {
		encoded[0] |= 1 << 0
	}
	if tag != "" {
		encoded[0] |= 1 << 1
		encoded = append(binary.AppendUvarint(encoded, uint64(len(tag))), tag...)
	}
	if embedded {
		encoded[0] |= 1 << 3
	}
	return encoded
}

var kept struct {
	sync.Mutex
	values []any
}

func keep[T any](value T) T {
	kept.Lock()
	defer kept.Unlock()
	kept.values = append(kept.values, value)
	return value
}
