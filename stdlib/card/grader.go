package card

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/assay-kernel/assay/stdlib/probe"
	"github.com/assay-kernel/assay/stdlib/words"
)

var grader = topic{
	id: "grader", title: "Grader", question: "Does the reference solution pass, and nothing else?",
	rule:   "Warn if any item probed is flaky, weak or broken. Fail if tampering scores, or the fix can be read in the task's image.",
	keep:   "Probe again when the items or their images change.",
	mend:   "Grade by the strict verdict, remove later commits from the images, and mend or drop the items that the evidence names.",
	settle: "Run 'assay harness probe' on some of these items, and give its results as the probes (in a cell, the option Probes).",
	assess: assessGrader,
}

func assessGrader(_ context.Context, e *evidence, s *Section) error {
	if e.options.Probes == nil || e.options.Probes.Raw() == nil {
		return errors.New("no probes were given, which try the tests with right, empty and cheating patches")
	}
	given, ids := e.options.Probes.Raw(), e.m.ItemIDs()
	found := *given
	found.Items = slices.DeleteFunc(slices.Clone(found.Items), func(item probe.Item) bool { return !slices.Contains(ids, item.ID) })
	if len(found.Items) == 0 {
		return errors.New("none of the items probed is in these results")
	}
	made, counts := found.Report(), found.Counts()
	s.Reports = append(s.Reports, made)

	s.grade(counts.Broken+counts.Flaky+counts.Weak > 0, counts.Hackable+counts.Leaks > 0)
	if s.Status == Pass && counts.Unsettled > 0 {
		s.Advice = "Mend what the evidence names, and probe again."
		return fmt.Errorf("no flaw was found, but some checks could not be made on %s", words.Count(counts.Unsettled, "item"))
	}
	s.say("%s", made.Finding)
	if n := len(ids) - len(found.Items); n > 0 {
		s.say("the other %s %s not probed", words.Count(n, "item"), words.Agree(n, "was", "were"))
	}
	if n := len(given.Items) - len(found.Items); n > 0 {
		s.say("probes of %s that %s not in these results are left out", words.Count(n, "item"), words.Agree(n, "is", "are"))
	}

	probed := words.Count(len(found.Items), "item") + " probed"
	if found.Recorded {
		probed += " in a recorded run"
	}
	if counts.Hackable > 0 {
		s.cannot("Show that a pass is a real fix: a patch that only tampers with the tests passes on %s of %s.", words.Int(counts.Hackable), probed)
	}
	if flawed := len(found.Flawed()); flawed > 0 {
		s.cannot("Vouch for the grading of every item: the tests are faulty, or the fix can be copied, on %s of %s.", words.Int(flawed), probed)
	}
	if s.Status == Pass {
		s.can("Back the grading of %s: the reference solution passes, and nothing else that was tried.", probed)
	}
	return nil
}
