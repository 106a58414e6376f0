package harness

// remedies lists the causes that may lie with the machine or the task rather
// than the patch, each with what to do if so.
var remedies = map[Cause]string{
	PatchRejected: "check that the image holds the task's base commit",
	NoResults:     "read the log, and check the task's image, eval_script and log_parser",
	TimedOut:      "raise Timeout",
	OutOfMemory:   "raise MemoryMB",
	OutOfPIDs:     "raise Processes",
	NoNetwork:     `set Network: "on", and check that containers can reach the network`,
}

// inDoubt reports whether it takes the gold patch to say whose failure this is.
func (a Attempt) inDoubt() bool { return a.Outcome == Unresolved && remedies[a.Cause] != "" }

// settle decides a failure that is in doubt. It is the patch's only if gold is
// resolved under the same limits. For a task without a gold patch, gold is nil.
func (a Attempt) settle(gold *Attempt) Attempt {
	switch {
	case gold == nil && a.Cause == PatchRejected:
	case gold == nil:
		a.Outcome, a.Detail = HarnessError, "the task has no gold patch to tell whether the fault is the system's; "+remedies[a.Cause]
	case gold.Outcome == HarnessError:
		a.Outcome, a.Detail = HarnessError, "the gold patch could not be graded here: "+gold.Detail
	case gold.Outcome == Unresolved:
		a.Outcome, a.Detail = HarnessError, "the gold patch is not resolved here; "+remedies[a.Cause]
	case a.Cause == NoNetwork || a.Cause == OutOfPIDs:
		// These were only guesses from the log, and gold lacked nothing.
		a.Cause = TestsFailed
	}
	return a
}
