package session_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-kernel/assay/kernel/internal/session"
	"github.com/assay-kernel/assay/kernel/internal/session/internal/randomgo"
	"github.com/assay-kernel/assay/stdlib/testenv"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first random program")
	programs  = flag.Uint64("programs", 30, "how many random programs to compare; at most 1000 in one process")
)

func TestRandomProgramsMatchGo(t *testing.T) {
	const batchSize = 100
	for done := uint64(0); done < *programs; done += batchSize {
		compareBatch(t, *firstSeed+done, min(batchSize, *programs-done))
	}
}

func compareBatch(t *testing.T, first, count uint64) {
	var batch []randomgo.Program
	for i := range count {
		batch = append(batch, randomgo.New(first+i))
	}
	for i, want := range runCompiled(t, batch) {
		seed := first + uint64(i)
		cells := cellsOf(batch[i], seed)
		s := session.New(session.Host{})
		printed := stdoutOf(t, func() {
			for n, cell := range cells {
				if _, err := s.Execute(t.Context(), fmt.Sprintf("In[%d]", n), cell); err != nil {
					t.Errorf("seed %d: %s\n%s", seed, describe(err), cell)
					break
				}
			}
		})
		if diff := cmp.Diff(strings.Split(want, "\n"), strings.Split(printed, "\n")); diff != "" {
			t.Errorf("seed %d (-go +cell):\n%s\n%s", seed, diff, strings.Join(cells[1:], "\n"))
		}
	}
}

// cellsOf cuts a program up in one of three ways, since top-level variables and
// those of a function are lowered differently.
func cellsOf(p randomgo.Program, seed uint64) []string {
	cells := append([]string{randomgo.Shared}, p.Declarations...)
	switch seed % 3 {
	case 0:
		return append(cells, p.Statements...)
	case 1:
		return append(cells, strings.Join(p.Statements, "\n"))
	}
	return append(cells, "func main() {\n"+strings.Join(p.Statements, "\n")+"\n}")
}

var compilerCrash = regexp.MustCompile(`internal compiler error: .*program(\d+)`)

// runCompiled builds the programs as one binary and returns what each prints.
func runCompiled(t *testing.T, batch []randomgo.Program) []string {
	const separator = "--- end ---\n"
	var source, calls strings.Builder
	source.WriteString("package main\n" + randomgo.Shared)
	for i, p := range batch {
		fmt.Fprintf(&source, "%s\nfunc program%d() {\n%s\n}\n", strings.Join(p.Declarations, "\n"), i, strings.Join(p.Statements, "\n"))
		fmt.Fprintf(&calls, "program%d()\nfmt.Print(%q)\n", i, separator)
	}
	fmt.Fprintf(&source, "func main() {\n%s}\n", &calls)
	path := filepath.Join(t.TempDir(), "main.go")
	if err := os.WriteFile(path, []byte(source.String()), 0o644); err != nil {
		t.Fatal(err)
	}
	// Without optimisation the build takes a fraction of the time.
	printed, err := exec.Command(testenv.Program(t, "go"), "run", "-gcflags=-N -l", path).CombinedOutput()
	if crash := compilerCrash.FindSubmatch(printed); crash != nil {
		i, _ := strconv.Atoi(string(crash[1]))
		t.Logf("leaving out a program that Go cannot compile: %s", crash[0])
		batch[i] = randomgo.Program{}
		return runCompiled(t, batch)
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, printed[max(0, len(printed)-2000):])
	}
	return strings.Split(string(printed), separator)[:len(batch)]
}
