package session

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// nameFields writes the field names into literals such as row{"a", 1}. The
// checker allows that form only in the very package of an unexported field, and
// every cell is a package. It reports whether to check again.
func (c *checked) nameFields() (changed bool) {
	for _, p := range c.problems {
		if !strings.HasPrefix(p.message, "implicit assignment to unexported field") {
			continue
		}
		for expression, found := range c.info.Types {
			literal, ok := expression.(*ast.CompositeLit)
			if ok && slices.ContainsFunc(literal.Elts, func(e ast.Expr) bool { return within(e, p.position) }) {
				changed = addFieldNames(literal, found.Type) || changed
			}
		}
	}
	return changed
}

func addFieldNames(literal *ast.CompositeLit, t types.Type) bool {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	fields, ok := t.Underlying().(*types.Struct)
	if _, keyed := literal.Elts[0].(*ast.KeyValueExpr); keyed || !ok || fields.NumFields() != len(literal.Elts) {
		return false
	}
	var named []ast.Expr
	for i, value := range literal.Elts {
		if name := fields.Field(i).Name(); name != "_" {
			named = append(named, &ast.KeyValueExpr{Key: &ast.Ident{NamePos: value.Pos(), Name: name}, Colon: value.Pos(), Value: value})
		}
	}
	literal.Elts = named
	return true
}
