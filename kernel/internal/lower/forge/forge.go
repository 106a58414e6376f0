// Package forge makes named types, interfaces and methods at run time, which
// package reflect cannot. To fmt, encoding/json and any other compiled code, a
// forged type is like one that the compiler wrote.
//
// It writes the runtime's own type descriptors, whose layout is in layout.go.
// Like the types that reflect makes, forged types are never freed.
package forge

import (
	"reflect"
	"strings"
	"unsafe"
)

// A Declaration is what must be known of a type before its definition, which
// may refer to the type itself.
type Declaration struct {
	// Name is how the type prints, as in "main.Row".
	Name string
	// PkgPath qualifies the type's name and its unexported methods.
	PkgPath string
	// Literal marks a struct or interface type that has no name.
	Literal bool
	// Layout is any type of the same kind that lies the same way in memory.
	Layout reflect.Type
	// Methods is the size of the method set of a pointer to the type.
	Methods int
}

// A Type is a type under construction.
type Type struct {
	value, pointer *header
}

// Declare starts a type. Other types can be built from it at once, but it can
// have no values until it is defined.
func Declare(d Declaration) *Type {
	t := &Type{value: newDescriptor(d.Layout, d.Name, d.PkgPath, d.Methods)}
	if !d.Literal {
		t.value.flags |= flagNamed
	}
	t.pointer = newDescriptor(reflect.TypeFor[*byte](), "*"+d.Name, d.PkgPath, d.Methods)
	(*pointerType)(unsafe.Pointer(t.pointer)).elem = t.value
	t.value.pointerTo = offsetOf(unsafe.Pointer(t.pointer))
	return t
}

// Reflect returns the type as package reflect knows it.
func (t *Type) Reflect() reflect.Type { return t.value.reflect() }

// Define gives the type its underlying type.
func (t *Type) Define(underlying reflect.Type) {
	t.value.copyBody(underlying)
}

// DefineStruct makes the type a struct. Unlike [reflect.StructOf], it can
// embed anything, and promotes no methods of its own accord.
func (t *Type) DefineStruct(fields []reflect.StructField) {
	plain := make([]reflect.StructField, len(fields))
	for i, field := range fields {
		field.Anonymous = false
		plain[i] = field
	}
	t.Define(reflect.StructOf(plain))
	body := (*structType)(unsafe.Pointer(t.value))
	described := append([]structField(nil), body.fields...)
	for i, field := range fields {
		described[i].name = newName(field.Name, string(field.Tag), field.Anonymous)
	}
	body.fields = keep(described)
}

// DefineInterface makes the type an interface with the names and signatures of
// these methods.
func (t *Type) DefineInterface(methods []Method) {
	body := (*interfaceType)(unsafe.Pointer(t.value))
	described := make([]interfaceMethod, len(methods))
	for i, m := range inRuntimeOrder(methods) {
		described[i] = interfaceMethod{nameOffset(m.Name), typeOffset(m.Signature)}
	}
	body.pkgPath = newName(methodsPackage, "", false)
	body.methods = keep(described)
}

// methodsPackage owns the unexported methods of every forged interface.
const methodsPackage = "main"

// Reinterpret returns v's bits as a value of a type with the same layout.
func Reinterpret(v reflect.Value, as reflect.Type) reflect.Value {
	if v.Type() == as {
		return v
	}
	if v.Kind() != as.Kind() || v.Type().Size() != as.Size() {
		panic("forge: " + v.Type().String() + " is not laid out like " + as.String())
	}
	copied := reflect.New(v.Type())
	copied.Elem().Set(v)
	return reflect.NewAt(as, copied.UnsafePointer()).Elem()
}

// Literal returns how the runtime would print a struct or interface type with
// these members.
func Literal(keyword string, members []string) string {
	if len(members) == 0 {
		return keyword + " {}"
	}
	return keyword + " { " + strings.Join(members, "; ") + " }"
}
