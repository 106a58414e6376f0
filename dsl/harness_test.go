package dsl

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/assay-kernel/assay/harness/engine/docker/dockertest"
	"github.com/assay-kernel/assay/stdlib/testenv"
)

const idlePatch = `
--- /dev/null
+++ b/NOTES
@@ -0,0 +1 @@
+Works for me.
`

func TestSampleTasksAreItemsOfTheSample(t *testing.T) {
	e := NewEnv(t.Context)
	m, tasks := e.Load("sample"), e.Tasks("sample")
	if got := m.Only(tasks).ItemIDs(); len(got) != 12 {
		t.Errorf("the sample has only %v of %v", got, tasks.ItemIDs())
	}
	ledger := tasks.Only(m.Items(`repo == "acme/ledger"`)).Without("acme__ledger-101")
	if got := fmt.Sprint(ledger.ItemIDs()); got != "[acme__ledger-102]" || len(tasks.ItemIDs()) != 12 {
		t.Errorf("got %s, leaving %v", got, tasks.ItemIDs())
	}
	if got := ledger.String(); !strings.HasPrefix(got, "1 of 12 tasks.") || !strings.Contains(got, "sample (simulated)") {
		t.Errorf("got %s", got)
	}
}

func TestVerifiedTasks(t *testing.T) {
	testenv.Mirror(t)
	t.Setenv("ASSAY_CACHE", t.TempDir())
	tasks := NewEnv(t.Context).Tasks("swe-bench-verified")
	if got := tasks.Task("django__django-11179"); len(tasks.ItemIDs()) != 500 || len(got.Rubric.PassToPass) != 40 {
		t.Errorf("got %d tasks, with %+v", len(tasks.ItemIDs()), got.Rubric)
	}

	file := filepath.Join(t.TempDir(), "version4.jsonl")
	const row = `{"instance_id": "django__django-11179", "base_commit": "19fc637", "FAIL_TO_PASS": "[\"a\"]", "PASS_TO_PASS": "[]"}`
	if err := os.WriteFile(file, []byte(row), 0o644); err != nil {
		t.Fatal(err)
	}
	if got := NewEnv(t.Context).Tasks(file).Task("django__django-11179"); got.Parser != "parse_log_django" || got.Rubric.FailToPass[0] != "a" {
		t.Errorf("got %+v", got)
	}
}

func TestEvaluateSeveralSystems(t *testing.T) {
	dockertest.BaseImage(t)
	t.Setenv("ASSAY_CACHE", t.TempDir())
	e := NewEnv(t.Context)
	const first, second = "acme__ledger-102", "acme__ledger-101"
	tasks := e.Tasks("sample").Only(first, second)
	file := filepath.Join(t.TempDir(), "half.jsonl")
	rows := fmt.Sprintf(`{"instance_id": %q, "model_patch": %q}`+"\n"+`{"instance_id": %q, "model_patch": null}`, first, tasks.Task(first).Gold, second)
	if err := os.WriteFile(file, []byte(rows), 0o644); err != nil {
		t.Fatal(err)
	}
	graded := e.Evaluate(tasks, Predictions{"gold", file, Patch{System: "wrong", Diff: idlePatch}}, EvaluateOptions{SkipStrict: true, Containers: ContainerOptions{Workers: 2}})

	if want := `"gold" resolved 2 of 2 items; "half" resolved 1 of 2 items; "wrong" resolved 0 of 2 items.`; graded.Finding() != want || len(graded.Warnings()) > 0 {
		t.Errorf("got %s", graded)
	}
	m := graded.Responses()
	if got := fmt.Sprint(m.Score("gold"), m.Score("half"), m.Score("wrong"), m.Raw().Simulated()); got != "1 0.5 0 true" {
		t.Errorf("got %s", got)
	}
	if got := graded.FailedTests("wrong", second); fmt.Sprint(got) != fmt.Sprint(tasks.Task(second).Rubric.FailToPass) {
		t.Errorf("got %v", got)
	}
	if got := graded.Log("wrong", second); !strings.Contains(got, "2 failed, 3 passed") {
		t.Errorf("got %s", got)
	}
	if got := graded.Tests("wrong", second).Texts("status"); fmt.Sprint(got) != "[FAILED FAILED PASSED PASSED PASSED]" {
		t.Errorf("got %v", got)
	}
	if err := Try(func() { graded.Log("wrung", second) }); err == nil || !strings.Contains(err.Error(), `nearest: "wrong"`) {
		t.Errorf("got %v", err)
	}
}

func TestHarnessMistakesGiveOneLine(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix sockets")
	}
	t.Setenv("DOCKER_HOST", "unix://"+filepath.Join(os.TempDir(), "assay-"+uuid.NewString()))
	e := NewEnv(t.Context)
	tasks := e.Tasks("sample")
	for want, mistake := range map[string]func(){
		"install and start Docker":        func() { e.Evaluate(tasks, "gold") },
		`nearest: "sample"`:               func() { e.Tasks("smaple") },
		`no file "absent.parquet"`:        func() { e.Tasks("absent.parquet") },
		`no file "absent.jsonl"`:          func() { e.Evaluate(tasks, []string{"gold", "absent.jsonl"}) },
		`nearest: "acme__ledger-101"`:     func() { tasks.Only("ledger-101") },
		`no item "acme__ledger-1"`:        func() { e.Evaluate(tasks, []Patch{{System: "mine", Item: "acme__ledger-1"}}) },
		"needs a System":                  func() { e.Evaluate(tasks, Patch{Diff: idlePatch}) },
		"give a diff as Patch":            func() { e.Evaluate(tasks, idlePatch) },
		"cannot be a int":                 func() { e.Evaluate(tasks, Predictions{3}) },
		"no prediction is for a selected": func() { e.Evaluate(tasks, Predictions{}) },
		"start Docker, or":                func() { e.Probe(tasks) },
		"say which item":                  func() { tasks.Regrade("harness_test.go") },
		"Allowed cannot hold":             func() { e.Scope(tasks, "gold", ScopeOptions{Allowed: []string{"["}}) },
		"never loaded":                    func() { e.Evaluate(nil, "gold") },
	} {
		if err := Try(mistake); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want one line with %q", err, want)
		}
	}
}
