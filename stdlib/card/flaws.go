package card

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/assay-kernel/assay/stdlib/contamination"
	"github.com/assay-kernel/assay/stdlib/defects"
	"github.com/assay-kernel/assay/stdlib/internal/show"
	"github.com/assay-kernel/assay/stdlib/stats"
	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/words"
)

// The sections about what is wrong with the items: leaks and defects.

const surelyLeaked = 0.01

var contaminationTopic = topic{
	Section{
		ID: "contamination", Title: "Contamination", Question: "Do systems do better on what they could have seen?",
		Rule:   "Warn if a system does better on items from before its training cutoff, at 5% after correction. Fail at 1%.",
		Advice: "Score each flagged system only on items from after its cutoff.",
	},
	assessContamination,
}

func assessContamination(ctx context.Context, e *evidence, s *Section) error {
	result, err := contamination.Test(ctx, e.m, e.options.Contamination)
	if err != nil {
		return err
	}
	if result.Untestable != "" {
		return errors.New("it cannot be tested: " + result.Untestable)
	}
	s.Reports = append(s.Reports, result.Report())

	flagged, tested := result.Flagged(stats.Alpha), words.Count(len(result.Systems), "system")
	s.Status = grade(len(flagged) > 0, len(result.Flagged(surelyLeaked)) > 0)
	if len(flagged) == 0 {
		s.Verdict = fmt.Sprintf("Of the %s that could be tested, none is shown to do better on items it could have seen.", tested)
		return nil
	}
	s.Verdict = fmt.Sprintf("Of the %s that could be tested, %d %s better on exposed items than their difficulty explains.", tested, len(flagged), words.Agree(len(flagged), "does", "do"))
	s.Cannot = append(s.Cannot, fmt.Sprintf("Rule out a leak for %s.", words.List(flagged, 2)))
	return nil
}

var defectsTopic = topic{
	Section{
		ID: "defects", Title: "Defects", Question: "What share is broken, and does the ranking depend on it?",
		Rule:   "Warn if the interval for the broken share reaches 20%, or only a floor is known. Fail if the floor or lower bound is 20% or more.",
		Advice: "Mend or drop the broken items. If the share is still open, review a random sample of the size in the plan.",
	},
	assessDefects,
}

func assessDefects(ctx context.Context, e *evidence, s *Section) error {
	if e.options.Defects == nil || e.options.Defects.Raw().Reviewed == 0 {
		return errors.New("it takes an audit that labels some items sound or broken, as the card's option Defects")
	}
	audit := e.options.Defects.Raw()
	if audit.Items != e.m.NumItems() {
		return fmt.Errorf("the audit is of %s and these results are on %s; give an audit of the same set", words.Count(audit.Items, "item"), words.Int(e.m.NumItems()))
	}
	s.Reports = append(s.Reports, audit.Report())
	s.Status, s.Verdict = grade(audit.Verdict != defects.Under, audit.Verdict == defects.Over), s.Reports[0].Finding

	share := "at least " + table.Percent.Format(audit.Floor)
	if audit.Rate.Known() {
		share = show.Range(audit.Rate, table.Percent)
	} else if audit.Verdict == defects.Under {
		share = "at most " + table.Percent.Format(audit.Ceiling)
	}
	if claim := "Show that under 20% of the items are broken: " + share + " are."; s.Status == Pass {
		s.Can = append(s.Can, claim)
	} else {
		s.Cannot = append(s.Cannot, claim)
	}
	if len(audit.Flawed) == 0 || len(audit.Flawed) == audit.Items {
		return nil
	}
	without, err := defects.Without(ctx, e.m, audit.Flawed)
	if err != nil {
		return err
	}
	s.Reports = append(s.Reports, without.Report())
	if before, after := without.First(); !slices.ContainsFunc(after, func(name string) bool { return slices.Contains(before, name) }) {
		s.Verdict += " First place changes without the items found broken."
	}
	return nil
}
