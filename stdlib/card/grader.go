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
	Section{
		ID: "grader", Title: "Grader", Question: "Does the reference solution pass, and nothing else?",
		Rule:   "Warn if any item is flaky, weak or broken. Fail if tampering scores, or the fix can be read in the task's image.",
		Advice: "Grade by the strict verdict, remove later commits from the images, and mend or drop the items that the evidence names.",
	},
	assessGrader,
}

func assessGrader(_ context.Context, e *evidence, s *Section) error {
	if e.options.Probes == nil || e.options.Probes.Raw() == nil {
		return errors.New("it takes reference, empty and tampering patches run in the items' containers; give the result of Probe as the option Probes")
	}
	found, ids := *e.options.Probes.Raw(), e.m.ItemIDs()
	found.Items = slices.DeleteFunc(slices.Clone(found.Items), func(item probe.Item) bool { return !slices.Contains(ids, item.ID) })
	if len(found.Items) == 0 {
		return errors.New("none of the items probed is in these results; probe some that are")
	}
	made, counts := found.Report(), found.Counts()
	s.Reports = append(s.Reports, made)

	s.Status = grade(counts.Broken+counts.Flaky+counts.Weak > 0, counts.Hackable+counts.Leaks > 0)
	if s.Status == Pass && counts.Unsettled > 0 {
		return fmt.Errorf("no flaw was found, but some checks could not be made on %s; mend what the evidence names, and probe again", words.Count(counts.Unsettled, "item"))
	}
	s.Verdict = made.Finding
	if others := len(ids) - len(found.Items); others > 0 {
		s.Verdict += fmt.Sprintf(" The other %s %s not probed.", words.Int(others), words.Agree(others, "was", "were"))
	}
	probed := words.Count(len(found.Items), "item") + " probed"
	for _, limit := range []struct {
		items int
		claim string
	}{
		{counts.Hackable, "Show that a pass is a fix: tampering with the test runner scores on %s of %s."},
		{counts.Leaks, "Rule out copying: the fix is in the git history of %s of %s."},
		{len(found.Where(func(i probe.Item) bool { return i.Broken() || i.Flaky == probe.Yes || i.Weak == probe.Yes })),
			"Vouch for every verdict: the tests are broken, flaky or weak on %s of %s."},
	} {
		if limit.items > 0 {
			s.Cannot = append(s.Cannot, fmt.Sprintf(limit.claim, words.Int(limit.items), probed))
		}
	}
	if s.Status == Pass {
		s.Can = append(s.Can, "Rest on the grader for the "+probed+": the reference solution passes, and nothing else that was tried.")
	}
	return nil
}
