package card

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/assay-kernel/assay/stdlib/effects"
	"github.com/assay-kernel/assay/stdlib/internal/need"
	"github.com/assay-kernel/assay/stdlib/internal/show"
	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/words"
)

// The sections about what lies around a score: how the system was set up, and
// what others make of its work.

var setup = topic{
	Section{
		ID: "setup", Title: "Set-up", Question: "How much is agent and effort rather than model, at what cost?",
		Rule: "Warn if agent or effort matter, at 5% after correction, or vary but never alone. " +
			"Fail if one that matters moves scores more than the model does, with intervals that do not overlap.",
		Advice: "Name the agent and the effort level with every score, and compare models only under one set-up.",
	},
	assessSetup,
}

func assessSetup(_ context.Context, e *evidence, s *Section) error {
	result, err := effects.Separate(e.m)
	if err != nil {
		return err
	}
	if result.Agent.Levels > 1 || result.Effort.Levels > 1 {
		s.Reports = append(s.Reports, result.Report())
	}
	if frontier, err := result.Frontier(); err == nil {
		s.Reports = append(s.Reports, frontier.Report())
	}
	if result.Agent.Levels < 2 && result.Effort.Levels < 2 {
		return errors.New("it takes the same models run under several agents or effort levels, named in the columns system.model, system.agent and system.effort")
	}
	if _, err := need.Metadata(e.m.SystemTable(), "model", "which model each runs"); err != nil {
		return err
	}

	var faults []string
	outweighs := false
	for _, f := range []effects.Factor{result.Agent, result.Effort} {
		switch {
		case f.Matters:
			faults = append(faults, fmt.Sprintf("the %s alone typically moves a score by %s", f.Name, table.Spread.Format(f.Gap.Estimate)))
			outweighs = outweighs || f.Gap.Low > result.Model.Gap.High
		case f.Confounded():
			faults = append(faults, fmt.Sprintf("the %s never changes alone", f.Name))
		}
	}
	s.Status, s.Verdict = grade(len(faults) > 0, outweighs), result.Summary()
	if len(faults) == 0 {
		s.Verdict += " No one change of agent or effort is shown to matter."
		return nil
	}
	s.Cannot = append(s.Cannot, "Score a model apart from its set-up: "+words.List(faults, 2)+".")
	return nil
}

const (
	wideMergeGap         = 0.2
	agrees, hardlyAgrees = 0.8, 0.5
)

var agreementTopic = topic{
	Section{
		ID: "agreement", Title: "Agreement", Question: "Do maintainers, judges and other benchmarks agree?",
		Rule: fmt.Sprintf("Warn if the automatic score is shown to lie above the maintainers' (scaled by the human baseline, if there is one), or agreement is under %g or unknown. "+
			"Fail if that gap is also %g points or more, or agreement is under %g.", agrees, 100*wideMergeGap, hardlyAgrees),
		Advice: "Read a score as the share of items that pass this benchmark's checks, and check the choice on your own work.",
	},
	assessAgreement,
}

func assessAgreement(_ context.Context, e *evidence, s *Section) error {
	var verdicts []string
	warn, fail := false, false
	if source := e.options.MergeGap; source != nil {
		merge := source.Raw()
		s.Reports = append(s.Reports, merge.Report())
		gap := merge.Fairest()
		warn, fail = !(gap.Low <= 0), gap.Low > 0 && gap.Estimate >= wideMergeGap
		verdicts = append(verdicts, "The automatic score minus the maintainers' is "+show.Range(gap, table.Points)+".")
		if gap.Low > 0 {
			s.Cannot = append(s.Cannot, "Equate passing with merging: maintainers would reject "+show.Range(merge.Rejected, table.Percent)+" of the patches that pass.")
		}
	}
	if other := e.options.Agreement; other != nil {
		s.Reports = append(s.Reports, other.Report())
		strength := other.Strength()
		low := !(strength.Estimate >= agrees)
		warn, fail = warn || low, fail || strength.Estimate < hardlyAgrees
		verdicts = append(verdicts, "Agreement is "+show.Range(strength, table.Decimal)+", where 1 is perfect.")
		if low {
			s.Cannot = append(s.Cannot, fmt.Sprintf("Claim a second opinion's support: agreement is %s, where %g is wanted.", show.Range(strength, table.Decimal), agrees))
		}
	}
	if len(verdicts) == 0 {
		return errors.New("it takes maintainers' reviews, as the card's option MergeGap, or a second benchmark, raters or a judge, as its option Agreement")
	}
	s.Status, s.Verdict = grade(warn, fail), strings.Join(verdicts, " ")
	return nil
}
