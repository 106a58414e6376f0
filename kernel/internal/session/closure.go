package session

import (
	"fmt"
	"go/ast"
	"go/printer"
	"go/types"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/assay-kernel/assay/kernel/internal/bindings"
	"github.com/assay-kernel/assay/kernel/internal/lower"
)

// A closure in a variable is not checked again as a declaration is. It goes on
// with a constant's old value, say, so the user is told when that happens.

// noteClosures records what the names in the function literals of each statement
// mean now, in the function variables that the statement assigns.
func (u *unit) noteClosures(final *checked) {
	for _, statement := range u.cell.body().List {
		meanings := map[string]string{}
		ast.Inspect(statement, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.FuncLit:
				u.addMeanings(meanings, final, node)
				return false
			case *ast.AssignStmt:
				for _, target := range node.Lhs {
					ident, _ := target.(*ast.Ident)
					if v := final.variables[final.info.Uses[ident]]; v != nil && isFunction(v.typ) {
						v.captured = meanings
					}
				}
			}
			return true
		})
	}
}

func isFunction(t types.Type) bool {
	_, ok := t.Underlying().(*types.Signature)
	return ok
}

func (u *unit) addMeanings(meanings map[string]string, final *checked, literal *ast.FuncLit) {
	for node := range ast.Preorder(literal) {
		ident, _ := node.(*ast.Ident)
		object := final.info.Uses[ident]
		if v := final.variables[object]; v != nil {
			meanings[v.name] = v.uniqueName()
		} else if isCellGlobal(object) {
			meanings[object.Name()] = u.declaredMeaning(object.Name())
		}
	}
}

// declaredMeaning describes the part of a declaration that is built into its users.
func (s *Session) declaredMeaning(name string) string {
	d := s.declarations[name]
	if d == nil || d.object == nil {
		return ""
	}
	if constant, ok := d.object.(*types.Const); ok {
		return constant.Type().String() + " " + constant.Val().ExactString()
	}
	generic, ok := d.object.Type().(interface{ TypeParams() *types.TypeParamList })
	if !ok || generic.TypeParams().Len() == 0 {
		return lower.Shape(d.object.Type())
	}
	var source strings.Builder
	for _, key := range slices.Sorted(maps.Keys(s.declarations)) {
		if part := s.declarations[key]; part.subject() == name {
			_ = printer.Fprint(&source, bindings.Fset, part.node) // a builder does not fail
		}
	}
	return source.String()
}

// reportStaleClosures names each closure once for each name that has left it behind.
func (s *Session) reportStaleClosures() {
	var notes []string
	for _, v := range s.variables {
		for name, then := range v.captured {
			now := s.declaredMeaning(name)
			if current := s.variables[name]; current != nil && strings.Contains(then, hidden) {
				now = current.uniqueName()
			}
			if now != "" && now != then {
				notes = append(notes, fmt.Sprintf("note: %s still uses the earlier %s; run the cell that made %[1]s again\n", v.name, name))
				v.captured = maps.Clone(v.captured) // one statement's variables share it
				delete(v.captured, name)
			}
		}
	}
	slices.Sort(notes)
	fmt.Fprint(os.Stderr, strings.Join(notes, ""))
}
