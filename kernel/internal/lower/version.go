package lower

import (
	"fmt"
	"go/types"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/assay-kernel/assay/kernel/internal/lower/forge"
)

// A run-time type cannot gain a method, so declaring one makes a new version of
// the type, and of every type built from it. All versions have the same shape.

// SameShape reports whether two types, perhaps from different cells, differ at
// most in the methods of the types that cells declared.
func SameShape(a, b types.Type) bool { return Shape(a) == Shape(b) }

// Shape describes what all the versions of a type have in common.
func Shape(t types.Type) string { return identity(t, false) }

// identity describes t with the definition of each declared type that it reaches.
func identity(t types.Type, withMethods bool) string {
	var definitions []string
	seen := map[string]bool{}
	var name func(types.Type) string
	name = func(t types.Type) string {
		named, ok := t.(*types.Named)
		if !ok {
			return ""
		}
		object := named.Obj()
		text := object.Name()
		if pkg := object.Pkg(); pkg != nil {
			text = pkg.Path() + "." + text
			if object.Parent() != pkg.Scope() {
				text += fmt.Sprint("@", object.Pos())
			}
		}
		for argument := range named.TypeArgs().Types() {
			text += "[" + Spell(argument, name) + "]"
		}
		if object.Pkg() == nil || object.Pkg().Path() != CellPath || seen[text] {
			return text
		}
		seen[text] = true
		definition := text + " = " + Spell(named.Underlying(), name)
		if withMethods {
			for _, selection := range methodSet(named) {
				method := selection.Obj().(*types.Func)
				_, onPointer := types.Unalias(method.Signature().Recv().Type()).(*types.Pointer)
				definition += fmt.Sprint("; ", onPointer, method.Name(), Spell(selection.Type(), name))
			}
		}
		definitions = append(definitions, definition)
		return text
	}
	text := Spell(t, name)
	if len(definitions) == 0 {
		return text
	}
	return text + "\n" + strings.Join(definitions, "\n")
}

// A lineage is the versions of one shape.
type lineage struct {
	latest   atomic.Pointer[reflect.Type]
	versions sync.Map // a set of reflect.Type
}

func (tt *typeTable) noteVersion(t types.Type, made reflect.Type) {
	shape := Shape(t)
	if !strings.Contains(shape, "\n") {
		return
	}
	tt.program.change.commit = append(tt.program.change.commit, func() {
		if tt.byShape[shape] == nil {
			tt.byShape[shape] = &lineage{}
		}
		if earlier := tt.byShape[shape].latest.Swap(&made); earlier != nil && *earlier != made {
			tt.program.change.newVersions = true
		}
		tt.byShape[shape].versions.Store(made, nil)
		tt.lineages.Store(made, tt.byShape[shape])
	})
}

// latest returns a value as the newest version of its type. A value that went
// into an interface in an earlier cell still has the version of that time.
func (tt *typeTable) latest(v reflect.Value) reflect.Value {
	if !v.IsValid() {
		return v
	}
	if found := tt.lineageOf(v); found != nil {
		return asVersion(v, *found.latest.Load())
	}
	return v
}

// A pointer type has its methods from the moment its element is made, so it goes
// by its element's lineage.
func isPlainPointer(v reflect.Value) bool {
	return v.Kind() == reflect.Pointer && v.Type().Name() == ""
}

func (tt *typeTable) lineageOf(v reflect.Value) *lineage {
	t := v.Type()
	if isPlainPointer(v) {
		t = t.Elem()
	}
	stored, _ := tt.lineages.Load(t)
	found, _ := stored.(*lineage)
	return found
}

func asVersion(v reflect.Value, version reflect.Type) reflect.Value {
	if isPlainPointer(v) {
		version = reflect.PointerTo(version)
	}
	return forge.Reinterpret(v, version)
}

// keyIn returns a key as the map holds it: to the runtime, two versions of a
// value in an interface are different keys.
func (tt *typeTable) keyIn(m, key reflect.Value) reflect.Value {
	if key.Kind() != reflect.Interface || key.IsNil() {
		return key
	}
	found := tt.lineageOf(key.Elem())
	if found == nil {
		return key
	}
	for version := range found.versions.Range {
		held := asVersion(key.Elem(), version.(reflect.Type))
		if held.Type().AssignableTo(key.Type()) && m.MapIndex(held).IsValid() {
			return held
		}
	}
	return key
}

func (tt *typeTable) sameLineage(a, b reflect.Type) bool {
	first, ok := tt.lineages.Load(a)
	second, _ := tt.lineages.Load(b)
	return ok && first == second
}
