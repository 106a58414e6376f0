// Command generate runs each script under source/ and saves it as a notebook:
// source/card/items.go.txt becomes card/items.ipynb. Run it in notebooks/.
//
//	go run ./generate [-assay PROGRAM] [PREFIX...]
//
// Prefixes, such as card/ or tour, choose among the scripts.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

const (
	sources = "source"
	// Cells are not a Go file, so the name keeps gofmt and the compiler away.
	extension = ".go.txt"
	// A script with this on a cell needs the public data sets.
	downloads = `tags=["downloads"]`
	atOnce    = 2
)

func main() {
	log.SetFlags(0)
	program := flag.String("assay", "", "use this `program` instead of building one")
	flag.Parse()
	if err := generate(*program, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func generate(program string, prefixes []string) error {
	names, err := scripts(prefixes)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "assay-notebooks")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if program == "" {
		program = filepath.Join(scratch, "assay.exe")
		if output, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", program, "../cmd/assay").CombinedOutput(); err != nil {
			return fmt.Errorf("%w\n%s", err, output)
		}
	}
	var group errgroup.Group
	group.SetLimit(atOnce)
	for _, name := range names {
		group.Go(func() error { return run(program, name, scratch) })
	}
	return group.Wait()
}

func scripts(prefixes []string) (names []string, err error) {
	err = fs.WalkDir(os.DirFS(sources), ".", func(path string, _ fs.DirEntry, err error) error {
		name, isScript := strings.CutSuffix(path, extension)
		chosen := len(prefixes) == 0 || slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
		if isScript && chosen {
			names = append(names, name)
		}
		return err
	})
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("no script under %s/ starts with any of %q", sources, prefixes)
	}
	return names, err
}

// run gives the script an empty folder, so that no file around it can change
// its outputs, and keeps the old notebook unless every cell succeeds.
func run(program, name, scratch string) error {
	script, err := filepath.Abs(filepath.Join(sources, name+extension))
	if err != nil {
		return err
	}
	text, err := os.ReadFile(script)
	if err != nil {
		return err
	}
	if bytes.Contains(text, []byte(downloads)) && os.Getenv("ASSAY_MIRROR") == "" {
		log.Printf("%s is left as it is, since it needs public data: set ASSAY_MIRROR to remake it", name)
		return nil
	}
	folder, err := os.MkdirTemp(scratch, "")
	if err != nil {
		return err
	}
	var stderr bytes.Buffer
	made := folder + ".ipynb"
	command := exec.Command(program, "run", script, "-o", made)
	command.Dir, command.Stderr, command.Env = folder, &stderr, append(os.Environ(), "ASSAY_NO_CONTAINERS=1")
	if err := command.Run(); err != nil {
		return fmt.Errorf("%s: %w\n%s", name, err, &stderr)
	}
	contents, err := os.ReadFile(made)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	return os.WriteFile(name+".ipynb", contents, 0o644)
}
