package session

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// A declaration is one constant, type, function or method, kept as syntax.
type declaration struct {
	name     *ast.Ident
	receiver string // the name of a method's type
	node     ast.Decl
	file     *ast.File
	imports  imports
	// mentions holds every name in the syntax that could be a global one.
	mentions names

	// These come from the last check.
	object types.Object
	uses   names
	// failure is why the declaration is set aside, after something that it uses
	// was redefined. It is tried again when that happens again.
	failure string
}

type names map[string]bool

func (n names) has(name string) bool { return n[name] }

func (n names) meets(other names) bool {
	for name := range other {
		if n[name] {
			return true
		}
	}
	return false
}

// key is the name, or T.M for a method.
func (d *declaration) key() string {
	if d.receiver != "" {
		return d.receiver + "." + d.name.Name
	}
	return d.name.Name
}

// subject is the name whose meaning changes with the declaration.
func (d *declaration) subject() string {
	if d.receiver != "" {
		return d.receiver
	}
	return d.name.Name
}

func (d *declaration) isType() bool {
	general, ok := d.node.(*ast.GenDecl)
	return ok && general.Tok == token.TYPE
}

// inBody reports whether pos lies in the body of a function.
func (d *declaration) inBody(pos token.Pos) bool {
	function, ok := d.node.(*ast.FuncDecl)
	return ok && function.Body != nil && within(function.Body, pos)
}

func (d *declaration) holds(pos token.Pos) bool {
	if general, ok := d.node.(*ast.GenDecl); ok {
		return within(general.Specs[len(general.Specs)-1], pos) || pos == d.name.Pos()
	}
	return within(d.node, pos)
}

func within(node ast.Node, pos token.Pos) bool { return node.Pos() <= pos && pos <= node.End() }

func mentionsOf(root ast.Node) names {
	found := names{}
	var visit func(ast.Node) bool
	visit = func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Ident:
			found[node.Name] = true
		case *ast.SelectorExpr:
			ast.Inspect(node.X, visit)
			return false
		}
		return true
	}
	ast.Inspect(root, visit)
	return found
}

// declarationsOf splits a cell's declarations so that each has one name.
func declarationsOf(file *ast.File, imported imports) []*declaration {
	var list []*declaration
	add := func(name *ast.Ident, receiver string, node ast.Decl) {
		list = append(list, &declaration{name: name, receiver: receiver, node: node, file: file, imports: imported, mentions: mentionsOf(node)})
	}
	for _, node := range file.Decls {
		switch node := node.(type) {
		case *ast.FuncDecl:
			add(node.Name, receiverName(node), node)
		case *ast.GenDecl:
			for i, spec := range node.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					add(spec.Name, "", &ast.GenDecl{TokPos: spec.Pos(), Tok: token.TYPE, Specs: []ast.Spec{spec}})
				case *ast.ValueSpec:
					for j, name := range spec.Names {
						add(name, "", oneConstant(node, i, j))
					}
				}
			}
		}
	}
	return list
}

func receiverName(function *ast.FuncDecl) (name string) {
	if function.Recv.NumFields() == 0 {
		return ""
	}
	ast.Inspect(function.Recv.List[0].Type, func(node ast.Node) bool {
		if ident, ok := node.(*ast.Ident); ok && name == "" {
			name = ident.Name
		}
		return name == ""
	})
	return name
}

// oneConstant returns a group that declares only name j of line i. Blank lines
// before it keep the value of iota.
func oneConstant(group *ast.GenDecl, i, j int) *ast.GenDecl {
	explicit := i
	for explicit > 0 && len(group.Specs[explicit].(*ast.ValueSpec).Values) == 0 {
		explicit--
	}
	from := group.Specs[explicit].(*ast.ValueSpec)
	spec := &ast.ValueSpec{Names: group.Specs[i].(*ast.ValueSpec).Names[j : j+1], Type: from.Type}
	// The last name takes any surplus values, for the checker to report.
	spec.Values = from.Values[min(j, len(from.Values)):]
	if j < len(group.Specs[i].(*ast.ValueSpec).Names)-1 {
		spec.Values = spec.Values[:min(1, len(spec.Values))]
	}
	blank := &ast.ValueSpec{Names: []*ast.Ident{ast.NewIdent("_")}, Values: []ast.Expr{&ast.BasicLit{Kind: token.INT, Value: "0"}}}
	return &ast.GenDecl{TokPos: spec.Pos(), Tok: token.CONST, Specs: append(slices.Repeat([]ast.Spec{blank}, i), spec)}
}
