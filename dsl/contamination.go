package dsl

import (
	"fmt"

	"github.com/assay-kernel/assay/stdlib/contamination"
)

// ContaminationOptions choose the exposed items, if not by the systems' cutoffs.
type ContaminationOptions = contamination.Options

// Contamination tests whether systems do better on items dated before their
// training "cutoff" than the items' difficulty explains. Given a table with the
// columns system, item, patch and gold in place of responses, it measures how
// closely the patches repeat the gold ones.
//
//	Contamination(m)
//	Contamination(m, ContaminationOptions{Scan: true})
func (e *Env) Contamination(m any, options ...ContaminationOptions) *Result {
	switch m := m.(type) {
	case *Responses:
		return newResult(must(contamination.Test(e.context(), m.Raw(), optional(options))))
	case *Table:
		if len(options) == 0 {
			return newResult(must(contamination.Recite(m.Raw())))
		}
	}
	panic(&Error{Err: fmt.Errorf("cannot test a %T so; give responses, or a table of patches with no options", m)})
}
