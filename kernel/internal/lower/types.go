package lower

import (
	"go/types"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/assay-kernel/assay/kernel/internal/bindings"
	"github.com/assay-kernel/assay/kernel/internal/lower/forge"
)

// A typeTable gives each of the checker's types its run-time type.
type typeTable struct {
	program *Program
	known   typeutil.Map
	// forged is keyed by identity, so that running a declaration again yields
	// the same run-time type.
	forged map[string]reflect.Type

	// These are read by running code.
	methods  sync.Map // methodKey to *declaredMethod
	lineages sync.Map // reflect.Type to *lineage
	byShape  map[string]*lineage
}

func newTypeTable(p *Program) *typeTable {
	return &typeTable{program: p, forged: map[string]reflect.Type{}, byShape: map[string]*lineage{}}
}

var (
	boolType    = reflect.TypeFor[bool]()
	intType     = reflect.TypeFor[int]()
	anyType     = reflect.TypeFor[any]()
	errorType   = reflect.TypeFor[error]()
	pointerType = reflect.TypeFor[unsafe.Pointer]()
)

var basicTypes = map[types.BasicKind]reflect.Type{
	types.Bool: boolType, types.String: reflect.TypeFor[string](), types.UnsafePointer: pointerType,
	types.Int: intType, types.Int8: reflect.TypeFor[int8](), types.Int16: reflect.TypeFor[int16](),
	types.Int32: reflect.TypeFor[int32](), types.Int64: reflect.TypeFor[int64](),
	types.Uint: reflect.TypeFor[uint](), types.Uint8: reflect.TypeFor[uint8](), types.Uint16: reflect.TypeFor[uint16](),
	types.Uint32: reflect.TypeFor[uint32](), types.Uint64: reflect.TypeFor[uint64](), types.Uintptr: reflect.TypeFor[uintptr](),
	types.Float32: reflect.TypeFor[float32](), types.Float64: reflect.TypeFor[float64](),
	types.Complex64: reflect.TypeFor[complex64](), types.Complex128: reflect.TypeFor[complex128](),
	types.UntypedNil: anyType,
}

var channelDirections = map[types.ChanDir]reflect.ChanDir{
	types.SendRecv: reflect.BothDir, types.SendOnly: reflect.SendDir, types.RecvOnly: reflect.RecvDir,
}

func (tt *typeTable) of(t types.Type) reflect.Type {
	t = types.Unalias(t)
	if basic, ok := t.(*types.Basic); ok {
		return basicTypes[types.Default(basic).(*types.Basic).Kind()]
	}
	if known := tt.known.At(t); known != nil {
		return known.(reflect.Type)
	}
	made := tt.make(t)
	tt.remember(t, made)
	return made
}

func (tt *typeTable) remember(t types.Type, made reflect.Type) {
	if tt.known.Set(t, made) != nil {
		return
	}
	change := &tt.program.change
	change.undo = append(change.undo, func() { tt.known.Delete(t) })
	tt.noteVersion(t, made)
}

func (tt *typeTable) make(t types.Type) reflect.Type {
	switch t := t.(type) {
	case *types.Named:
		return tt.named(t)
	case *types.Pointer:
		return reflect.PointerTo(tt.of(t.Elem()))
	case *types.Slice:
		return reflect.SliceOf(tt.of(t.Elem()))
	case *types.Array:
		return tt.array(t, tt.of(t.Elem()))
	case *types.Map:
		return reflect.MapOf(tt.of(t.Key()), tt.of(t.Elem()))
	case *types.Chan:
		return reflect.ChanOf(channelDirections[t.Dir()], tt.of(t.Elem()))
	case *types.Signature:
		return tt.function(t, nil)
	case *types.Struct:
		return tt.structLiteral(t)
	case *types.Interface:
		return tt.interfaceLiteral(t)
	}
	panic("no run-time type for " + t.String())
}

func (tt *typeTable) array(t *types.Array, elem reflect.Type) reflect.Type {
	if tooLarge(int(t.Len()), elem) {
		tt.program.refuse("%s is too large for this machine", t)
	}
	return reflect.ArrayOf(int(t.Len()), elem)
}

func (tt *typeTable) function(signature *types.Signature, receiver *types.Var) reflect.Type {
	var in, out []reflect.Type
	if receiver != nil {
		in = append(in, tt.of(receiver.Type()))
	}
	for parameter := range signature.Params().Variables() {
		in = append(in, tt.of(parameter.Type()))
	}
	for result := range signature.Results().Variables() {
		out = append(out, tt.of(result.Type()))
	}
	return reflect.FuncOf(in, out, signature.Variadic())
}

func (tt *typeTable) named(t *types.Named) reflect.Type {
	object := t.Obj()
	switch {
	case t == types.Universe.Lookup("error").Type():
		return errorType
	case types.Identical(t.Underlying(), types.Typ[types.UnsafePointer]):
		// Package ssa's opaque iterators and defer stacks.
		return anyType
	case hasSource(object.Pkg()):
		name := object.Pkg().Name() + "." + tt.instanceName(t)
		return tt.forge(t, forge.Declaration{Name: name, PkgPath: object.Pkg().Path()})
	}
	compiled := bindings.Type(object.Pkg().Path(), tt.instanceName(t))
	if compiled == nil && t.TypeArgs().Len() > 0 {
		tt.program.refuse("cells cannot instantiate the compiled generic type %s.%s; declare a type of your own (for a shared pointer, atomic.Value works)", object.Pkg().Name(), object.Name())
	}
	if compiled == nil {
		tt.program.refuse("cells cannot hold a value of type %s; use the methods of the value that it came from", t)
	}
	return compiled
}

// hasSource reports whether a package's code is lowered rather than compiled.
func hasSource(pkg *types.Package) bool {
	if pkg == nil {
		return false
	}
	_, generic := bindings.SourceOf(pkg)
	return generic || pkg.Path() == CellPath
}

// instanceName writes type arguments as the compiler does: Pair[int,main.Row].
func (tt *typeTable) instanceName(t *types.Named) string {
	if t.TypeArgs().Len() == 0 {
		return t.Obj().Name()
	}
	var arguments []string
	for argument := range t.TypeArgs().Types() {
		arguments = append(arguments, Spell(argument, func(t types.Type) string {
			switch t := t.(type) {
			case *types.Basic:
				return tt.of(t).String()
			case *types.Named:
				if t.Obj().Pkg() != nil {
					return t.Obj().Pkg().Path() + "." + tt.instanceName(t)
				}
				return t.Obj().Name()
			}
			return ""
		}))
	}
	return t.Obj().Name() + "[" + strings.Join(arguments, ",") + "]"
}

func (tt *typeTable) structLiteral(t *types.Struct) reflect.Type {
	if compiled := tt.compiledStruct(t); compiled != nil {
		return compiled
	}
	fields := tt.fields(t, tt.of)
	embeds := false
	members := make([]string, len(fields))
	for i, field := range fields {
		members[i] = field.Name + " " + field.Type.String()
		if field.Anonymous {
			embeds, members[i] = true, field.Type.String()
		}
		if field.Tag != "" {
			members[i] += " " + strconv.Quote(string(field.Tag))
		}
	}
	if !embeds {
		return reflect.StructOf(fields)
	}
	return tt.forge(t, forge.Declaration{Name: forge.Literal("struct", members), PkgPath: CellPath, Literal: true})
}

// compiledStruct finds the type behind a declaration such as type Day time.Time.
// Only the binary knows how its unexported fields really lie.
func (tt *typeTable) compiledStruct(t *types.Struct) reflect.Type {
	for field := range t.Fields() {
		if field.Exported() || hasSource(field.Pkg()) {
			continue
		}
		scope := field.Pkg().Scope()
		for _, name := range scope.Names() {
			if object, ok := scope.Lookup(name).(*types.TypeName); ok && types.Identical(object.Type().Underlying(), t) {
				return tt.of(object.Type())
			}
		}
	}
	return nil
}

func (tt *typeTable) fields(t *types.Struct, typeOf func(types.Type) reflect.Type) []reflect.StructField {
	fields := make([]reflect.StructField, t.NumFields())
	for i := range fields {
		field := t.Field(i)
		fields[i] = reflect.StructField{Name: field.Name(), Type: typeOf(field.Type()), Tag: reflect.StructTag(t.Tag(i)), Anonymous: field.Embedded()}
		if !field.Exported() {
			fields[i].PkgPath = field.Pkg().Path()
		}
	}
	return fields
}

func (tt *typeTable) interfaceLiteral(t *types.Interface) reflect.Type {
	if t.NumMethods() == 0 {
		return anyType
	}
	var members []string
	for _, method := range tt.interfaceMethods(t) {
		members = append(members, method.Name+strings.TrimPrefix(method.Signature.String(), "func"))
	}
	return tt.forge(t, forge.Declaration{Name: forge.Literal("interface", members), Literal: true})
}
