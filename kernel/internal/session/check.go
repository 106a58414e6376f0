package session

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/assay-kernel/assay/kernel/internal/bindings"
)

// Checked is what the type checker could make of a cell's text.
type Checked struct {
	Fset *token.FileSet
	// Files holds the cell's declarations, then its statements as the body of
	// a function.
	Files []*ast.File
	Info  *types.Info
	// Package has in its scope the prelude and all that earlier cells declared.
	Package *types.Package

	cell *cell
}

// Pos returns the position of a byte offset in the checked text.
func (c *Checked) Pos(offset int) token.Pos { return c.cell.pos(offset) }

// Check type-checks text that may be unfinished, and changes nothing.
func (s *Session) Check(source string) *Checked {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	parsed, _ := parseCell(bindings.Fset, "In", source)
	u, _ := s.newUnit(parsed, newLessons())
	everything := names{}
	addKeys(everything, loadPrelude().objects)
	addKeys(everything, s.variables)
	addKeys(everything, s.declarations)
	addKeys(everything, u.imported)

	// The cell's declarations stay in one file, so that a position has one scope.
	u.own = nil
	c := u.newChecked()
	for _, d := range declarationsOf(parsed.declarations, nil) {
		c.declared[d.key()] = true
	}
	c.provideAll(everything)
	declared := slices.DeleteFunc(slices.Clone(parsed.declarations.Decls), func(node ast.Decl) bool {
		general, ok := node.(*ast.GenDecl)
		return ok && general.Tok == token.IMPORT
	})
	files := []*ast.File{
		u.imported.file(parsed.declarations, everything.has, declared...),
		u.imported.file(parsed.statements, everything.has, parsed.statements.Decls...),
	}
	c.files = append(c.files, files...)
	c.check()
	return &Checked{Fset: bindings.Fset, Files: []*ast.File{parsed.declarations, parsed.statements}, Info: c.info, Package: c.pkg, cell: parsed}
}

func addKeys[V any](to names, from map[string]V) {
	for name := range from {
		to[name] = true
	}
}
