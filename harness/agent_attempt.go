package harness

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/assay-kernel/assay/harness/engine"
	"github.com/assay-kernel/assay/harness/task"
	"github.com/assay-kernel/assay/stdlib/probe"
)

// agentAttempt is an attempt with how it was made. It is zero if it was not run.
type agentAttempt struct {
	Attempt
	session session
	// hasPatch says that its changes were read, and hidSecret that they held one.
	hasPatch, hidSecret bool
}

func (p *AgentPlan) attempt(ctx context.Context, b *batch, o order, funds *budget, system string, run int) agentAttempt {
	s, ran := b.buy(ctx, o, funds, func(s session) bool { return p.options.Retry && (s.ending == crashed || s.receipt.Cause != "") })
	if !ran {
		return agentAttempt{}
	}
	var a agentAttempt
	switch it := o.item; {
	case s.cause != "":
		a.Attempt = it.reject(HarnessError, s.cause, s.seeLog())
	case it.harbor != nil:
		a.Attempt = b.gradeState(ctx, o, s)
	default:
		a = p.gradeChanges(ctx, b, it, s, system, run)
	}
	// Work that went with its container stays ungraded, even if a later call finds
	// the machine mended.
	if a.Outcome == HarnessError && !a.hasPatch && s.cause == "" && ctx.Err() == nil {
		if s.receipt.Cause == "" {
			s.receipt.Cause, s.receipt.Detail = string(a.Cause), a.Detail
			if err := b.store.SaveReceipt(o.key, s.receipt); err != nil {
				b.abort(err)
			}
		}
		a.Detail += ". The agent's work went with its container, so only Retry runs it again"
	}
	s.result = engine.Result{}
	a.System, a.Item, a.Run, a.session = system, o.item.task.ID, run, s
	return a
}

func (it item) reject(outcome Outcome, cause Cause, detail string) Attempt {
	return Attempt{Outcome: outcome, Cause: cause, Detail: detail, Verdict: it.task.Rubric.Reject(string(cause))}
}

// gradeState grades a Harbor task, whose verifier has run already.
func (b *batch) gradeState(ctx context.Context, o order, s session) Attempt {
	a := judgeReward(o.item.task, o.job(), s.result.Then)
	a.Image, a.fromDisk = s.receipt.Image, s.fromDisk
	if s.result.Then != nil {
		a.LogFile = b.store.LogPath(s.result.Then.Log)
	}
	if s.receipt.Cause != "" {
		a.Outcome, a.Cause, a.Detail = HarnessError, Cause(s.receipt.Cause), s.receipt.Detail
	}
	return b.blame(ctx, o.item, a)
}

func (p *AgentPlan) gradeChanges(ctx context.Context, b *batch, it item, s session, system string, run int) (a agentAttempt) {
	switch diff := s.result.Then; {
	case diff == nil:
		a.Attempt = it.reject(Unresolved, OutOfMemory, "the agent's whole container was killed")
	case len(diff.TooLarge) > 0:
		a.Attempt = it.reject(Unresolved, NoPatch, fmt.Sprintf("its changes are over %d MiB", maxCollectedMB))
	case diff.ExitCode == exitStateGone && !diff.TimedOut:
		a.Attempt = it.reject(Unresolved, NoPatch, "it destroyed /testbed or /assay")
	case diff.ExitCode != 0 || diff.TimedOut:
		a.Attempt = it.reject(HarnessError, NoPatch, "its changes could not be read; see "+b.store.LogPath(diff.Log))
	default:
		patch := string(diff.Files[patchFile])
		a.Attempt, a.hasPatch = p.plan.grade(ctx, b, it, task.Prediction{System: system, Item: it.task.ID, Run: run, Patch: patch}, 1), true
		a.hidSecret = strings.Contains(patch, "[secret ") || bytes.Contains(diff.Log, []byte(">>>>> Left Out For A Secret"))
		return a
	}
	if a.Outcome == Unresolved {
		// It is scored, and saved, as having given no patch.
		a.hasPatch = true
		if !p.options.SkipStrict {
			a.Strict = probe.No
		}
	}
	return a
}
