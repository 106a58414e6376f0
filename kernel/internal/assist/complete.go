package assist

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/assay-kernel/assay/kernel/internal/session"
)

// Completion offers replacements for source[Start:End].
type Completion struct {
	Start, End int
	Matches    []Match
}

// Match is one replacement. Kind and Detail help the user choose.
type Match struct {
	Text, Kind, Detail string
}

// placeholder stands in for the unfinished name, so that the text parses.
const placeholder = "ˑ"

// Complete returns what could be typed at the cursor, a byte offset.
func Complete(s *session.Session, source string, cursor int) Completion {
	open := surroundingsOf(source[:cursor])
	switch {
	case open.inComment:
		return Completion{Start: cursor, End: cursor}
	case open.quote >= 0:
		return completeString(s, source, cursor, open)
	}
	start, end := wordAround(source, cursor)
	var candidates []Match
	if at, ok := siteOf(s, source, start, end, placeholder); ok {
		candidates = at.candidates()
	}
	return Choose(candidates, source, start, cursor)
}

// Choose keeps the candidates that start with source[start:end]. If none does,
// it tries again without regard to case.
func Choose(candidates []Match, source string, start, end int) Completion {
	typed := source[start:end]
	matches := keep(candidates, func(text string) bool { return strings.HasPrefix(text, typed) })
	if len(matches) == 0 {
		matches = keep(candidates, func(text string) bool { return strings.HasPrefix(strings.ToLower(text), strings.ToLower(typed)) })
	}
	return Completion{Start: start, End: end, Matches: matches}
}

// keep also drops repeats.
func keep(candidates []Match, wanted func(text string) bool) []Match {
	var matches []Match
	seen := map[string]bool{}
	for _, candidate := range candidates {
		if !seen[candidate.Text] && wanted(candidate.Text) {
			seen[candidate.Text] = true
			matches = append(matches, candidate)
		}
	}
	return matches
}

func (at site) candidates() []Match {
	if selector, ok := at.parents[0].(*ast.SelectorExpr); ok && selector.Sel == at.node {
		return matchesOf(at.members(selector.X))
	}
	// The cell's own structs are often filled by position, and others by key.
	fields := at.literalFields()
	if len(fields) > 0 && !fromCell(fields[0].Pkg()) {
		return matchesOf(fields)
	}
	candidates := matchesOf(append(fields, at.visible()...))
	for word := token.BREAK; word.IsKeyword(); word++ {
		candidates = append(candidates, Match{Text: word.String(), Kind: "keyword"})
	}
	return candidates
}

func matchesOf(objects []types.Object) []Match {
	var matches []Match
	for _, object := range objects {
		if !isAccessible(object) {
			continue
		}
		match := Match{Text: object.Name(), Kind: kindOf(object)}
		if _, isType := object.(*types.TypeName); !isType && object.Type() != types.Typ[types.Invalid] {
			match.Detail = strings.TrimPrefix(types.TypeString(object.Type(), qualify), "func")
		}
		matches = append(matches, match)
	}
	return matches
}

// kindOf uses the words for which JupyterLab has icons.
func kindOf(object types.Object) string {
	switch object := object.(type) {
	case *types.PkgName:
		return "module"
	case *types.TypeName:
		return "type"
	case *types.Const:
		return "constant"
	case *types.Func, *types.Builtin:
		return "function"
	case *types.Var:
		if object.IsField() {
			return "property"
		}
	}
	return "variable"
}

// members lists what can follow the expression and a dot.
func (at site) members(expression ast.Expr) []types.Object {
	if name, ok := expression.(*ast.Ident); ok {
		if imported, ok := at.Info.Uses[name].(*types.PkgName); ok {
			return objectsOf(imported.Imported().Scope())
		}
	}
	owner := at.Info.TypeOf(expression)
	if owner == nil {
		return nil
	}
	members := append(fieldsOf(owner, map[types.Type]bool{}), methodsOf(owner)...)
	slices.SortStableFunc(members, func(a, b types.Object) int { return strings.Compare(a.Name(), b.Name()) })
	return members
}

func objectsOf(scope *types.Scope) []types.Object {
	var objects []types.Object
	for _, name := range scope.Names() {
		objects = append(objects, scope.Lookup(name))
	}
	return objects
}

func methodsOf(owner types.Type) []types.Object {
	var methods []types.Object
	for _, method := range typeutil.IntuitiveMethodSet(owner, nil) {
		methods = append(methods, method.Obj())
	}
	return methods
}

// fieldsOf includes promoted fields; seen ends types that embed themselves.
func fieldsOf(owner types.Type, seen map[types.Type]bool) []types.Object {
	structure, ok := structOf(owner)
	if !ok || seen[structure] {
		return nil
	}
	seen[structure] = true
	var fields []types.Object
	for field := range structure.Fields() {
		fields = append(fields, field)
		if field.Embedded() {
			fields = append(fields, fieldsOf(field.Type(), seen)...)
		}
	}
	return fields
}

func structOf(t types.Type) (*types.Struct, bool) {
	if t == nil {
		return nil, false
	}
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	structure, ok := t.Underlying().(*types.Struct)
	return structure, ok
}

// literalFields lists a struct literal's fields, where the site can be a key.
func (at site) literalFields() []types.Object {
	parent := at.parents[0]
	if pair, ok := parent.(*ast.KeyValueExpr); ok && pair.Key == at.node {
		parent = at.parents[1]
	}
	literal, ok := parent.(*ast.CompositeLit)
	if !ok || literal.Type == at.node {
		return nil
	}
	structure, ok := structOf(at.Info.TypeOf(literal))
	if !ok {
		return nil
	}
	var fields []types.Object
	for field := range structure.Fields() {
		fields = append(fields, field)
	}
	return fields
}
