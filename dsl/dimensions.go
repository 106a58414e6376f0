package dsl

import "github.com/assay-kernel/assay/stdlib/dimensions"

// DimensionsOptions set the number of simulated copies and their seed.
type DimensionsOptions = dimensions.Options

// Dimensions asks whether one number is a fair summary of a system. It tests
// for more than one ability, and counts those that improve predictions.
//
//	Dimensions(m)
func (e *Env) Dimensions(m *Responses, options ...DimensionsOptions) *Result {
	return newResult(must(dimensions.Test(e.context(), m.Raw(), optional(options))))
}
