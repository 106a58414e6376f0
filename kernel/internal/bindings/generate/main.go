// Generate writes the symbol tables and type information of the packages that
// cells can import. It runs in kernel/internal/bindings and does not import that
// package, so it works when the files it wrote before no longer compile.
//
// With -check it writes nothing, and fails if any file is out of date.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"go/types"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
)

func main() {
	check := flag.Bool("check", false, "fail if the generated files are out of date")
	folder := flag.String("dir", ".", "the folder of package bindings")
	flag.Parse()
	log.SetFlags(0)
	if err := run(*folder, *check); err != nil {
		log.Fatal(err)
	}
}

func run(folder string, check bool) error {
	if err := os.Chdir(folder); err != nil {
		return err
	}
	if _, err := os.Stat("bindings.go"); err != nil {
		return errors.New("run this in kernel/internal/bindings, or name that folder with -dir")
	}
	files, err := generate()
	if err != nil {
		return err
	}
	stale := outOfDate(files)
	if check && len(stale) > 0 {
		return fmt.Errorf("out of date: %s; run go generate ./kernel", strings.Join(stale, ", "))
	}
	for _, name := range stale {
		if content, wanted := files[name]; wanted {
			err = errors.Join(err, os.WriteFile(name, content, 0o644))
		} else {
			err = errors.Join(err, os.Remove(name))
		}
	}
	return err
}

// generate returns the content of each generated file by name. Each of assay's
// own packages has its own table, so that a change to one touches little.
func generate() (map[string][]byte, error) {
	loaded, err := load()
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	tables := map[string][]*types.Package{}
	for _, pkg := range loaded {
		stem := strings.ReplaceAll(strings.TrimPrefix(pkg.Path(), module+"/"), "/", "-")
		table := "assay-" + stem
		switch {
		case slices.Contains(standard, pkg.Path()):
			table = "standard"
		case slices.Contains(gonum, pkg.Path()):
			table = "gonum"
		default:
			stem = table
		}
		tables[table] = append(tables[table], pkg)

		// With no file set the data holds no positions, and so no local paths.
		var data bytes.Buffer
		if err := gcexportdata.Write(&data, nil, pkg); err != nil {
			return nil, err
		}
		files[filepath.Join("types", stem+".bin")] = data.Bytes()
	}
	for table, members := range tables {
		if files[table+".gen.go"], err = symbolTable(members); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func load() ([]*types.Package, error) {
	// One platform is described whatever the host; platform.go corrects the rest.
	config := &packages.Config{
		Mode: packages.NeedName | packages.NeedTypes,
		Env:  append(os.Environ(), "GOOS=linux", "GOARCH=amd64"),
	}
	found, err := packages.Load(config, slices.Concat(standard, gonum, ownPatterns)...)
	if err != nil {
		return nil, err
	}
	if packages.PrintErrors(found) > 0 {
		return nil, errors.New("the packages to bind must compile first")
	}
	var loaded []*types.Package
	for _, pkg := range found {
		if isPublic(pkg.PkgPath, pkg.Name) && len(pkg.Types.Scope().Names()) > 0 {
			loaded = append(loaded, pkg.Types)
		}
	}
	slices.SortFunc(loaded, func(a, b *types.Package) int { return strings.Compare(a.Path(), b.Path()) })
	return loaded, nil
}

// outOfDate lists the files that are missing, different or no longer wanted.
func outOfDate(files map[string][]byte) []string {
	tables, _ := filepath.Glob("*.gen.go")
	data, _ := filepath.Glob(filepath.Join("types", "*.bin"))
	names := slices.Concat(tables, data, slices.Collect(maps.Keys(files)))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		content, err := os.ReadFile(name)
		return err == nil && files[name] != nil && bytes.Equal(content, files[name])
	})
}
