package integration

import (
	"bufio"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-kernel/assay/kernel/notebook"
)

const script = `//go:build ignore

// %% [markdown]
// # A title

// %% tags=["parameters"]
name := "world"
times := 1
loud := false

// %%
import ("fmt"; "os"; "strings")
if loud {
	name = strings.ToUpper(name)
}
for range times {
	fmt.Fprintln(os.Stderr, "greeting")
	fmt.Println("hello", name)
}
Display(display.WithID("state", "working"))
Display(display.WithID("state", display.HTML("<b>done</b>")))
times * 2
`

func TestRunCode(t *testing.T) {
	w := newWorkspace(t)
	w.write("folder/inside.txt", "inside")
	for code, want := range map[string]string{
		`1 + 1`:                                  "2\n",
		`x := 1`:                                 "",
		``:                                       "",
		`import "fmt"; fmt.Print("a"); "b"`:      "a\nb\n",
		`import "strconv"; strconv.Atoi("12")`:   "12 <nil>\n",
		`import "os"; os.Chdir(".")`:             "",
		`import "image"; (*image.Gray)(nil)`:     "<nil>\n",
		`import "gonum.org/v1/plot"; plot.New()`: "plot\n",
		`func f() (display.Data, error) { return display.Markdown("*a*"), nil }; f()`:                            "*a*\n",
		`type T struct{}; func (T) HTML() string { return "<p>" }; func (T) String() string { return "t" }; T{}`: "t\n",
		"%go111module on\n%cd folder\nimport \"os\"\nb, _ := os.ReadFile(\"inside.txt\")\nstring(b)":             "inside\n",
	} {
		wantEqual(t, code, w.run(assay(t), "run", "-e", code), want)
	}
}

func TestCommands(t *testing.T) {
	c := startKernel(t, "tcp").connect()
	c.execute(`count := 3; names := []string{"a", "b"}`)
	wantEqual(t, "%who", c.execute("%who"), "count  int       3\nnames  []string  [a b]\n")
	wantContains(t, c.execute("%time count * 2"), "Wall time: ", "6")
	wantContains(t, c.execute("%help"), "%cd", "%reset")
	wantContains(t, c.execute("$go version"), "go version go1")
	wantContains(t, c.try("%time\n\nmissing").reply["evalue"].(string), "]:3:1")
	wantContains(t, c.try("%matplotlib inline").reply["evalue"].(string), "unknown command %matplotlib; %help")
	wantEqual(t, "a remainder is no command", c.execute("7 %\n4"), "3")
	wantEqual(t, "after %reset", c.execute("%reset\n%who"), "No variables yet.\n")
}

func TestRunScript(t *testing.T) {
	w := newWorkspace(t)
	w.write("script.go", script)
	got := w.try(assay(t), "run", "script.go", "-p", "name=1,2", "-p", "times=2", "-o", "out/first.ipynb")
	wantEqual(t, "outcome", got, outcome{"hello 1,2\nhello 1,2\nworking\n<b>done</b>\n4\n", "greeting\ngreeting\n", 0})

	book, err := notebook.Read(w.path("out/first.ipynb"))
	check(t, err)
	wantEqual(t, "injected cell", book.Cells[2].Source, "// Parameters\nname = \"1,2\"\ntimes = 2")
	outputs := string(encode(book.Cells[3].Outputs))
	wantEqual(t, "outputs", len(book.Cells[3].Outputs), 4)
	wantEqual(t, "the replaced display is kept", strings.Contains(outputs, "working"), false)

	w.run(assay(t), "run", "script.go", "-p", "name=1,2", "-p", "times=2", "-o", "second.ipynb")
	wantEqual(t, "a second run", w.read("second.ipynb"), w.read("out/first.ipynb"))
	w.run(assay(t), "run", "out/first.ipynb", "-o", "third.ipynb")
	wantEqual(t, "a run of the result", w.read("third.ipynb"), w.read("out/first.ipynb"))
}

func TestNotebookRunsInItsFolder(t *testing.T) {
	w := newWorkspace(t)
	w.write("folder/beside.txt", "beside")
	check(t, notebook.FromCode(`display.File("text/plain", "beside.txt")`).Write(w.path("folder/n.ipynb")))
	wantEqual(t, "output", w.run(assay(t), "run", "folder/n.ipynb"), "beside\n")
}

func TestRunFailures(t *testing.T) {
	w := newWorkspace(t)
	w.write("script.go", script)
	w.write("failing.go", "// %%\n1\n// %%\npanic(\"no\")\n// %%\n3\n")
	w.write("expected.go", "// %% tags=[\"raises-exception\"]\npanic(\"no\")\n// %% tags=[\"skip-execution\"]\n2\n// %%\n3\n")
	w.write("python.ipynb", `{"cells": [], "metadata": {"kernelspec": {"language": "python"}}, "nbformat": 4}`)
	for _, test := range []struct {
		args           string
		status         int
		stdout, stderr string
	}{
		{"run failing.go -o partial.ipynb", 1, "1\n", "failing.go, In[2] from line 4: "},
		{"run failing.go --allow-errors", 0, "1\n3\n", "no"},
		{"run expected.go", 0, "3\n", "no"},
		{"run missing.go", 1, "", "missing.go"},
		{"run python.ipynb", 1, "", "is in python, not Go"},
		{"kernel script.go", 1, "", "not a Jupyter connection file"},
		{"run", 2, "", "either a file or -e"},
		{"run script.go -e 1", 2, "", "either a file or -e"},
		{"run script.go -o out.html", 2, "", "must end in .ipynb"},
		{"run script.go -p times", 2, "", "name=value"},
		{"run script.go -p time=2", 2, "", "the parameters are: loud, name, times"},
		{"run script.go -p times=many", 2, "", "takes a whole number"},
	} {
		got := w.try(assay(t), strings.Fields(test.args)...)
		wantEqual(t, test.args+": status", got.status, test.status)
		wantEqual(t, test.args+": stdout", got.stdout, test.stdout)
		wantContains(t, got.stderr, test.stderr)
	}
	wantContains(t, w.read("partial.ipynb"), `"output_type": "error"`, `"execution_count": null`)
}

func TestInterruptedRunKeepsItsOutput(t *testing.T) {
	needsUnix(t)
	w := newWorkspace(t)
	run := w.command(assay(t), "run", "--allow-errors", "-o", "out.ipynb", "-e", `Display("started"); for {}`)
	stdout, err := run.StdoutPipe()
	check(t, err)
	check(t, run.Start())
	bufio.NewScanner(stdout).Scan()
	check(t, run.Process.Signal(os.Interrupt))
	_ = run.Wait()
	wantEqual(t, "status", run.ProcessState.ExitCode(), 1)
	wantContains(t, w.read("out.ipynb"), `"started"`, "Interrupted")
}

func TestInstallSurvivesGoRun(t *testing.T) {
	w := newWorkspace(t)
	// The program lies in the temporary folder, as one that go run builds does.
	wantContains(t, w.run(assay(t), "install", "--prefix", "env"), "Installed")
	var spec struct{ Argv []string }
	check(t, json.Unmarshal([]byte(w.read("env/share/jupyter/kernels/assay/kernel.json")), &spec))
	wantContains(t, spec.Argv[0], filepath.Join("env", "share", "jupyter", "kernels", "assay"))
	wantEqual(t, "the copy's answer", w.run(spec.Argv[0], "run", "-e", "1 + 1"), "2\n")
}
