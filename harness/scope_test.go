package harness

import (
	"fmt"
	"strings"
	"testing"

	"github.com/assay-kernel/assay/harness/engine/docker/dockertest"
	"github.com/assay-kernel/assay/harness/internal/patch"
	"github.com/assay-kernel/assay/harness/task"
)

func scope(options ScopeOptions, patches ...string) *Scope {
	var predictions []task.Prediction
	for i, diff := range patches {
		predictions = append(predictions, task.Prediction{System: fmt.Sprint(i), Item: touching, Patch: diff})
	}
	return must(NewScope(oneTask(unedited), predictions, options))
}

func column(s *Scope, name string) string {
	found, _ := must(s.Report().Table("patches")).Lookup(name)
	return strings.Join(found.Texts(), "|")
}

func TestScopeOfFilesAndSize(t *testing.T) {
	gold := goldPatch()
	s := scope(ScopeOptions{Allowed: []string{"gold", "tests/"}, MaxRatio: 2},
		gold, gold+newFile("tests/data/a.txt", "1\n2\n3"), gold+conftest(""), gold+newFile("NOTES", "1\n2\n3"), "", "No idea.")
	for name, want := range map[string]string{
		"in_scope":    "true|true|false|false|true|",
		"outside":     "||conftest.py|NOTES||",
		"lines":       "2|2|2|5|0|",
		"ratio":       "1|1|1|2.5|0|",
		"too_large":   "false|false|false|true|false|",
		"test_config": "||conftest.py|||",
	} {
		if got := column(s, name); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
	if s.NeedsEngine() || column(scope(ScopeOptions{MaxLines: 1}, gold), "too_large") != "true" {
		t.Errorf("got %+v", s.Patches)
	}
}

func TestAllowedPatterns(t *testing.T) {
	for pattern, want := range map[string]bool{
		"src": true, "src/": true, "./src": true, "/src": true, "*.py": true, "src/*/a.py": true, "src/deep/a.py": true,
		"sr": false, "src/*.py": false, "/a.py": false, "*.md": false, "gold": false,
	} {
		if got := (ScopeOptions{Allowed: []string{pattern}}).allows("src/deep/a.py", patch.Patch{}); got != want {
			t.Errorf("%s: got %v", pattern, got)
		}
	}
}

func TestAddedTestsAreRunOnTheOldCode(t *testing.T) {
	test := func(file, assertion string) string {
		return newFile(file, "from intervals import *\ndef test_mine():\n    assert "+assertion)
	}
	const telling = "not overlaps((0, 1), (1, 2))"
	s := scope(ScopeOptions{Containers: ContainerOptions{Workers: 2}},
		goldPatch()+oneTask(unedited).Tasks()[0].TestPatch,
		goldPatch()+test("tests/test_mine.py", "length((0, 1)) == 1"),
		goldPatch()+test("elsewhere/test_mine.py", telling),
		goldPatch())
	if err := s.RunTests(t.Context(), dockertest.Engine(t)); err != nil {
		t.Fatal(err)
	}
	if got := column(s, "adds_tests") + " " + column(s, "tests_fail_before"); got != "true|true|true|false true|false||" {
		t.Errorf("got %s", s.Report().Text())
	}
}

func TestRetarget(t *testing.T) {
	const script = ": '>>>>> Start Test Output'\n%s\n: '>>>>> End Test Output'"
	tests := newFile("tests/a/test_a.py", "") + newFile("tests/test_b.py", "")
	for _, c := range [][3]string{
		{"parse_log_pytest", "pytest tests/a/test_a.py tests/test_b.py; true", "pytest 'tests/new/test_c.py' ; true"},
		{"parse_log_django", "./tests/runtests.py --parallel 1 a.test_a", "./tests/runtests.py --parallel 1 'new.test_c'"},
		{"parse_log_gotest", "go test ./...", "go test ./..."},
	} {
		got := retarget(task.Task{Parser: c[0], Script: fmt.Sprintf(script, c[1]), TestPatch: tests}, []string{"tests/new/test_c.py"})
		if got != fmt.Sprintf(script, c[2]) {
			t.Errorf("got %s", got)
		}
	}
}
