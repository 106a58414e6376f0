package mine

import (
	"fmt"
	"strings"
	"testing"

	"github.com/assay-kernel/assay/harness/testlog"
)

// runsOf reads "a:FF:PP" as a test that fails twice before the fix and passes twice after.
func runsOf(tests string) (sides [2][]run) {
	statuses := map[rune]testlog.Status{'P': testlog.Passed, 'F': testlog.Failed, 'S': testlog.Skipped, 'X': testlog.XFailed}
	for side := range sides {
		sides[side] = []run{{statuses: testlog.Statuses{}}, {statuses: testlog.Statuses{}}}
		for test := range strings.FieldsSeq(tests) {
			parts := strings.Split(test, ":")
			for i, letter := range parts[1+side] {
				if status, reported := statuses[letter]; reported {
					sides[side][i].statuses[parts[0]] = status
				}
			}
		}
	}
	return sides
}

func TestWeigh(t *testing.T) {
	for tests, want := range map[string]string{
		"a:FF:PP b:PP:PP c:--:PP d:SS:PP": "[a c d] [b] [] []",
		"a:FF:PP b:XX:PP c:FF:XX d:PP:SS": "[a] [b] [] []",
		"a:FF:PP b:PF:FP c:PP:FF d:PP:P-": "[a] [] [b d] [c]",
		"a:FF:PP b:PP:PF c:FF:PF":         "flaky: c passed in 0 of 2 runs before the fix, and in 1 with it",
		"a:FF:PP b:--:P- c:--:-P":         "[a] [] [b c] []",
		"a:FP:PP b:PP:PP":                 "flaky: a passed in 1 of 2 runs before the fix, and in 2 with it",
		"a:PP:PP b:SS:SS":                 "already passes: no test fails before the fix; 1 passed",
		"a:FF:FF b:PP:PP":                 "fails with the fix: no test goes from failing to passing; failing with the fix: a",
		"a:FF:SS":                         "no test to run: its tests are all skipped or expected to fail",
	} {
		sides := runsOf(tests)
		e, err := weigh(sides[0], sides[1])
		got := fmt.Sprint(e.failToPass, e.passToPass, e.flaky, e.failing)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", tests, got, want)
		}
	}
}

// The lines are as Go 1.26 and Python 3.11 print them.
func TestMissingNames(t *testing.T) {
	const log = `./a_test.go:5:9: undefined: Parse
./a_test.go:6:9: undefined: store.Open
./a_test.go:7:4: s.Close undefined (type *Store has no field or method Close)
./a_test.go:8:8: unknown field Limit in struct literal of type Options
    a_test.go:9: undefined: behaviour
E   ImportError: cannot import name 'total' from 'ledger' (/testbed/ledger.py)
E   ModuleNotFoundError: No module named 'ledger.tax'
E   AttributeError: module 'ledger' has no attribute 'round_up'
E   TypeError: total() got an unexpected keyword argument 'exact'
E   AttributeError: 'NoneType' object has no attribute 'strip'
`
	if got, want := fmt.Sprint(missingNames([]byte(log))), "[Close Limit Parse exact ledger.tax round_up store.Open total]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFirstTasksPassesOverCopies(t *testing.T) {
	kept := func(subject, fix string) Commit {
		return Commit{ID: strings.Repeat(subject, 40), Subject: subject, Fate: Kept, mined: &mined{fingerprint: fix}}
	}
	commits := []Commit{kept("a", "one"), kept("b", "one"), {Subject: "c", Fate: Flaky}, kept("d", "two"), kept("e", "three")}
	checkFates(t, firstTasks(commits, 2), "a: kept", "b: duplicate: the same fix as aaaaaaaaaaaa", "c: flaky", "d: kept")
}
