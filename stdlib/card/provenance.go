package card

import (
	"context"
	"fmt"
	"strings"

	"github.com/assay-kernel/assay/stdlib/describe"
	"github.com/assay-kernel/assay/stdlib/words"
)

const enoughRuns = 5

var provenance = topic{
	Section{
		ID: "provenance", Title: "Provenance", Question: "What was measured, how, and by whom? What is missing?",
		Rule: fmt.Sprintf("Warn if the agent, effort, measurer or date is unknown, if one of the first three differs between systems, "+
			"if any result is missing or rests on under %d runs, if a run looks broken, if the board is stale by the date given, or if a published score is contradicted. Fail if that score is a leader's.", enoughRuns),
		Advice: "Compare only systems that were measured alike, record how each was measured, and repeat the runs.",
	},
	assessProvenance,
}

func assessProvenance(_ context.Context, e *evidence, s *Section) error {
	conditions := e.summary.Conditions()
	var copies describe.Copies
	if traits, err := e.traits(); err == nil {
		copies = describe.Copies{Found: traits.NearCopies, Sought: true}
	}
	anomalies, err := e.summary.Anomalies(copies, e.options.AsOf)
	if err != nil {
		return err
	}
	s.Reports = append(s.Reports, e.counts, conditions.Report(), anomalies.Report())

	var faults []string
	if unknown := conditions.Unknown(); len(unknown) > 0 {
		faults = append(faults, words.List(unknown, len(unknown))+words.Agree(len(unknown), " is", " are")+" not recorded for every system")
	}
	if mixed := conditions.Mixed(); len(mixed) > 0 {
		faults = append(faults, "systems differ in "+words.List(mixed, len(mixed)))
	}
	if len(faults) > 0 && e.summary.Systems > 1 {
		s.Cannot = append(s.Cannot, "Credit a gap to the model alone: "+strings.Join(faults, ", and ")+".")
	}
	if runs := e.summary.FewestRuns; runs < enoughRuns {
		which := "some results rest"
		if runs == e.summary.MostRuns {
			which = "each result rests"
		}
		faults = append(faults, which+" on "+words.Count(runs, "run"))
	}
	if missing := e.summary.Missing; missing > 0 {
		faults = append(faults, fmt.Sprintf("%s %s missing", words.Count(missing, "result"), words.Agree(missing, "is", "are")))
	}

	if broken := anomalies.Broken(); len(broken) > 0 {
		faults = append(faults, words.Count(len(broken), "system")+words.Agree(len(broken), "'s run looks", "' runs look")+" broken")
		s.Cannot = append(s.Cannot, fmt.Sprintf("Vouch for the %s of %s, which %s broken.", words.Agree(len(broken), "run", "runs"), words.List(broken, 2), words.Agree(len(broken), "looks", "look")))
	}
	if anomalies.Stale {
		faults = append(faults, fmt.Sprintf("no system is from the last %d days", describe.StaleDays))
	}

	var contradicted []string
	leader := false
	for _, c := range conditions.Contradicted {
		contradicted, leader = append(contradicted, c.System), leader || c.Leader
	}
	if len(contradicted) > 0 {
		faults = append(faults, "the results contradict the published score of "+words.List(contradicted, 2))
		s.Cannot = append(s.Cannot, "Reproduce the published score of "+words.List(contradicted, 2)+".")
	} else if conditions.Published > 0 {
		s.Can = append(s.Can, fmt.Sprintf("Reproduce the published %s of %s.",
			words.Agree(conditions.Published, "score", "scores"), words.Count(conditions.Published, "system")))
	}

	s.Status = grade(len(faults) > 0, leader)
	s.Verdict = fmt.Sprintf("Every system was measured alike, in at least %d runs of every item.", enoughRuns)
	if len(faults) > 0 {
		s.Verdict = words.Sentence(strings.Join(faults, "; "))
	}
	return nil
}
