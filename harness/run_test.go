package harness

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/assay-kernel/assay/harness/engine/docker/dockertest"
	"github.com/assay-kernel/assay/harness/task"
	"github.com/assay-kernel/assay/stdlib/responses"
)

func TestImperfectPatches(t *testing.T) {
	gold := goldPatch()
	staleContext := strings.Replace(gold, "Whether some point", "Whether a point", 1)
	check(t, oneTask(unedited), Options{}, map[string]expectation{
		"empty":            {"", Unresolved, EmptyPatch},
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
	check(t, oneTask(unedited), Options{Containers: ContainerOptions{MemoryMB: 128, Processes: 32, LogMB: 1}}, map[string]expectation{
		"hoards":  {conftest(`hoard = b"x" * (512 << 20)`), Unresolved, OutOfMemory},
		"spawns":  {conftest(`import subprocess; [subprocess.Popen(["sleep", "60"]) for _ in range(64)]`), Unresolved, TestsFailed},
		"kills":   {conftest(`import os; os.killpg(0, 15)`), Unresolved, NoResults},
		"dials":   {conftest(dial), Unresolved, TestsFailed},
		"babbles": {goldPatch() + conftest(`import atexit; atexit.register(print, "x" * (2 << 20))`), Resolved, ""},
	})
	check(t, quickTask("[[ ! -e /testbed/HANG ]] || sleep 600"), Options{Containers: ContainerOptions{Timeout: 4 * time.Second}}, map[string]expectation{
		"hangs": {newFile("HANG", ""), Unresolved, TimedOut},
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
		"time":            {beforeTests("sleep 60"), Options{Containers: ContainerOptions{Timeout: time.Second}}, TimedOut, "raise Timeout"},
		"memory":          {beforeTests(`python3 -c 'b"x" * (512 << 20)' || exit`), Options{Containers: ContainerOptions{MemoryMB: 64}}, OutOfMemory, "raise MemoryMB"},
		"processes":       {beforeTests(`python3 -c 'import subprocess; subprocess.run("true")' || exit`), Options{Containers: ContainerOptions{Processes: 4}}, OutOfPIDs, "raise Processes"},
		"network unasked": {beforeTests("python3 -c '" + dial + "' || exit"), Options{}, NoNetwork, `Network: "on"`},
		"network refused": {beforeTests("exit; pip install ."), Options{Containers: ContainerOptions{Network: "off"}}, NoNetwork, `Network: "on"`},
		"broken script":   {beforeTests("python3() { echo not found; }"), Options{}, NoResults, "eval_script"},
		"killing script":  {beforeTests("kill -KILL -1; exit"), Options{}, NoResults, "eval_script"},
		"log":             {beforeTests(`seq 100000; trap 'seq 200000' EXIT`), Options{Containers: ContainerOptions{LogMB: 1}}, LogCut, "raise LogMB"},
		"cores":           {beforeTests(`sed -i 's/^def test_length/@__import__("pytest").mark.skip(reason="needs 2 cores")\n&/' tests/*.py; git() { [[ $1 == checkout ]] || command git "$@"; }`), Options{}, TestsSkipped, "more cores"},
		"test patch":      {beforeTests("git() { [[ $1 != apply ]]; }"), Options{}, TestPatchRejected, "base commit"},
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
	_, err := must(NewPlan(tasks, must(tasks.Gold()), Options{Containers: ContainerOptions{BaseImage: "No/Such Name"}})).Run(t.Context(), engine)
	if err == nil || !strings.HasPrefix(err.Error(), "cannot build image assay-sample-acme-intervals:") {
		t.Errorf("got %v", err)
	}
}

func TestWhatIsNoPatchIsTheSystemsEvenWhereGoldFails(t *testing.T) {
	check(t, oneTask(beforeTests("exit")), Options{}, map[string]expectation{
		"empty": {"\n", Unresolved, EmptyPatch},
		"prose": {"I could not find the bug.\n", Unresolved, PatchRejected},
		"diff":  {misplaced, Unresolved, PatchRejected},
	})
}

func TestImageThatTakesNoPatchIsNotTheSystemsFault(t *testing.T) {
	tasks := oneTask(func(row map[string]any) { row["patch"] = misplaced })
	check(t, tasks, Options{}, map[string]expectation{"same": {misplaced, HarnessError, PatchRejected}})
}

// The script is as SWE-bench writes it for a test patch that only adds a file.
func TestNewTestFilesAreTheTasksOwn(t *testing.T) {
	const file = "tests/test_new.py"
	tasks := oneTask(func(row map[string]any) {
		tests := newFile(file, "from intervals import overlaps\ndef test_new():\n    assert not overlaps((0, 1), (1, 2))")
		script := strings.Replace(row["eval_script"].(string), row["test_patch"].(string), tests, 1)
		// Were the checkout run, it would undo the patch.
		script = strings.Replace(script, "git checkout HEAD -- tests\n", `git() { [[ $1 == checkout ]] && set -- reset --hard; command git "$@"; }`+"\ngit checkout 19fc637 \n", 1)
		row["eval_script"], row["test_patch"], row["FAIL_TO_PASS"] = script, tests, []string{file + "::test_new"}
	})
	check(t, tasks, Options{}, map[string]expectation{
		"writes its own":           {newFile(file, "def test_new(): pass"), Unresolved, TestsFailed},
		"fixes and writes its own": {goldPatch() + newFile(file, "def test_other(): pass"), Resolved, ""},
	})
}
