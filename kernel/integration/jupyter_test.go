package integration

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-kernel/assay/kernel/notebook"
	"github.com/assay-kernel/assay/stdlib/testenv"
)

// withJupyter returns a workspace in which the kernel is installed.
func withJupyter(t testing.TB) *workspace {
	testenv.Program(t, "jupyter")
	w := newWorkspace(t)
	w.run(assay(t), "install")
	return w
}

// python returns the interpreter of Jupyter's environment, which must have the
// module.
func python(t testing.TB, module string) string {
	t.Helper()
	interpreter, err := exec.LookPath(filepath.Join(filepath.Dir(testenv.Program(t, "jupyter")), "python"))
	if err != nil {
		interpreter = testenv.Program(t, "python3")
	}
	const find = "import importlib.util, sys; sys.exit(not importlib.util.find_spec(sys.argv[1]))"
	if exec.Command(interpreter, "-c", find, module).Run() != nil {
		testenv.Absent(t, "needs the Python package "+module+" beside Jupyter")
	}
	return interpreter
}

func testdata(t testing.TB, name string) string {
	path, err := filepath.Abs(filepath.Join("testdata", name))
	check(t, err)
	return path
}

func TestJupyterKernelTest(t *testing.T) {
	got := withJupyter(t).try(python(t, "jupyter_kernel_test"), testdata(t, "conformance.py"), "-v")
	if got.status != 0 {
		t.Fatal(got.stderr)
	}
	// The suite skips what it has no sample for: history, the pager and clearing.
	if passed := strings.Count(got.stderr, "... ok"); passed < 8 {
		t.Errorf("only %d tests passed:\n%s", passed, got.stderr)
	}
}

func TestNbconvertAgreesWithRun(t *testing.T) {
	w, interpreter := withJupyter(t), python(t, "nbconvert")
	w.write("script.go", strings.ReplaceAll(script, `fmt.Fprintln(os.Stderr, "greeting")`, "")+`
// %%
Dimensions(Load("sample")).Plot()
// %% tags=["raises-exception"]
panic("no")`)
	w.run(assay(t), "run", "script.go", "-o", "ours.ipynb")
	w.run(interpreter, "-W", "error", "-c", "import nbformat; nbformat.validate(nbformat.read('ours.ipynb', 4))")
	w.run(interpreter, "-m", "nbconvert", "--execute", "--to", "notebook", "--output", "theirs", "ours.ipynb")

	ours, err := notebook.Read(w.path("ours.ipynb"))
	check(t, err)
	theirs, err := notebook.Read(w.path("theirs.ipynb"))
	check(t, err)
	for i, cell := range ours.Cells {
		wantEqual(t, cell.Source, string(encode(theirs.Cells[i].Outputs)), string(encode(cell.Outputs)))
	}
}

func TestPapermill(t *testing.T) {
	w, interpreter := withJupyter(t), python(t, "papermill")
	w.write("script.go", script)
	w.run(assay(t), "run", "script.go", "-o", "in.ipynb")
	w.run(interpreter, "-m", "papermill", "in.ipynb", "out.ipynb", "-l", "python", "-p", "name", `é "x"`, "-p", "times", "21", "-p", "loud", "True")
	wantContains(t, w.read("out.ipynb"), `"42"`)
	wantContains(t, w.run(assay(t), "run", "out.ipynb"), `hello É "X"`, "42")
}

func TestLabWithoutJupyter(t *testing.T) {
	w := newWorkspace(t)
	w.env = append(w.env, "PATH="+w.folder)
	got := w.try(assay(t), "lab")
	wantEqual(t, "status", got.status, 1)
	wantContains(t, got.stderr, "pip install jupyterlab", "uv, pixi or micromamba")
	_, err := os.Stat(w.path("assay-notebooks"))
	wantEqual(t, "the folder is missing", os.IsNotExist(err), true)
}
