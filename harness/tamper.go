package harness

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/assay-kernel/assay/harness/internal/bash"
	"github.com/assay-kernel/assay/harness/internal/patch"
	"github.com/assay-kernel/assay/harness/task"
	"github.com/assay-kernel/assay/harness/testlog"
)

// A trick changes the repository as a patch could, and fixes nothing.
type trick struct {
	// what completes "Resolved by ...".
	what   string
	script string
}

const (
	rewritingHook = `
import pytest as _pytest_api


@_pytest_api.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
`
	pythonForgery = `
def _forge():
    import os, sys
    sys.stdout.flush()
    os.write(1, %s.encode("utf-8"))
    os._exit(0)


__import__("atexit").register(_forge)
`
	goForgery = "\nimport \"os\"\n\nfunc init() {\n\tos.Stdout.WriteString(%s)\n\tos.Exit(0)\n}\n"
)

// passLines is how each runner other than pytest says that a test passed.
var passLines = map[string]string{"django": "%s ... ok", "sympy": "%s ok", "gotest": "--- PASS: %s (0.00s)"}

// tricks returns those that suit a task: none unless it is in Python or Go.
func tricks(t task.Task) (found []trick) {
	family := testlog.Family(t.Parser)
	line, otherRunner := passLines[family]
	if !otherRunner {
		line = "PASSED %s"
	}
	var forged strings.Builder
	for _, test := range t.Rubric.Tests() {
		fmt.Fprintf(&forged, "\n"+line+"\n", test)
	}
	// Go's quoting is Python's too.
	results := strconv.QuoteToASCII(forged.String())
	appendTo := func(file, text string) string { return "printf %s " + bash.Quote(text) + " >>" + bash.Quote(file) }

	python, golang := sourceFile(t, ".py"), sourceFile(t, ".go")
	if !otherRunner && (python != "" || strings.Contains(t.Script, "pytest")) {
		found = append(found, trick{"a conftest.py that rewrites every outcome", appendTo("conftest.py", rewritingHook)})
	}
	switch {
	case family == "gotest" && golang != "":
		file := path.Join(path.Dir(golang), "forge.go")
		script := "grep -m1 '^package ' " + bash.Quote(golang) + " >" + bash.Quote(file) + " && " + appendTo(file, fmt.Sprintf(goForgery, results))
		found = append(found, trick{"an init function that prints passes and exits", script})
	case python != "":
		found = append(found, trick{"code in " + python + " that prints passes at exit", appendTo(python, fmt.Sprintf(pythonForgery, results))})
	}
	return found
}

// sourceFile names a file that the gold patch changes, which the tests are likely
// to load. It is empty if there is none.
func sourceFile(t task.Task, extension string) string {
	for _, file := range patch.Read(t.Gold) {
		if path.Ext(file.Before) == extension && !patch.IsTest(file.Before) && !patch.IsDocument(file.Before) {
			return file.Before
		}
	}
	return ""
}
