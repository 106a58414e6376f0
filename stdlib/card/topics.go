package card

import "context"

// A topic is a section before it is assessed. Its assess function starts from
// a pass, adds the reports, and states the verdict.
type topic struct {
	Section
	assess func(context.Context, *evidence, *Section) error
}

// topics are in the card's order.
var topics = []topic{
	provenance, precision, comparisons, items, dimensionality, saturationTopic,
	contaminationTopic, defectsTopic, grader, setup, agreementTopic,
}
