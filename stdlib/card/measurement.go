package card

import (
	"context"
	"errors"
	"fmt"

	"github.com/assay-kernel/assay/stdlib/dimensions"
	"github.com/assay-kernel/assay/stdlib/suspects"
	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/words"
)

// The sections that rest on the item response model.

const (
	runMoreSystems = "run more systems, weak ones as well as strong, on the same items"
	readItems      = "read the flagged items, and run their reference solutions"
)

var items = topic{
	id: "items", title: "Items", question: "Do the items separate strong systems from weak ones, as they should?",
	slowness: 25,
	rule: "Warn if significantly more items are flagged for poor discrimination than chance would produce, at the {items.level} level, " +
		"or if the worst item's misfit is significant at a fifth of that level, or if far more items than chance explains favour the weaker systems. " +
		"Fail if the number flagged is significant, and exceeds the number expected by {items.fail} of the items or more.",
	unknown: "whether every item separates strong systems from weak ones", step: runMoreSystems,
	keep:    "Read any item that no system solves, because scores cannot tell a hard item from a broken one.",
	mend:    "Read the flagged items and those that no system solves, and run their reference solutions. A flag says where to look; it does not show that an item is broken.",
	settle:  words.Sentence(runMoreSystems),
	failure: "many items do not separate strong systems from weak ones",
	assess:  assessItems,
}

func assessItems(ctx context.Context, e *evidence, s *Section) error {
	var queue *suspects.Result
	defer func() { listToRead(e, s, queue) }()
	fit, err := e.fit()
	if err != nil {
		return err
	}
	s.Reports = append(s.Reports, fit.Report())
	queue, err = suspects.Find(ctx, e.m, suspects.Options{Fit: fit, Seed: e.options.Seed})
	if err != nil {
		return err
	}
	s.Reports = append(s.Reports, queue.Report())

	beyondChance := queue.PValue <= e.limit("items.level")
	plainly := !e.options.firstEditionRules && queue.WorseThanChance(e.limit("items.level"))
	hidden := !e.options.firstEditionRules && queue.ManyReversed && !beyondChance
	s.grade(beyondChance || plainly || hidden, beyondChance && queue.Excess >= e.limit("items.fail"))
	chance := "about " + table.Count.Format(queue.ExpectedByChance)
	if queue.ExpectedByChance < 0.5 {
		chance = "hardly any"
	}
	odd := words.Count(queue.Flagged, "item") + words.Agree(queue.Flagged, " is", " are") + " flagged for poor discrimination, where chance alone would flag " + chance
	const gloss = "an item discriminates poorly if stronger systems do not pass it much more often than weaker ones, or if its pass rate levels off early"
	switch {
	case hidden:
		const reversed = "on far more items than chance explains, weaker systems do better than stronger ones"
		s.say("%s; there are too few systems to say which items are at fault", reversed)
		s.cannot("Show that every item is sound: %s.", reversed)
		s.find(finding{"Many items", "are passed more often by weaker systems than by stronger ones, but there are too few systems to say which are broken.",
			"conclude that every item is sound", runMoreSystems})
	case queue.Flagged == 0:
		s.say("no item is flagged for poor discrimination")
	case beyondChance:
		s.say("%s", odd)
		s.cannot("Show that every item is sound: %s.", odd)
		s.find(finding{words.Count(queue.Flagged, "item"), words.Agree(queue.Flagged, "does", "do") +
			" a poor job of separating strong systems from weak ones (poor discrimination). Chance alone would explain " + chance + ".", "conclude that every item is sound", readItems})
	case plainly:
		worst := queue.Queue[0]
		s.say("%s, but the worst, %s, is more unusual than chance explains: %s", odd, worst.Item, worst.Reason)
		s.cannot("Show that every item is sound: the results on %s are more unusual than chance explains.", worst.Item)
		s.find(finding{"1 item", fmt.Sprintf("has results more unusual than chance explains. It is %s: %s.", worst.Item, worst.Reason), "conclude that every item is sound", readItems})
	case queue.FromNearCopies:
		s.say("%s among unrelated systems, but some systems are near-copies of others, and without those the flags are not statistically significant", odd)
		s.cannot("Rule out a small share of broken items: more are flagged than in simulations, but near-copies among the systems can explain that.")
	case queue.WithinMargin:
		s.say("%s; with so many items for each system, an excess of that size can be the method's own bias", odd)
		s.cannot("Rule out a small share of broken items: more are flagged than in simulations, but not by enough to be sure.")
	default:
		s.say("%s, so the number flagged is not statistically significant", odd)
	}
	s.say(gloss)
	if never := len(queue.NeverSolved); never > 0 {
		s.cannot("Say why no system solves %s: %s may be very hard, or broken.", words.Count(never, "item"), words.Agree(never, "it", "they"))
	}
	return nil
}

var dimensionality = topic{
	id: "dimensionality", title: "Dimensionality", question: "Is one score a fair summary of a system?",
	slowness: 50,
	rule: "Warn if a test rejects the hypothesis that a single ability explains the results (unidimensionality), at the {dimensionality.level} level. " +
		"Fail if the number of abilities that improve the prediction of held-out results is more than {dimensionality.fail}.",
	unknown: "whether one score is a fair summary of a system", step: runMoreSystems,
	keep:    "Check again as systems are added, because a second ability is hard to detect with few systems.",
	mend:    "Look at scores by kind of item as well as the total, since systems with the same total can differ in what they are good at.",
	settle:  words.Sentence(runMoreSystems),
	failure: "a single score hides real differences between the systems",
	assess:  assessDimensionality,
}

func assessDimensionality(ctx context.Context, e *evidence, s *Section) error {
	fit, err := e.fit()
	if err != nil {
		return err
	}
	result, err := dimensions.Test(ctx, e.m, dimensions.Options{Fit: fit, Seed: e.options.Seed})
	if err != nil {
		return err
	}
	s.Reports = append(s.Reports, result.Report())

	const causes = "the cause may be a second ability, related systems, contamination or broken items"
	const avoid, step = "conclude that systems with the same score have the same strengths", "look at the scores on each kind of item as well as the total"
	rejected := result.PValue <= e.limit("dimensionality.level")
	if result.Undecided && !rejected {
		return errors.New("the items fall into two sets, and too few systems ran both to show whether they measure the same ability")
	}
	s.grade(rejected, float64(result.Dimensions) > e.limit("dimensionality.fail"))
	switch {
	case result.Dimensions > 1:
		s.say("describing each system by %d abilities predicts its results better than one does; %s", result.Dimensions, causes)
		s.cannot("Sum up a system fully in one score: some systems that score alike tend to solve different items.")
		s.find(finding{fmt.Sprint(result.Dimensions, " abilities"), "for each system predict its results better than one does, so a single score hides some differences.", avoid, step})
	case rejected:
		s.say("a single ability does not fully explain the results, but adding a second does not significantly improve their prediction; %s", causes)
		s.can("Sum up a system roughly in one score: a single ability does not explain everything, but a second is not shown to help.")
		s.find(finding{"One score", "does not fully describe a system: which items each one solves varies more than overall ability and chance explain (" + table.PEquals(result.PValue) + ").", avoid, step})
	case result.WithinMargin:
		s.say("these %d systems show no clear sign of differing in more than overall ability; a weak pattern remains, but with so many items for each system it can be the method's own bias", result.Systems)
		s.can("Sum up a system in one score: these %d systems show no clear sign of a second ability, though a weak one is not ruled out.", result.Systems)
	default:
		s.say("these %d systems show no sign of differing in more than overall ability", result.Systems)
		s.can("Sum up a system in one score: these %d systems show no sign of a second ability.", result.Systems)
	}
	return nil
}
