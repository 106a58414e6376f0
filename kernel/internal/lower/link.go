package lower

import (
	"go/types"
	"reflect"

	"golang.org/x/tools/go/ssa"

	"github.com/assay-kernel/assay/kernel/internal/bindings"
	"github.com/assay-kernel/assay/kernel/internal/lower/forge"
)

// isLowered reports whether fn has a body to lower, rather than compiled code.
func isLowered(fn *ssa.Function) bool {
	if fn.Origin() != nil && fn.Parent() == nil {
		fn = fn.Origin()
	}
	return len(fn.Blocks) > 0
}

// functionValue returns fn as a Go function, with any receiver first.
func (p *Program) functionValue(fn *ssa.Function) reflect.Value {
	want := p.signature(fn)
	if isLowered(fn) {
		return reflect.MakeFunc(want, p.function(fn).Call)
	}
	object := fn.Object().(*types.Func)
	if standIn, found := standIns[object.FullName()]; found {
		return reflect.ValueOf(standIn)
	}
	if fn.Signature.Recv() != nil {
		method, found := want.In(0).MethodByName(object.Name())
		if !found {
			p.refuseStale(object)
		}
		return p.adapt(object, method.Func, want)
	}
	if len(fn.TypeArgs()) > 0 {
		return p.compiledGeneric(object, p.types.of(fn.TypeArgs()[0]), want)
	}
	return p.external(object, want)
}

// external returns a function, or a variable's address, from outside the cells.
func (p *Program) external(object types.Object, want reflect.Type) reflect.Value {
	if value, found := p.resolve(object, want); found {
		return forge.Reinterpret(value, want)
	}
	value, found := bindings.Symbol(object)
	if !found {
		p.refuseStale(object)
	}
	return p.adapt(object, value, want)
}

// adapt allows for the types that exist twice, compiled and forged: iter.Seq
// and interfaces that have no name.
func (p *Program) adapt(object types.Object, value reflect.Value, want reflect.Type) reflect.Value {
	if value.Type().String() != want.String() {
		p.refuseStale(object)
	}
	return forge.Reinterpret(value, want)
}

func (p *Program) refuseStale(object types.Object) {
	p.refuse("this binary's description of %s.%s is out of date; run go generate ./kernel and build it again", object.Pkg().Name(), object.Name())
}
