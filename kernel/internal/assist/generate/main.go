// Generate writes docs.json, the doc comments of the packages of assay's that
// cells use. It runs in kernel/internal/assist.
package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"io/fs"
	"log"
	"os"
	"slices"
	"strings"
)

const repository = "../../.."

var roots = []string{"data", "dsl", "harness", "kernel/display", "stdlib"}

func main() {
	log.SetFlags(0)
	contents, err := generate(os.DirFS(repository))
	if err == nil {
		err = os.WriteFile("docs.json", contents, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func generate(module fs.FS) ([]byte, error) {
	index := map[string]string{}
	err := fs.WalkDir(module, ".", func(folder string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		name := entry.Name()
		if folder != "." && strings.HasPrefix(name, ".") || name == "testdata" || name == "internal" || name == "testenv" {
			return fs.SkipDir
		}
		if !slices.ContainsFunc(roots, func(root string) bool { return strings.HasPrefix(folder+"/", root+"/") }) {
			return nil
		}
		pkg, err := readPackage(module, folder)
		if pkg != nil && pkg.Name != "main" {
			indexer{index, pkg}.addPackage()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	var contents bytes.Buffer
	encoder := json.NewEncoder(&contents)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "\t")
	err = encoder.Encode(index)
	return contents.Bytes(), err
}

// readPackage returns nil for a folder without Go source.
func readPackage(module fs.FS, folder string) (*doc.Package, error) {
	names, err := fs.Glob(module, folder+"/*.go")
	if err != nil {
		return nil, err
	}
	fset := token.NewFileSet()
	var files []*ast.File
	for _, name := range names {
		source, err := fs.ReadFile(module, name)
		if err != nil {
			return nil, err
		}
		if strings.HasSuffix(name, "_test.go") || bytes.Contains(source, []byte("//go:build ignore")) {
			continue
		}
		file, err := parser.ParseFile(fset, name, source, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	if len(files) == 0 {
		return nil, nil
	}
	return doc.NewFromFiles(fset, files, folder)
}

type indexer struct {
	index map[string]string
	pkg   *doc.Package
}

func (x indexer) add(comment string, names ...string) {
	printer := x.pkg.Printer()
	printer.TextCodePrefix, printer.TextWidth = "    ", 76
	if text := bytes.TrimSpace(printer.Text(x.pkg.Parser().Parse(comment))); len(text) > 0 {
		x.index[strings.Join(append([]string{x.pkg.ImportPath}, names...), ".")] = string(text)
	}
}

func (x indexer) addPackage() {
	x.add(x.pkg.Doc)
	x.addDeclarations(x.pkg.Funcs, slices.Concat(x.pkg.Consts, x.pkg.Vars))
	for _, t := range x.pkg.Types {
		x.add(t.Doc, t.Name)
		x.addDeclarations(t.Funcs, slices.Concat(t.Consts, t.Vars))
		for _, method := range t.Methods {
			x.add(method.Doc, t.Name, method.Name)
		}
		if structure, ok := t.Decl.Specs[0].(*ast.TypeSpec).Type.(*ast.StructType); ok {
			for _, field := range structure.Fields.List {
				for _, name := range field.Names {
					x.add(field.Doc.Text()+field.Comment.Text(), t.Name, name.Name)
				}
			}
		}
	}
}

func (x indexer) addDeclarations(functions []*doc.Func, values []*doc.Value) {
	for _, function := range functions {
		x.add(function.Doc, function.Name)
	}
	for _, group := range values {
		for _, spec := range group.Decl.Specs {
			value := spec.(*ast.ValueSpec)
			for _, name := range value.Names {
				x.add(cmp.Or(value.Doc.Text()+value.Comment.Text(), group.Doc), name.Name)
			}
		}
	}
}
