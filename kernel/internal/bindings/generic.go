package bindings

import (
	"embed"
	"go/ast"
	"go/parser"
	"go/types"
	"io/fs"
)

// Generic code has no compiled form to call, so these packages are lowered from
// source like a cell.
//
//go:embed generic/*/*.go
var genericSource embed.FS

var genericPaths = []string{"cmp", "iter", "maps", "slices"}

// Source is the checked syntax of a generic package.
type Source struct {
	Files []*ast.File
	Info  *types.Info
}

var sources = map[*types.Package]Source{}

// SourceOf returns the syntax of an imported package, if it is not compiled.
func SourceOf(pkg *types.Package) (Source, bool) {
	importing.Lock()
	defer importing.Unlock()
	source, found := sources[pkg]
	return source, found
}

// NewInfo returns a record of everything that lowering needs from the checker.
func NewInfo() *types.Info {
	return &types.Info{
		Types:        map[ast.Expr]types.TypeAndValue{},
		Instances:    map[*ast.Ident]types.Instance{},
		Defs:         map[*ast.Ident]types.Object{},
		Uses:         map[*ast.Ident]types.Object{},
		Implicits:    map[ast.Node]types.Object{},
		Selections:   map[*ast.SelectorExpr]*types.Selection{},
		Scopes:       map[ast.Node]*types.Scope{},
		FileVersions: map[*ast.File]string{},
	}
}

func checkGeneric(path string) (*types.Package, error) {
	names, err := fs.Glob(genericSource, "generic/"+path+"/*.go")
	if err != nil {
		return nil, err
	}
	source := Source{Info: NewInfo()}
	for _, name := range names {
		text, err := genericSource.ReadFile(name)
		if err != nil {
			return nil, err
		}
		file, err := parser.ParseFile(Fset, name, text, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		source.Files = append(source.Files, file)
	}
	config := types.Config{Importer: importer(importLocked)}
	pkg, err := config.Check(path, Fset, source.Files, source.Info)
	if err != nil {
		return nil, err
	}
	known[path], sources[pkg] = pkg, source
	return pkg, nil
}
