package session

import (
	"go/ast"
	"go/token"
	"slices"
	"strconv"
	"strings"
)

// A pasted program runs as it would under go run: its variables are initialised
// in the order of their dependencies, then init and main are called, once.

// runOnce starts the names given to init and main, which the session does not keep.
const runOnce = hidden + "once"

func isRunOnce(name string) bool { return name == "main" || strings.HasPrefix(name, runOnce) }

func (u *unit) orderProgram() {
	body := u.cell.body()
	onlyVariables := !slices.ContainsFunc(body.List, func(statement ast.Stmt) bool {
		_, declares := statement.(*ast.DeclStmt)
		return !declares
	})
	if onlyVariables && len(body.List) > 0 {
		u.orderVariables(body)
	}
	var calls, mains []ast.Stmt
	for i, d := range u.own {
		if function, ok := d.node.(*ast.FuncDecl); !ok || function.Type.Params.NumFields()+function.Type.Results.NumFields() > 0 {
			continue
		}
		switch d.key() {
		case "init":
			d.name.Name = runOnce + strconv.Itoa(i)
			calls = append(calls, callOf(d.name))
		case "main":
			if !mentionsOf(body).has("main") {
				mains = append(mains, callOf(d.name))
			}
		}
	}
	body.List = slices.Concat(body.List, calls, mains)
}

func callOf(name *ast.Ident) ast.Stmt {
	return &ast.ExprStmt{X: &ast.CallExpr{Fun: &ast.Ident{NamePos: name.Pos(), Name: name.Name}, Lparen: name.Pos(), Rparen: name.Pos()}}
}

// orderVariables asks the checker for the order of initialisation. It leaves the
// statements alone if they are not valid at package level, as in var n = n + 1.
func (u *unit) orderVariables(body *ast.BlockStmt) {
	var specs []ast.Spec
	for _, statement := range body.List {
		specs = append(specs, statement.(*ast.DeclStmt).Decl.(*ast.GenDecl).Specs...)
	}
	c := u.newChecked()
	for _, spec := range specs {
		for _, name := range spec.(*ast.ValueSpec).Names {
			c.declared[name.Name] = true
		}
	}
	mentioned := mentionsOf(body)
	c.provideForDeclarations(nil)
	c.provideAll(mentioned)
	c.files = append(c.files, u.imported.file(u.cell.statements, mentioned.has, &ast.GenDecl{Tok: token.VAR, Specs: specs}))
	if c.check(); len(c.problems) > 0 {
		if c.nameFields() {
			u.orderVariables(body)
		}
		return
	}
	// Those without a value come first, with rank zero.
	rank := map[ast.Spec]int{}
	for i, initializer := range c.info.InitOrder {
		for _, spec := range specs {
			if within(spec, initializer.Lhs[0].Pos()) {
				rank[spec] = i + 1
			}
		}
	}
	slices.SortStableFunc(specs, func(a, b ast.Spec) int { return rank[a] - rank[b] })
	body.List = nil
	for _, spec := range specs {
		body.List = append(body.List, &ast.DeclStmt{Decl: &ast.GenDecl{TokPos: spec.Pos(), Tok: token.VAR, Specs: []ast.Spec{spec}}})
	}
}
