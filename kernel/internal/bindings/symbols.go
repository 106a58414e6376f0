package bindings

import (
	"go/types"
	"reflect"
	"sync"
)

var symbols = struct {
	sync.Mutex
	tables map[string]map[string]any
	// reached holds the named types met in searchFrom, by path and name.
	reached map[[2]string]reflect.Type
	seen    map[reflect.Type]bool
}{
	tables:  map[string]map[string]any{},
	reached: map[[2]string]reflect.Type{},
	seen:    map[reflect.Type]bool{},
}

func table(path string) map[string]any {
	if symbols.tables[path] == nil && compiled[path] != nil {
		symbols.tables[path] = compiled[path]()
	}
	return symbols.tables[path]
}

// Symbol returns a compiled function, or the address of a compiled variable.
func Symbol(object types.Object) (reflect.Value, bool) {
	symbols.Lock()
	defer symbols.Unlock()
	symbol, found := table(object.Pkg().Path())[object.Name()]
	return reflect.ValueOf(symbol), found
}

// Type returns a compiled named type, or nil. It also finds the types that a
// cell cannot name but can meet in a field or a result.
func Type(path, name string) reflect.Type {
	symbols.Lock()
	defer symbols.Unlock()
	if symbol, found := table(path)[name]; found {
		return reflect.TypeOf(symbol).Elem()
	}
	key := [2]string{path, name}
	for _, start := range append([]string{path}, Paths()...) {
		if symbols.reached[key] != nil {
			break
		}
		for _, symbol := range table(start) {
			searchFrom(reflect.TypeOf(symbol))
		}
	}
	return symbols.reached[key]
}

func searchFrom(t reflect.Type) {
	if symbols.seen[t] {
		return
	}
	symbols.seen[t] = true
	if t.Name() != "" {
		symbols.reached[[2]string{t.PkgPath(), t.Name()}] = t
		searchFrom(reflect.PointerTo(t))
	}
	for method := range t.Methods() {
		if method.IsExported() {
			searchFrom(method.Type)
		}
	}
	switch t.Kind() {
	case reflect.Map:
		searchFrom(t.Key())
		searchFrom(t.Elem())
	case reflect.Array, reflect.Chan, reflect.Pointer, reflect.Slice:
		searchFrom(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if field.IsExported() || field.Anonymous {
				searchFrom(field.Type)
			}
		}
	case reflect.Func:
		for in := range t.Ins() {
			searchFrom(in)
		}
		for out := range t.Outs() {
			searchFrom(out)
		}
	}
}
