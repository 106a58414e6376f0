package session

import (
	"go/token"
	"go/types"
	"sync"

	"github.com/assay-kernel/assay/kernel/internal/bindings"
)

const (
	dslPath         = bindings.Module + "/dsl"
	displayFunction = "Display"
)

// A prelude is the names that cells have without declaring or importing them.
type prelude struct {
	objects map[string]types.Object
	// functions is a second package dsl, in which the verbs have no receiver.
	functions *types.Package
}

var loadPrelude = sync.OnceValue(func() *prelude {
	dsl, err := bindings.Import(dslPath)
	if err != nil {
		panic(err) // the data is embedded
	}
	p := &prelude{objects: map[string]types.Object{}, functions: types.NewPackage(dslPath, dsl.Name())}
	for _, name := range dsl.Scope().Names() {
		switch object := dsl.Scope().Lookup(name).(type) {
		case *types.TypeName, *types.Const:
			if object.Exported() && name != "Env" && name != "Error" {
				p.objects[name] = object
			}
		}
	}
	for verb := range types.NewMethodSet(types.NewPointer(dsl.Scope().Lookup("Env").Type())).Methods() {
		if verb.Obj().Exported() {
			signature := verb.Type().(*types.Signature)
			p.addFunction(verb.Obj().Name(), signature.Params(), signature.Results(), signature.Variadic())
		}
	}
	one := func(name, predeclared string) *types.Tuple {
		return types.NewTuple(types.NewParam(token.NoPos, nil, name, types.Universe.Lookup(predeclared).Type()))
	}
	p.addFunction(displayFunction, one("value", "any"), one("", "error"), false)
	return p
})

func (p *prelude) addFunction(name string, parameters, results *types.Tuple, variadic bool) {
	function := types.NewFunc(token.NoPos, p.functions, name, types.NewSignatureType(nil, nil, nil, parameters, results, variadic))
	p.functions.Scope().Insert(function)
	p.objects[name] = function
}
