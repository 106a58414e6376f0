package card

import (
	"context"
	"fmt"

	"github.com/assay-kernel/assay/stdlib/suspects"
	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/words"
)

// The sections that rest on the item response model.

const failingExcess = 0.2

var items = topic{
	Section{
		ID: "items", Title: "Items", Question: "Which items inform, and which behave wrongly?",
		Rule:   fmt.Sprintf("Warn if more items are flagged than chance would give, at 5%%. Fail if the excess is also %g%% of the items or more.", 100*failingExcess),
		Advice: "Read the flagged and the never-solved items, and run their reference solutions. A flag says where to look; it does not show that an item is broken.",
	},
	assessItems,
}

func assessItems(ctx context.Context, e *evidence, s *Section) error {
	fit, err := e.fit()
	if err != nil {
		return err
	}
	s.Reports = append(s.Reports, fit.Report())
	queue, err := suspects.Find(ctx, e.m, suspects.Options{Fit: fit, Seed: e.options.Seed})
	if err != nil {
		return err
	}
	s.Reports = append(s.Reports, queue.Report())

	s.Status = grade(queue.MoreThanChance, queue.MoreThanChance && queue.Excess >= failingExcess)
	flags := fmt.Sprintf("%s %s oddly, where chance would give about %.0f",
		words.Count(queue.Flagged, "item"), words.Agree(queue.Flagged, "behaves", "behave"), queue.ExpectedByChance)
	s.Verdict = fmt.Sprintf("%s (%s).", flags, table.PEquals(queue.PValue))
	if queue.MoreThanChance {
		s.Cannot = append(s.Cannot, "Vouch for every item: "+flags+".")
	}
	if never := len(queue.NeverSolved); never > 0 {
		s.Cannot = append(s.Cannot, fmt.Sprintf("Tell whether the %s that no system solves %s hard or broken.", words.Count(never, "item"), words.Agree(never, "is", "are")))
	}
	return nil
}

var dimensionality = topic{
	Section{
		ID: "dimensionality", Title: "Dimensionality", Question: "Is one number a fair summary?",
		Rule:   "Warn if the test finds more pattern than one trait leaves, at 5%. Fail if cross-validation counts more than one trait.",
		Advice: "Look at scores by kind of item as well as the total, since systems with one total can differ in what they are good at.",
	},
	assessDimensionality,
}

func assessDimensionality(_ context.Context, e *evidence, s *Section) error {
	result, err := e.traits()
	if err != nil {
		return err
	}
	s.Reports = append(s.Reports, result.Report())

	s.Status = grade(result.Rejected, result.Dimensions > 1)
	switch s.Status {
	case Fail:
		s.Verdict = fmt.Sprintf("The results depend on %d separate traits.", result.Dimensions)
		s.Cannot = append(s.Cannot, fmt.Sprintf("Sum up a system in one number: the results depend on %d separate traits.", result.Dimensions))
	case Warn:
		s.Verdict = fmt.Sprintf("One trait dominates, but it leaves more pattern than chance would (%s).", table.PEquals(result.PValue))
		s.Can = append(s.Can, "Sum up a system in one number, roughly: one trait dominates, though it is not the whole story.")
	default:
		s.Verdict = fmt.Sprintf("These data show no sign of a second trait (%s).", table.PEquals(result.PValue))
		s.Can = append(s.Can, "Sum up a system in one number, as far as these data show.")
	}
	return nil
}
