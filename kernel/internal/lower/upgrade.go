package lower

import (
	"reflect"
	"unsafe"

	"github.com/assay-kernel/assay/kernel/internal/lower/machine"
)

// NeedsUpgrade reports whether the package added last changed a type's methods.
func (p *Program) NeedsUpgrade() bool { return p.change.newVersions }

// Upgrade gives the values that interfaces hold, anywhere behind these pointers,
// the latest methods of their types.
func (p *Program) Upgrade(roots []reflect.Value) {
	u := upgrader{p.types, map[visit]bool{}, map[reflect.Type]bool{}}
	for _, root := range roots {
		u.walk(root)
	}
}

type upgrader struct {
	*typeTable
	visited map[visit]bool
	plain   map[reflect.Type]bool
}

type visit struct {
	address unsafe.Pointer
	length  int
	typ     reflect.Type
}

// isPlain reports whether a type holds no interface that the cells own.
func (u upgrader) isPlain(t reflect.Type) bool {
	plain, known := u.plain[t]
	if known {
		return plain
	}
	u.plain[t] = false // while a recursive type is being examined
	switch t.Kind() {
	case reflect.Interface:
	case reflect.Pointer, reflect.Slice, reflect.Array:
		plain = u.isPlain(t.Elem())
	case reflect.Map:
		plain = u.isPlain(t.Key()) && u.isPlain(t.Elem())
	case reflect.Struct:
		plain = true
		if t.PkgPath() == "" || t.PkgPath() == CellPath {
			for field := range t.Fields() {
				plain = plain && u.isPlain(field.Type)
			}
		}
	default:
		plain = true
	}
	u.plain[t] = plain
	return plain
}

// walk changes v in place, so v is addressable unless it is a reference.
func (u upgrader) walk(v reflect.Value) {
	if u.isPlain(v.Type()) {
		return
	}
	switch v.Kind() {
	case reflect.Interface:
		if !v.IsNil() {
			if newer := u.latest(u.copyOf(v.Elem())); newer.Type().AssignableTo(v.Type()) {
				v.Set(newer)
			}
		}
	case reflect.Pointer:
		if u.firstVisit(v, 0) {
			u.walk(v.Elem())
		}
	case reflect.Slice, reflect.Array:
		if v.Kind() == reflect.Array || u.firstVisit(v, v.Len()) {
			for i := range v.Len() {
				u.walk(v.Index(i))
			}
		}
	case reflect.Struct:
		for i := range v.NumField() {
			field := v.Field(i)
			u.walk(reflect.NewAt(field.Type(), unsafe.Pointer(field.UnsafeAddr())).Elem())
		}
	case reflect.Map:
		if u.firstVisit(v, 0) {
			u.walkMap(v)
		}
	}
}

func (u upgrader) firstVisit(v reflect.Value, length int) bool {
	key := visit{v.UnsafePointer(), length, v.Type()}
	first := !v.IsNil() && !u.visited[key]
	u.visited[key] = true
	return first
}

func (u upgrader) copyOf(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	u.walk(copied)
	return copied
}

func (u upgrader) walkMap(m reflect.Value) {
	defer machine.WriteMap(m).Release()
	var entries [][2]reflect.Value
	for key, value := range m.Seq2() {
		entries = append(entries, [2]reflect.Value{u.copyOf(key), u.copyOf(value)})
	}
	m.Clear()
	for _, entry := range entries {
		m.SetMapIndex(entry[0], entry[1])
	}
}
