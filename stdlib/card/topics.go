package card

import (
	"context"
	"errors"
)

// A topic is a section before it is assessed. Its assess function starts from
// a pass, adds the reports, and states the verdict.
type topic struct {
	Section
	assess func(context.Context, *evidence, *Section) error
}

// topics are in the card's order.
var topics = []topic{
	provenance, precision, comparisons, items, dimensionality, saturationTopic,
	{
		Section{
			ID: "contamination", Title: "Contamination", Question: "Do systems do better on what they could have seen?",
			Rule: "Warn if a system does better on items from before its training cutoff, at 5% after correction. Fail at 1%.",
		},
		needs("a date for each item and a training cutoff for each system"),
	},
	{
		Section{
			ID: "defects", Title: "Defects", Question: "What share is broken, and does the ranking depend on it?",
			Rule: "Warn if the interval for the broken share reaches 20%, or only a floor is known. Fail if the floor or lower bound is 20% or more.",
		},
		needs("an audit that labels a sample of the items sound or broken"),
	},
	{
		Section{
			ID: "grader", Title: "Grader", Question: "Does the reference solution pass, and nothing else?",
			Rule: "Warn if any item is flaky, weak or broken. Fail if tampering scores, or the fix can be read in the task's image.",
		},
		needs("reference, empty and tampering patches run in the items' containers"),
	},
	{
		Section{
			ID: "setup", Title: "Set-up", Question: "How much is agent and effort rather than model, at what cost?",
			Rule: "Warn if agent or effort matter, or are confounded with the model. Fail if they matter more than the model.",
		},
		needs("the same models run under several agents or effort levels"),
	},
	{
		Section{
			ID: "agreement", Title: "Agreement", Question: "Do maintainers, judges and other benchmarks agree?",
			Rule: "Warn on a real gap between passing and merging, or a correlation under 0.8. Fail on a gap of 20 points, or under 0.5.",
		},
		needs("reviews of the patches, or the same systems on a second benchmark"),
	},
}

// needs is for a question that assay has no analysis for.
func needs(input string) func(context.Context, *evidence, *Section) error {
	return func(context.Context, *evidence, *Section) error {
		return errors.New("it takes " + input + ", and an analysis that this version lacks")
	}
}
