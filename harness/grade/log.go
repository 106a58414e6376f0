package grade

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/assay-kernel/assay/harness/testlog"
)

// The markers that a task's script leaves in its log.
const (
	StartMarker       = ">>>>> Start Test Output"
	EndMarker         = ">>>>> End Test Output"
	ExitCodeMarker    = ">>>>> Test Exit Code:"
	ResetFailedMarker = ">>>>> Reset Failed"
	ApplyFailedMarker = ">>>>> Patch Apply Failed"
)

var (
	failureMarkers = []string{ApplyFailedMarker, ResetFailedMarker, ">>>>> Tests Errored", ">>>>> Tests Timed Out"}
	exitCode       = regexp.MustCompile(ExitCodeMarker + `\s*(-?\d+)`)
)

// Log grades the whole output of a task's script.
func (r Rubric) Log(log []byte, parse testlog.Parser) Verdict {
	for _, marker := range failureMarkers {
		if bytes.Contains(log, []byte(marker)) {
			return r.Reject(fmt.Sprintf("the log says %q", marker))
		}
	}
	_, tests, started := bytes.Cut(log, []byte(StartMarker))
	if !started {
		return r.Reject("the script did not reach the tests")
	}
	if !bytes.Contains(log, []byte(EndMarker)) {
		return r.Reject("the tests did not finish")
	}
	tests, _, _ = bytes.Cut(tests, []byte(StartMarker))
	tests, _, _ = bytes.Cut(tests, []byte(EndMarker))
	statuses := parse(tests)
	if len(statuses) == 0 {
		statuses = parse(log)
	}
	if len(statuses) == 0 {
		return r.Reject("the log holds no test results")
	}
	// A patch can print PASSED lines of its own.
	code := exitCode.FindSubmatch(log)
	if code != nil && string(code[1]) != "0" && !slices.ContainsFunc(slices.Collect(maps.Values(statuses)), testlog.Status.Fails) {
		return r.Reject(fmt.Sprintf("the tests exited with code %s, yet the log shows no failure", code[1]))
	}
	return r.Statuses(statuses)
}
