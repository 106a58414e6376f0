package lower

import (
	"fmt"
	"go/types"
	"reflect"
	"strings"
	"sync/atomic"

	"github.com/assay-kernel/assay/kernel/lower/forge"
)

// A run-time type cannot gain a method, so declaring one makes a new version of
// the type, and of every type built from it. All versions have the same shape.

// SameShape reports whether two types, perhaps from different cells, differ at
// most in the methods of the types that cells declared.
func SameShape(a, b types.Type) bool {
	return identity(a, false) == identity(b, false)
}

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
type lineage struct{ latest atomic.Pointer[reflect.Type] }

func (tt *typeTable) noteVersion(t types.Type, made reflect.Type) {
	shape := identity(t, false)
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
		tt.lineages.Store(made, tt.byShape[shape])
	})
}

// latest returns a value as the newest version of its type. A value that went
// into an interface in an earlier cell still has the version of that time.
func (tt *typeTable) latest(v reflect.Value) reflect.Value {
	if !v.IsValid() {
		return v
	}
	// A pointer type has its methods from the moment its element is made.
	t, pointer := v.Type(), v.Kind() == reflect.Pointer && v.Type().Name() == ""
	if pointer {
		t = t.Elem()
	}
	found, ok := tt.lineages.Load(t)
	if !ok {
		return v
	}
	if t = *found.(*lineage).latest.Load(); pointer {
		t = reflect.PointerTo(t)
	}
	return forge.Reinterpret(v, t)
}

func (tt *typeTable) sameLineage(a, b reflect.Type) bool {
	first, ok := tt.lineages.Load(a)
	second, _ := tt.lineages.Load(b)
	return ok && first == second
}
