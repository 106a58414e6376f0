// Package session runs a notebook's cells, one after another, as Go.
package session

import (
	"context"
	"go/ast"
	"go/token"
	"go/types"
)

// Host is what a session needs from the program that shows its results.
type Host struct {
	// Display stands behind the cells' global function of that name.
	Display func(value any) error
}

// A Session holds the declarations and variables of the cells run so far.
type Session struct{ host Host }

// New returns an empty session.
func New(host Host) *Session { return &Session{host: host} }

// Error is how a cell fails.
type Error struct {
	Kind    string
	Message string
	Trace   []string
}

func (e *Error) Error() string { return e.Message }

// Execute runs a cell and returns the values of its final expression.
func (s *Session) Execute(ctx context.Context, name, source string) (values []any, err error) {
	if _, err := parseCell(token.NewFileSet(), name, source); err != nil {
		return nil, &Error{Kind: "CompileError", Message: err.Error()}
	}
	return nil, &Error{Kind: "CompileError", Message: "cells cannot run yet"}
}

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
	fset := token.NewFileSet()
	cell, _ := parseCell(fset, "In", source)
	files := []*ast.File{cell.declarations, cell.statements}
	info := &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{},
		Uses: map[*ast.Ident]types.Object{}, Scopes: map[ast.Node]*types.Scope{},
		Selections: map[*ast.SelectorExpr]*types.Selection{},
	}
	pkg, _ := (&types.Config{Error: func(error) {}}).Check("main", fset, files, info)
	return &Checked{Fset: fset, Files: files, Info: info, Package: pkg, cell: cell}
}

// Variable is a variable declared at the top level of a cell.
type Variable struct {
	Name  string
	Type  string
	Value any
}

// Variables lists the session's variables by name.
func (s *Session) Variables() []Variable { return nil }

// Reset forgets every import, declaration and variable.
func (s *Session) Reset() {}
