package session

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/assay-kernel/assay/kernel/internal/bindings"
	"github.com/assay-kernel/assay/kernel/internal/lower"
)

// declareVariables writes the session's variables into the package as source,
// since their types may be among those that it is about to check.
func (c *checked) declareVariables() *ast.File {
	var source strings.Builder
	source.WriteString("package main\n")
	for _, name := range slices.Sorted(maps.Keys(c.pending)) {
		v := c.pending[name]
		if c.unit.pinned[v] {
			fmt.Fprintf(&source, "var %s %s\n", name, c.alias(v.typ))
		} else {
			fmt.Fprintf(&source, "var %s %s\n", name, lower.Spell(v.typ, c.typeName))
		}
	}
	file, err := parser.ParseFile(bindings.Fset, "", source.String(), parser.SkipObjectResolution)
	if err != nil {
		panic(fmt.Sprintf("session: %v in %s", err, &source))
	}
	return file
}

// typeName spells the cells' types by name, so that a variable gets the latest
// version of each. Most other types go in whole, under an alias.
func (c *checked) typeName(t types.Type) string {
	if name := t.String(); types.Universe.Lookup(name) != nil && !c.mayHide(name) {
		return name
	}
	fromCells := false
	visitNamed(t, func(*types.Named) { fromCells = true })
	named, isNamed := t.(*types.Named)
	if _, isPointer := t.(*types.Pointer); isPointer || fromCells && !isNamed {
		return ""
	}
	if !isNamed {
		return c.alias(t)
	}
	name := named.Obj().Name()
	switch {
	case named.Obj().Exported() && named.Obj().Pkg().Path() != lower.CellPath:
		// A struct that embeds the type needs its own name.
		name = c.insert(func(name string) types.Object { return types.NewPkgName(token.NoPos, c.pkg, name, named.Obj().Pkg()) }) + "." + name
	case isCellGlobal(named.Obj()) && c.provideType(name):
	default:
		return c.alias(t)
	}
	var arguments []string
	for argument := range named.TypeArgs().Types() {
		arguments = append(arguments, lower.Spell(argument, c.typeName))
	}
	if len(arguments) > 0 {
		name += "[" + strings.Join(arguments, ", ") + "]"
	}
	return name
}

// mayHide reports whether a predeclared name could mean something else here.
func (c *checked) mayHide(name string) bool {
	return c.declared[name] || c.pending[name] != nil || c.unit.declarations[name] != nil
}

// provideType reports whether name is, or can be put, in scope as a type.
func (c *checked) provideType(name string) bool {
	if c.declared[name] {
		return slices.ContainsFunc(c.unit.all(), func(d *declaration) bool { return d.key() == name && d.isType() })
	}
	if d := c.unit.declarations[name]; d == nil || !d.isType() || c.unit.variables[name] != nil {
		return false
	}
	c.provide(name)
	return c.pkg.Scope().Lookup(name) != nil
}

func (c *checked) alias(t types.Type) string {
	return c.insert(func(name string) types.Object { return types.NewTypeName(token.NoPos, c.pkg, name, t) })
}

// insert puts an object into scope under a hidden name, which it returns.
func (c *checked) insert(newObject func(name string) types.Object) string {
	name := fmt.Sprint(hidden, "name", c.pkg.Scope().Len())
	c.pkg.Scope().Insert(newObject(name))
	return name
}

// visitNamed calls visit for each type declared in a cell that t is built from.
func visitNamed(t types.Type, visit func(*types.Named)) {
	visitParts(t, func(part types.Type) {
		if named, ok := part.(*types.Named); ok && isCellGlobal(named.Obj()) {
			visit(named)
		}
	})
}

// pinRedefined finds the variables whose type is no longer what its name means.
// They keep the old type, and so their values.
func (u *unit) pinRedefined(draft *checked) (found bool) {
	for object, v := range draft.variables {
		if !u.pinned[v] && !lower.SameShape(v.typ, object.Type()) {
			u.pinned[v], found = true, true
		}
	}
	return found
}
