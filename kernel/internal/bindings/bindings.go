// Package bindings holds the packages that cells can import: their types, for
// the checker, and their compiled symbols, for the interpreter. Both are built
// into the binary, so running a cell needs no Go toolchain.
//
// After changing what one of assay's packages exports, run
//
//	go generate ./kernel
package bindings

import (
	"bytes"
	"embed"
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/gcexportdata"
)

// Module is the import path under which assay's own packages lie.
const Module = "github.com/assay-kernel/assay"

//go:embed types
var exportData embed.FS

// compiled gives the symbols of each package: a function as itself, a variable
// as its address and a type as a nil pointer to it.
var compiled = map[string]func() map[string]any{}

// Fset holds the positions of all imported packages. Code that is checked
// against them must be parsed into it too.
var Fset = token.NewFileSet()

var (
	importing sync.Mutex
	// known also holds the packages seen only in part, through another's types.
	known = map[string]*types.Package{}
)

// Paths lists the packages that cells can import, in order.
func Paths() []string {
	paths := slices.AppendSeq(slices.Clone(genericPaths), maps.Keys(compiled))
	slices.Sort(paths)
	return paths
}

// Import returns the types of a package. The result is shared: do not change it.
func Import(path string) (*types.Package, error) {
	importing.Lock()
	defer importing.Unlock()
	return importLocked(path)
}

// Importer is [Import] for the type checker.
var Importer types.Importer = importer(Import)

type importer func(path string) (*types.Package, error)

func (i importer) Import(path string) (*types.Package, error) { return i(path) }

func importLocked(path string) (*types.Package, error) {
	if pkg := known[path]; pkg != nil && pkg.Complete() {
		return pkg, nil
	}
	if slices.Contains(genericPaths, path) {
		return checkGeneric(path)
	}
	if compiled[path] == nil {
		return nil, fmt.Errorf("cells can import only %s", strings.Join(Paths(), ", "))
	}
	// Compiled packages mention iter.Seq, which must be the cells' own.
	if _, err := importLocked("iter"); err != nil {
		return nil, err
	}
	stem := strings.ReplaceAll(strings.Replace(path, Module, "assay", 1), "/", "-")
	data, err := exportData.ReadFile("types/" + stem + ".bin")
	if err != nil {
		return nil, err
	}
	if hostConstants[path] != nil {
		if known[path] == nil {
			known[path] = types.NewPackage(path, filepath.Base(path))
		}
		declareHostConstants(known[path])
	}
	return gcexportdata.Read(bytes.NewReader(data), Fset, known, path)
}
