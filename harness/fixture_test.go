package harness

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	sample "github.com/assay-kernel/assay/data/tasks"
	"github.com/assay-kernel/assay/harness/engine/docker/dockertest"
	"github.com/assay-kernel/assay/harness/grade"
	"github.com/assay-kernel/assay/harness/task"
)

// The tests share one new cache, and so their runs of the gold patches.
func TestMain(m *testing.M) {
	cache := must(os.MkdirTemp("", "assay-harness"))
	defer os.RemoveAll(cache)
	os.Setenv("ASSAY_CACHE", cache)
	m.Run()
}

const touching = "acme__intervals-101"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// sampleTasks returns the sample after letting edit change each row.
func sampleTasks(edit func(row map[string]any)) task.Set {
	var rows []map[string]any
	if err := json.Unmarshal(must(sample.Rows()), &rows); err != nil {
		panic(err)
	}
	for _, row := range rows {
		edit(row)
	}
	set := must(task.ParseJSON("sample", must(json.Marshal(rows))))
	set.BuildContext = must(sample.BuildContext())
	return set
}

func unedited(map[string]any) {}

func oneTask(edit func(row map[string]any)) task.Set {
	return only(sampleTasks(edit), touching)
}

// beforeTests adds a command to a task's script.
func beforeTests(command string) func(map[string]any) {
	return func(row map[string]any) {
		row["eval_script"] = strings.Replace(row["eval_script"].(string), "cd /testbed\n", "cd /testbed\n"+command+"\n", 1)
	}
}

func newFile(name, content string) string {
	lines := strings.Split(content, "\n")
	return fmt.Sprintf("diff --git a/%[1]s b/%[1]s\nnew file mode 100644\n--- /dev/null\n+++ b/%[1]s\n@@ -0,0 +1,%d @@\n+%s\n",
		name, len(lines), strings.Join(lines, "\n+"))
}

// misplaced is a diff of a file that no task has.
const misplaced = "--- a/absent.py\n+++ b/absent.py\n@@ -1 +1 @@\n-a\n+b\n"

func conftest(content string) string { return newFile("conftest.py", content) }

func evaluate(t *testing.T, tasks task.Set, options Options, predictions ...task.Prediction) *Evaluation {
	t.Helper()
	engine := dockertest.Engine(t)
	evaluation, err := must(NewPlan(tasks, predictions, options)).Run(t.Context(), engine)
	if err != nil {
		t.Fatal(err)
	}
	return evaluation
}

type expectation struct {
	patch   string
	outcome Outcome
	cause   Cause
}

// check grades each patch, as a system of its own, on the only task.
func check(t *testing.T, tasks task.Set, options Options, cases map[string]expectation) *Evaluation {
	t.Helper()
	var predictions []task.Prediction
	for system, c := range cases {
		predictions = append(predictions, task.Prediction{System: system, Item: touching, Patch: c.patch})
	}
	options.Containers.Workers, options.SkipStrict = 2, true
	evaluation := evaluate(t, tasks, options, predictions...)
	for system, want := range cases {
		if got := must(evaluation.Attempt(system, touching, 1)); got.Outcome != want.outcome || got.Cause != want.cause {
			t.Errorf("%s: got %s, %s (%s), want %s, %s; the log ends:\n%s",
				system, got.Outcome, got.Cause, got.Detail, want.outcome, want.cause, logEnd(got))
		}
	}
	return evaluation
}

func goldPatch() string { return oneTask(unedited).Tasks()[0].Gold }

func counts(v grade.Verdict) string {
	return fmt.Sprintf("%d/%d %d/%d", len(v.FailToPass.Passed), v.FailToPass.Total(), len(v.PassToPass.Passed), v.PassToPass.Total())
}

func only(tasks task.Set, ids ...string) task.Set {
	return tasks.Filter(func(t task.Task) bool { return slices.Contains(ids, t.ID) })
}

func logEnd(a Attempt) []byte {
	log := must(a.Log())
	return log[max(0, len(log)-2000):]
}

func readJSON(t *testing.T, path string, into any) {
	t.Helper()
	if err := json.Unmarshal(must(os.ReadFile(path)), into); err != nil {
		t.Fatal(err)
	}
}

func sampleFile(path string) string {
	return string(must(fs.ReadFile(must(sample.BuildContext()), path)))
}
