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
	contaminationTopic,
	defectsTopic,
	{
		Section{
			ID: "grader", Title: "Grader", Question: "Does the reference solution pass, and nothing else?",
			Rule: "Warn if any item is flaky, weak or broken. Fail if tampering scores, or the fix can be read in the task's image.",
		},
		needs("reference, empty and tampering patches run in the items' containers"),
	},
	setup,
	agreementTopic,
}

// needs is for a question that assay has no analysis for.
func needs(input string) func(context.Context, *evidence, *Section) error {
	return func(context.Context, *evidence, *Section) error {
		return errors.New("it takes " + input + ", and an analysis that this version lacks")
	}
}
