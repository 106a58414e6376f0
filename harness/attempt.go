package harness

import (
	"fmt"
	"regexp"

	"github.com/assay-kernel/assay/harness/engine"
	"github.com/assay-kernel/assay/harness/grade"
	"github.com/assay-kernel/assay/harness/task"
	"github.com/assay-kernel/assay/harness/testlog"
)

// Outcome is what an attempt counts as.
type Outcome string

// A harness error says nothing of the patch, and enters no score.
const (
	Resolved     Outcome = "resolved"
	Unresolved   Outcome = "unresolved"
	HarnessError Outcome = "harness error"
)

// Cause is why an attempt was not resolved.
type Cause string

// The causes. LogCut and EngineFailed are always harness errors; EmptyPatch and
// TestsFailed never are. The others can be either.
const (
	EmptyPatch    Cause = "empty patch"
	TestsFailed   Cause = "tests failed"
	PatchRejected Cause = "patch does not apply"
	NoResults     Cause = "no test results"
	TimedOut      Cause = "timed out"
	OutOfMemory   Cause = "out of memory"
	OutOfPIDs     Cause = "out of processes"
	NoNetwork     Cause = "no network"
	LogCut        Cause = "log too long"
	EngineFailed  Cause = "engine failed"
)

// Attempt is one system's patch for one item, graded.
type Attempt struct {
	System, Item string
	Outcome      Outcome
	Cause        Cause
	// Detail says more of the cause and, for a harness error, the remedy.
	Detail  string
	Verdict grade.Verdict
	// Image identifies the image that ran, and Log is all that it printed.
	Image string
	Log   []byte
}

var (
	networkTrouble = regexp.MustCompile(`Temporary failure in name resolution|Name or service not known|[Nn]etwork is unreachable|No route to host|Could not resolve host|Temporary failure resolving|Failed to establish a new connection|socket\.gaierror`)
	forkTrouble    = regexp.MustCompile(`Resource temporarily unavailable|can't start new thread|Cannot fork`)
)

// notRun is an attempt that no container gave a result for.
func notRun(t task.Task, p task.Prediction, outcome Outcome, cause Cause, detail string) Attempt {
	return Attempt{
		System: p.System, Item: p.Item,
		Outcome: outcome, Cause: cause, Detail: detail,
		Verdict: t.Rubric.Reject(string(cause)),
	}
}

// judge grades a finished job. An Unresolved attempt may yet turn out to be a
// harness error.
func judge(t task.Task, parse testlog.Parser, job engine.Job, result engine.Result) Attempt {
	a := Attempt{Outcome: Unresolved, Verdict: t.Rubric.Log(result.Log, parse), Image: job.Image, Log: result.Log}
	verdict := a.Verdict
	// The results that seem to be missing may be in the part that was cut.
	hingesOnCut := result.LogCut && verdict.Missing > 0 && verdict.Failures() <= verdict.Missing
	switch {
	case result.TimedOut:
		a.Cause, a.Detail = TimedOut, fmt.Sprintf("stopped after %v", job.Limits.Time)
		a.Verdict = t.Rubric.Reject(string(TimedOut))
	case verdict.Resolved() && !hingesOnCut:
		a.Outcome = Resolved
	case result.OutOfMemory:
		a.Cause, a.Detail = OutOfMemory, fmt.Sprintf("a process was killed at %d MiB", job.Limits.MemoryBytes>>20)
	case result.ExitCode == exitPatchRejected:
		a.Cause = PatchRejected
	case result.ExitCode == exitNoTestbed:
		a.Outcome, a.Cause = HarnessError, EngineFailed
		a.Detail = fmt.Sprintf("image %s has no /testbed; put the repository there", t.Image)
	case result.ExitCode != 0:
		a.Outcome, a.Cause = HarnessError, EngineFailed
		a.Detail = fmt.Sprintf("the container ended with code %d; check that nothing killed it and that its image suits this machine", result.ExitCode)
	case hingesOnCut:
		a.Outcome, a.Cause, a.Detail = HarnessError, LogCut, "results may be in the part that was cut; raise LogMB"
	default:
		a.Cause, a.Detail = explainFailure(t, job, verdict, result.Log)
	}
	return a
}

// explainFailure names the cause when the script ran to its end. It looks for
// signs that the tests lacked something.
func explainFailure(t task.Task, job engine.Job, verdict grade.Verdict, log []byte) (Cause, string) {
	failures := fmt.Sprintf("%d of %d tests did not pass", verdict.Failures(), verdict.Total())
	switch {
	case (t.Network && !job.Network) || networkTrouble.Match(log):
		return NoNetwork, failures
	case forkTrouble.Match(log):
		return OutOfPIDs, failures
	case verdict.Invalid != "":
		return NoResults, verdict.Invalid
	case verdict.Missing == verdict.Total():
		return NoResults, "none of the task's tests ran"
	}
	return TestsFailed, failures
}
