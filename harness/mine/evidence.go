package mine

import (
	"bytes"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-kernel/assay/harness"
	"github.com/assay-kernel/assay/harness/grade"
	"github.com/assay-kernel/assay/harness/task"
	"github.com/assay-kernel/assay/harness/testlog"
	"github.com/assay-kernel/assay/stdlib/words"
)

// evidence is what the runs of a commit's tests showed.
type evidence struct {
	failToPass, passToPass []string
	// flaky tests, and those failing with the fix, are in neither list.
	flaky, failing []string
	// usesNewNames is set if the tests do not build or load before the fix, or
	// ask for names that it brings. newNames are those that the log shows.
	usesNewNames bool
	newNames     []string
}

// run is one run of the tests.
type run struct {
	output   []byte
	statuses testlog.Statuses
	// invalid says why the grader would reject the log, whatever the lists of tests.
	invalid string
}

// runTests runs a task's tests with and without its gold patch. It goes on where
// the first runs would drop the commit, since a flaky test may be the reason.
func runTests(t task.Task, testID *regexp.Regexp, times int, try harness.Try) (evidence, error) {
	parseAll, err := testlog.Lookup(t.Parser)
	if err != nil {
		return evidence{}, err
	}
	parse := func(log []byte) testlog.Statuses {
		statuses := parseAll(log)
		maps.DeleteFunc(statuses, func(id string, _ testlog.Status) bool { return testID != nil && !testID.MatchString(id) })
		return statuses
	}
	// A probe must not be given, from the cache, the very runs that chose the task.
	t.Script += "# Run while mining.\n"
	var before, after []run
	for n := 1; n <= times; n++ {
		fixed, err := readRun(try(t, t.Gold, n), parse, "with the fix")
		if err != nil {
			return evidence{}, err
		}
		if n == 1 && len(fixed.statuses) == 0 {
			return evidence{}, drop(FailsAfter, "no test gave a result: %s", complaint(fixed.output))
		}
		unfixed, err := readRun(try(t, "", n), parse, "before the fix")
		if err != nil {
			return evidence{}, err
		}
		before, after = append(before, unfixed), append(after, fixed)
	}
	return weigh(before, after)
}

var logCut = regexp.MustCompile(`\n\[\d+ bytes cut\]\n`)

func readRun(a harness.Attempt, parse testlog.Parser, when string) (run, error) {
	log, err := a.Log()
	switch {
	case a.Outcome == harness.HarnessError:
		return run{}, errors.New(a.Detail)
	case err != nil:
		return run{}, err
	case a.Cause == harness.TimedOut:
		return run{}, drop(OverLimit, "%s, %s; raise Timeout", when, a.Detail)
	case a.Cause == harness.OutOfMemory:
		return run{}, drop(OverLimit, "%s, %s; raise MemoryMB", when, a.Detail)
	case logCut.Match(log):
		return run{}, drop(OverLimit, "%s, the log was too long; raise LogMB", when)
	case a.Cause == harness.PatchRejected || a.Cause == harness.TestPatchRejected:
		return run{}, drop(Unsupported, "%s, the %s; see %s", when, a.Cause, a.LogFile)
	}
	_, output, _ := bytes.Cut(log, []byte(grade.StartMarker))
	output, _, _ = bytes.Cut(output, []byte(grade.EndMarker))
	return run{output: output, statuses: parse(output), invalid: a.Verdict.Invalid}, nil
}

// weigh sorts the tests by how often they passed on each side.
//
// A test that passes only sometimes is left out, as is one whose name changes from
// run to run. The commit is dropped as flaky if no other test decides it, or if
// the test is the fix's own: it never passes before, and sometimes fails after.
func weigh(before, after []run) (e evidence, err error) {
	seen := testlog.Statuses{}
	for _, r := range slices.Concat(before, after) {
		maps.Copy(seen, r.statuses)
	}
	var flakiness error
	n, ownIsFlaky := len(after), false
	for _, id := range slices.Sorted(maps.Keys(seen)) {
		early, late := count(before, id, testlog.Status.Passes), count(after, id, isPassed)
		failsAfter := count(after, id, testlog.Status.Fails) > 0
		switch {
		case late == n && early == 0:
			e.failToPass = append(e.failToPass, id)
		case late == n && early == n:
			e.passToPass = append(e.passToPass, id)
		case late > 0:
			own := early == 0 && failsAfter
			if flakiness == nil || (own && !ownIsFlaky) {
				flakiness = drop(Flaky, "%s passed in %d of %d runs before the fix, and in %d with it", id, early, n, late)
			}
			e.flaky, ownIsFlaky = append(e.flaky, id), ownIsFlaky || own
		case failsAfter:
			e.failing = append(e.failing, id)
		}
	}
	invalid := slices.IndexFunc(after, func(r run) bool { return r.invalid != "" })
	switch decided := len(e.failToPass) > 0; {
	case flakiness != nil && (ownIsFlaky || !decided):
		return e, flakiness
	case invalid >= 0:
		return e, drop(FailsAfter, "%s: %s", after[invalid].invalid, complaint(after[invalid].output))
	case !decided && len(e.failing) > 0:
		return e, drop(FailsAfter, "no test goes from failing to passing; failing with the fix: %s", words.List(e.failing, 1))
	case !decided && len(e.passToPass) == 0:
		return e, drop(NoRunner, "its tests are all skipped or expected to fail")
	case !decided:
		return e, drop(PassesBefore, "no test fails before the fix; %s passed", words.Int(len(e.passToPass)))
	}
	e.newNames = without(missingNames(before[0].output), missingNames(after[0].output))
	e.usesNewNames = len(e.newNames) > 0 || (notBuilt.Match(before[0].output) && !notBuilt.Match(after[0].output))
	return e, nil
}

func isPassed(s testlog.Status) bool { return s == testlog.Passed }

func count(runs []run, id string, is func(testlog.Status) bool) (n int) {
	for _, r := range runs {
		if is(r.statuses[id]) {
			n++
		}
	}
	return n
}

// What Go's compiler and Python say of code that asks for what is not there.
var (
	notBuilt    = regexp.MustCompile(`(?m)^FAIL\s.*\[(build|setup) failed\]|^_+ ERROR collecting |^ImportError while loading conftest`)
	missingName = regexp.MustCompile(`(?m)(?:^\S+\.go:\d+:\d+: (?:undefined:|unknown field|.* has no field or method) |` +
		`^E +(?:Import|ModuleNotFound|Attribute|Type)Error: (?:cannot import name|No module named|(?:module|type object) '[\w.]+' has no attribute|.* unexpected keyword argument) ')([\pL\pN_.]+)`)
	trouble = regexp.MustCompile(`(?m)^(E {3}|\S+\.go:\d+:\d+: |go: [^d]|panic: |\w*Error: |ERROR: |.*: command not found).*`)
)

func missingNames(output []byte) (names []string) {
	for _, match := range missingName.FindAllSubmatch(output, -1) {
		names = append(names, string(match[1]))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func without(all, some []string) []string {
	return slices.DeleteFunc(all, func(text string) bool { return slices.Contains(some, text) })
}

// complaint picks the line of a runner's output that is likeliest to say what went wrong.
func complaint(output []byte) string {
	line := string(trouble.Find(output))
	if line == "" {
		line = "it printed nothing"
		// The first line is the rest of the marker's, and the shell's trace starts with a plus.
		for _, printed := range strings.Split(string(output), "\n")[1:] {
			if strings.TrimSpace(printed) != "" && !strings.HasPrefix(printed, "+") {
				line = printed
			}
		}
	}
	return words.Shorten(words.OneLine(strings.ToValidUTF8(strings.TrimSpace(line), "?")), 200)
}
