package session

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// draftProblems leaves out what the final check will settle: the bodies of
// functions, which cannot yet see the cell's variables, and an unused last value.
func (u *unit) draftProblems(draft *checked) []problem {
	last := u.finalExpression()
	return slices.DeleteFunc(draft.problems, func(p problem) bool {
		if last != nil && strings.HasSuffix(p.message, " is not used") && within(last, p.position) && !inLiteral(last, p.position) {
			return true
		}
		return slices.ContainsFunc(u.all(), func(d *declaration) bool { return d.inBody(p.position) })
	})
}

func inLiteral(root ast.Node, pos token.Pos) bool {
	for node := range ast.Preorder(root) {
		if literal, ok := node.(*ast.FuncLit); ok && within(literal.Body, pos) {
			return true
		}
	}
	return false
}

func (u *unit) finalExpression() *ast.ExprStmt {
	list := u.cell.body().List
	if len(list) == 0 {
		return nil
	}
	last, _ := list[len(list)-1].(*ast.ExprStmt)
	return last
}

// defineVariables gives each of the cell's top-level variables its storage: that
// of its predecessor if the type is the same, so that earlier code sees it.
func (u *unit) defineVariables(draft *checked) map[types.Object]*variable {
	scope := draft.info.Scopes[u.cell.statements.Decls[0].(*ast.FuncDecl).Type]
	var objects []types.Object
	for _, name := range scope.Names() {
		objects = append(objects, scope.Lookup(name))
	}
	order := u.definitionOrder()
	slices.SortFunc(objects, func(a, b types.Object) int { return order[a.Pos()] - order[b.Pos()] })

	locals := map[types.Object]*variable{}
	for _, object := range objects {
		v := u.variables[object.Name()]
		earlier, _ := draft.pkg.Scope().Lookup(object.Name()).(*types.Var)
		if earlier == nil || !types.Identical(earlier.Type(), object.Type()) {
			v = u.newVariable(object.Name(), object.Type())
		}
		locals[object], u.defined = v, append(u.defined, v)
	}
	return locals
}

// definitionOrder numbers the identifiers in the order of the statements, which
// for a whole program is not that of the text.
func (u *unit) definitionOrder() map[token.Pos]int {
	order := map[token.Pos]int{}
	for node := range ast.Preorder(u.cell.body()) {
		if ident, ok := node.(*ast.Ident); ok {
			order[ident.Pos()] = len(order)
		}
	}
	return order
}

// A rewriter turns the top-level definitions of a cell into assignments to
// package-level variables.
type rewriter struct {
	*unit
	info   *types.Info
	locals map[types.Object]*variable
	used   map[string]*variable
	count  int // of the variables defined so far
}

// rewriteStatements returns the variables that the statements now refer to.
func (u *unit) rewriteStatements(draft *checked, locals map[types.Object]*variable) map[string]*variable {
	r := &rewriter{unit: u, info: draft.info, locals: locals, used: map[string]*variable{}}
	body := u.cell.body()
	for node := range ast.Preorder(body) {
		if ident, ok := node.(*ast.Ident); ok {
			object := draft.info.ObjectOf(ident)
			if v := locals[object]; v != nil {
				ident.Name = r.use(v)
			} else if v := draft.variables[object]; v != nil {
				ident.Name = r.use(v)
			}
		}
	}
	if last := u.finalExpression(); last != nil && r.hasResult(last.X) {
		last.X = r.callHook("result", func(values ...any) { u.result.Store(&values) }, last.X)
	}
	var list []ast.Stmt
	for _, statement := range body.List {
		list = append(list, r.statement(statement)...)
	}
	body.List = list
	return r.used
}

func (r *rewriter) use(v *variable) string {
	r.used[v.uniqueName()] = v
	return v.uniqueName()
}

// hasResult is false for the counts that fmt's printing functions return.
func (r *rewriter) hasResult(expression ast.Expr) bool {
	if call, ok := ast.Unparen(expression).(*ast.CallExpr); ok {
		if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
			function, _ := r.info.Uses[selector.Sel].(*types.Func)
			if function != nil && (strings.HasPrefix(function.FullName(), "fmt.Print") || strings.HasPrefix(function.FullName(), "fmt.Fprint")) {
				return false
			}
		}
	}
	return !r.info.Types[expression].IsVoid()
}

func (r *rewriter) statement(statement ast.Stmt) []ast.Stmt {
	switch statement := statement.(type) {
	case *ast.LabeledStmt:
		inner := r.statement(statement.Stmt)
		statement.Stmt = inner[0]
		return append([]ast.Stmt{statement}, inner[1:]...)
	case *ast.AssignStmt:
		if statement.Tok == token.DEFINE {
			return r.define(statement.Lhs, statement.Rhs)
		}
	case *ast.DeclStmt:
		list := []ast.Stmt{&ast.EmptyStmt{Semicolon: statement.Pos()}}
		for _, spec := range statement.Decl.(*ast.GenDecl).Specs {
			list = append(list, r.declare(spec.(*ast.ValueSpec))...)
		}
		return list
	}
	return []ast.Stmt{statement}
}

// declare rewrites var a, b T = x, y as { var a', b' T = x, y; a, b = a', b' }.
func (r *rewriter) declare(spec *ast.ValueSpec) []ast.Stmt {
	inner := *spec
	inner.Names = nil
	var targets, sources []ast.Expr
	for i, name := range spec.Names {
		temporary := hidden + "value" + strconv.Itoa(i)
		inner.Names = append(inner.Names, &ast.Ident{NamePos: name.Pos(), Name: temporary})
		targets, sources = append(targets, name), append(sources, &ast.Ident{NamePos: name.Pos(), Name: temporary})
	}
	declaration := &ast.DeclStmt{Decl: &ast.GenDecl{TokPos: spec.Pos(), Tok: token.VAR, Specs: []ast.Spec{&inner}}}
	return []ast.Stmt{&ast.BlockStmt{Lbrace: spec.Pos(), List: append([]ast.Stmt{declaration}, r.define(targets, sources)...), Rbrace: spec.End()}}
}

// define assigns, and then reports how many of the cell's variables exist.
func (r *rewriter) define(targets, values []ast.Expr) []ast.Stmt {
	for _, target := range targets {
		if r.locals[r.info.Defs[target.(*ast.Ident)]] != nil {
			r.count++
		}
	}
	count := &ast.BasicLit{ValuePos: targets[0].Pos(), Kind: token.INT, Value: strconv.Itoa(r.count)}
	return []ast.Stmt{
		&ast.AssignStmt{Lhs: targets, TokPos: targets[0].Pos(), Tok: token.ASSIGN, Rhs: values},
		&ast.ExprStmt{X: r.callHook("defined", r.noteDefined, count)},
	}
}

func (u *unit) noteDefined(counts ...any) { u.definedSoFar.Store(int64(counts[0].(int))) }

var hookType = types.NewSignatureType(nil, nil, nil,
	types.NewTuple(types.NewParam(token.NoPos, nil, "", types.NewSlice(types.Universe.Lookup("any").Type()))), nil, true)

// callHook returns a call from the cell to the session, through a variable.
func (r *rewriter) callHook(name string, hook func(...any), argument ast.Expr) ast.Expr {
	v := &variable{name: name, typ: hookType, pointer: reflect.ValueOf(&hook)}
	function := &ast.Ident{NamePos: argument.Pos(), Name: r.use(v)}
	return &ast.CallExpr{Fun: function, Lparen: argument.Pos(), Args: []ast.Expr{argument}, Rparen: argument.End()}
}
