package lower

import (
	"go/types"
	"reflect"
	"slices"

	"github.com/assay-kernel/assay/kernel/internal/lower/forge"
	"github.com/assay-kernel/assay/kernel/internal/lower/machine"
)

// forge makes the run-time type of a type that package reflect cannot make.
func (tt *typeTable) forge(t types.Type, declaration forge.Declaration) reflect.Type {
	key, selections := identity(t, true), methodSet(t)
	if earlier := tt.forged[key]; earlier != nil {
		tt.remember(t, earlier)
		// This gives the earlier type's methods their new bodies.
		tt.lowerMethods(t, selections)
		return earlier
	}
	if err := forge.Verify(); err != nil {
		tt.program.refuse("%v", err)
	}
	declaration.Layout, declaration.Methods = tt.layout(t.Underlying()), len(selections)
	made := forge.Declare(declaration)
	tt.forged[key] = made.Reflect()
	change := &tt.program.change
	change.undo = append(change.undo, func() { delete(tt.forged, key) })
	tt.remember(t, made.Reflect())

	tt.define(made, t.Underlying())
	if err := made.SetMethods(tt.lowerMethods(t, selections)); err != nil {
		tt.program.refuse("%v", err)
	}
	return made.Reflect()
}

func (tt *typeTable) define(made *forge.Type, underlying types.Type) {
	switch underlying := underlying.(type) {
	case *types.Interface:
		made.DefineInterface(tt.interfaceMethods(underlying))
		return
	case *types.Struct:
		if tt.compiledStruct(underlying) == nil {
			made.DefineStruct(tt.fields(underlying, tt.of))
			return
		}
	}
	made.Define(tt.of(underlying))
}

// layout returns a type that lies in memory as t does. It follows no
// references, so it ends even if t is recursive.
func (tt *typeTable) layout(t types.Type) reflect.Type {
	if named, ok := types.Unalias(t).(*types.Named); ok && !hasSource(named.Obj().Pkg()) {
		return tt.of(named)
	}
	switch t := t.Underlying().(type) {
	case *types.Pointer:
		return reflect.TypeFor[*byte]()
	case *types.Slice:
		return reflect.TypeFor[[]byte]()
	case *types.Map:
		return reflect.TypeFor[map[int]int]()
	case *types.Chan:
		return reflect.TypeFor[chan int]()
	case *types.Signature:
		return reflect.TypeFor[func()]()
	case *types.Array:
		return tt.array(t, tt.layout(t.Elem()))
	case *types.Interface:
		if t.NumMethods() == 0 {
			return anyType
		}
		return errorType
	case *types.Struct:
		if compiled := tt.compiledStruct(t); compiled != nil {
			return compiled
		}
		fields := tt.fields(t, tt.layout)
		for i := range fields {
			fields[i].Anonymous = false
		}
		return reflect.StructOf(fields)
	}
	return tt.of(t.Underlying())
}

func (tt *typeTable) interfaceMethods(t *types.Interface) []forge.Method {
	var methods []forge.Method
	for method := range t.Methods() {
		if !isCallable(method) {
			tt.program.refuse("cells cannot extend an interface that has unexported methods of package %s; list the methods that you need", method.Pkg().Name())
		}
		methods = append(methods, forge.Method{Name: method.Name(), Signature: tt.of(method.Type())})
	}
	return methods
}

func isCallable(method types.Object) bool { return method.Exported() || hasSource(method.Pkg()) }

// methodSet lists the methods of *t, promoted ones included.
func methodSet(t types.Type) []*types.Selection {
	all := slices.Collect(types.NewMethodSet(types.NewPointer(t)).Methods())
	return slices.DeleteFunc(all, func(s *types.Selection) bool { return !isCallable(s.Obj()) })
}

type methodKey struct {
	receiver reflect.Type
	name     string
}

type declaredMethod struct {
	function  *machine.Function
	signature reflect.Type // without the receiver
}

func (tt *typeTable) lowerMethods(t types.Type, selections []*types.Selection) []forge.Method {
	onValue := types.NewMethodSet(t)
	methods := make([]forge.Method, len(selections))
	for i, selection := range selections {
		object := selection.Obj()
		methods[i] = forge.Method{Name: object.Name(), Signature: tt.of(selection.Type()), OnPointer: tt.lowerMethod(selection)}
		if selection := onValue.Lookup(object.Pkg(), object.Name()); selection != nil {
			methods[i].OnValue = tt.lowerMethod(selection)
		}
	}
	return methods
}

func (tt *typeTable) lowerMethod(selection *types.Selection) reflect.Value {
	p := tt.program
	fn := p.ssa.MethodValue(selection)
	function := p.function(fn)
	key := methodKey{tt.of(selection.Recv()), selection.Obj().Name()}
	tt.methods.Store(key, &declaredMethod{function, tt.of(selection.Type())})
	return reflect.MakeFunc(p.signature(fn), function.Call)
}
