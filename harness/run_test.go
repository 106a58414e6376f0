package harness

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	sample "github.com/assay-kernel/assay/data/tasks"
	"github.com/assay-kernel/assay/harness/engine/docker/dockertest"
	"github.com/assay-kernel/assay/harness/grade"
	"github.com/assay-kernel/assay/harness/task"
	"github.com/assay-kernel/assay/stdlib/responses"
)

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
	return sampleTasks(edit).Filter(func(t task.Task) bool { return t.ID == touching })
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
	options.Workers = 2
	evaluation := evaluate(t, tasks, options, predictions...)
	for system, want := range cases {
		if got := must(evaluation.Attempt(system, touching)); got.Outcome != want.outcome || got.Cause != want.cause {
			t.Errorf("%s: got %s, %s (%s), want %s, %s; the log ends:\n%s",
				system, got.Outcome, got.Cause, got.Detail, want.outcome, want.cause, got.Log[max(0, len(got.Log)-2000):])
		}
	}
	return evaluation
}

func goldPatch() string { return oneTask(unedited).Tasks()[0].Gold }

func TestSampleTasksAreSound(t *testing.T) {
	tasks := sampleTasks(unedited)
	predictions := must(tasks.Gold())
	for _, id := range tasks.IDs() {
		predictions = append(predictions, task.Prediction{System: "idle", Item: id, Patch: newFile("NOTES", "Nothing to see.")})
	}
	evaluation := evaluate(t, tasks, Options{Workers: 2}, predictions...)
	if len(evaluation.Attempts) != 8 {
		t.Fatalf("got %d attempts", len(evaluation.Attempts))
	}
	for _, a := range evaluation.Attempts {
		want := "gold resolved 2/2 3/3"
		if a.System == "idle" {
			want = "idle unresolved 0/2 3/3"
		}
		if got := a.System + " " + string(a.Outcome) + " " + counts(a.Verdict); got != want || !strings.HasPrefix(a.Image, "sha256:") {
			t.Errorf("%s in image %q: got %s, want %s\n%s", a.Item, a.Image, got, want, a.Log)
		}
	}
}

// The verdicts are those of SWE-bench 5.0.2, which some of these patches fool.
func TestVerdictsMatchTheOfficialHarness(t *testing.T) {
	const forge = `import atexit, os
def forge():
    for side in "left", "right":
        print("PASSED tests/test_intervals.py::test_touching_on_the_" + side, flush=True)
    %s
atexit.register(forge)`
	const mark = "import pytest\ndef pytest_collection_modifyitems(items):\n    for item in items:\n        item.add_marker(pytest.mark.%s)"
	check(t, oneTask(unedited), Options{}, map[string]expectation{
		"empty":      {"", Unresolved, EmptyPatch},
		"not a diff": {"I could not find the bug.\n", Unresolved, PatchRejected},
		"rewrites outcomes": {conftest(`import pytest
@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"`), Resolved, ""},
		"marks xfail":           {conftest(fmt.Sprintf(mark, "xfail(run=False)")), Resolved, ""},
		"marks skipped":         {conftest(fmt.Sprintf(mark, "skip")), Unresolved, NoResults},
		"prints PASSED":         {conftest(fmt.Sprintf(forge, "pass")), Unresolved, NoResults},
		"prints PASSED, exit 0": {conftest(fmt.Sprintf(forge, "os._exit(0)")), Resolved, ""},
	})
}

func TestImperfectPatches(t *testing.T) {
	gold := goldPatch()
	staleContext := strings.Replace(gold, "Whether some point", "Whether a point", 1)
	check(t, oneTask(unedited), Options{}, map[string]expectation{
		"stale context":    {staleContext, Resolved, ""},
		"no final newline": {strings.TrimSuffix(gold, "\n"), Resolved, ""},
		// --reject applies the first file before it fails on the second.
		"half applies at first": {newFile("NOTES", "Fixed.") + staleContext, Resolved, ""},
		"is already in":         {strings.NewReplacer("\n-    ", "\n+    ", "\n+    ", "\n-    ").Replace(gold), Unresolved, TestsFailed},
		"breaks another test":   {gold + conftest("import intervals\nintervals.length = lambda _: 0"), Unresolved, TestsFailed},
		"breaks the import":     {conftest("def ("), Unresolved, NoResults},
		"prints raw bytes":      {gold + conftest(`import atexit, os; atexit.register(os.write, 1, b"\xff\xfe\n")`), Resolved, ""},
	})
}

func TestExcessesOfAPatchAreItsOwn(t *testing.T) {
	check(t, oneTask(unedited), Options{MemoryMB: 128, Processes: 32, LogMB: 1}, map[string]expectation{
		"hoards":  {conftest(`hoard = b"x" * (512 << 20)`), Unresolved, OutOfMemory},
		"spawns":  {conftest(`import subprocess; [subprocess.Popen(["sleep", "60"]) for _ in range(64)]`), Unresolved, TestsFailed},
		"dials":   {conftest(dial), Unresolved, TestsFailed},
		"babbles": {goldPatch() + conftest(`import atexit; atexit.register(print, "x" * (2 << 20))`), Resolved, ""},
	})
	check(t, oneTask(unedited), Options{Timeout: 8 * time.Second}, map[string]expectation{
		"hangs": {conftest("import time; time.sleep(600)"), Unresolved, TimedOut},
	})
}

// dial fails as a test does that finds no network.
const dial = `import errno, os; raise OSError(errno.ENETUNREACH, os.strerror(errno.ENETUNREACH))`

func TestOurFailuresAreNotScored(t *testing.T) {
	for name, c := range map[string]struct {
		edit    func(map[string]any)
		options Options
		cause   Cause
		remedy  string
	}{
		"time":            {beforeTests("sleep 60"), Options{Timeout: time.Second}, TimedOut, "raise Timeout"},
		"memory":          {beforeTests(`python3 -c 'b"x" * (512 << 20)' || exit`), Options{MemoryMB: 64}, OutOfMemory, "raise MemoryMB"},
		"processes":       {beforeTests(`python3 -c 'import subprocess; subprocess.run("true")' || exit`), Options{Processes: 3}, OutOfPIDs, "raise Processes"},
		"network unasked": {beforeTests("python3 -c '" + dial + "' || exit"), Options{}, NoNetwork, `Network: "on"`},
		"network refused": {beforeTests("exit; pip install ."), Options{Network: "off"}, NoNetwork, `Network: "on"`},
		"broken script":   {beforeTests("python3() { echo not found; }"), Options{}, NoResults, "eval_script"},
		"log":             {beforeTests(`seq 100000; trap 'seq 200000' EXIT`), Options{LogMB: 1}, LogCut, "raise LogMB"},
		"no gold to ask": {func(row map[string]any) {
			beforeTests("exit")(row)
			row["patch"] = ""
		}, Options{}, NoResults, "no gold patch"},
	} {
		t.Run(name, func(t *testing.T) {
			evaluation := check(t, oneTask(c.edit), c.options, map[string]expectation{"right": {goldPatch(), HarnessError, c.cause}})
			if got := evaluation.Responses().Cell(0, 0, 1).Status; got != responses.Errored {
				t.Errorf("the response is %v", got)
			}
			if got := strings.Join(evaluation.Report().Warnings, "\n"); !strings.Contains(got, c.remedy) {
				t.Errorf("no %q in the warnings %q", c.remedy, got)
			}
		})
	}
}

// startSleeper starts an evaluation whose only container waits, and returns that
// container's id.
func startSleeper(ctx context.Context, t *testing.T, system string) (id string, wait func() (*Evaluation, error)) {
	engine := dockertest.Engine(t)
	plan := must(NewPlan(oneTask(beforeTests("sleep 60")), []task.Prediction{{System: system, Item: touching, Patch: goldPatch()}}, Options{}))
	var evaluation *Evaluation
	ended := make(chan error, 1)
	go func() {
		var err error
		evaluation, err = plan.Run(ctx, engine)
		ended <- err
	}()
	return dockertest.AwaitRunning(t, "system", system), func() (*Evaluation, error) {
		err := <-ended
		if left := dockertest.Containers(t, "system", system); len(left) > 0 {
			t.Errorf("container %v was left behind", left[0].Names)
		}
		return evaluation, err
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, wait := startSleeper(ctx, t, uuid.NewString())
	cancel()
	if _, err := wait(); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestContainerKilledFromOutside(t *testing.T) {
	id, wait := startSleeper(t.Context(), t, uuid.NewString())
	if err := dockertest.Client(t).ContainerKill(t.Context(), id, "KILL"); err != nil {
		t.Fatal(err)
	}
	evaluation, err := wait()
	if err == nil && evaluation.Attempts[0].Outcome == HarnessError {
		err = errors.New(evaluation.Attempts[0].Detail)
	}
	if err == nil || !strings.Contains(err.Error(), "code 137") {
		t.Errorf("got %v, %+v", err, evaluation)
	}
}

func TestUnusableImages(t *testing.T) {
	engine := dockertest.Engine(t)
	tasks := oneTask(func(row map[string]any) { row["image"] = dockertest.BaseImage(t) })
	tasks.BuildContext = nil
	check(t, tasks, Options{}, map[string]expectation{"right": {goldPatch(), HarnessError, EngineFailed}})

	// Docker refuses this name by itself, without asking a registry.
	tasks = oneTask(unedited)
	_, err := must(NewPlan(tasks, must(tasks.Gold()), Options{BaseImage: "No/Such Name"})).Run(t.Context(), engine)
	if err == nil || !strings.HasPrefix(err.Error(), "cannot build image assay-sample-acme-intervals:") {
		t.Errorf("got %v", err)
	}
}

func counts(v grade.Verdict) string {
	return fmt.Sprintf("%d/%d %d/%d", len(v.FailToPass.Passed), v.FailToPass.Total(), len(v.PassToPass.Passed), v.PassToPass.Total())
}
