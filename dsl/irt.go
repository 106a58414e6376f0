package dsl

import "github.com/assay-kernel/assay/stdlib/irt"

// IRTOptions choose the model, "2pl" or "rasch", and the prior, "learned" or
// "none".
type IRTOptions = irt.Options

// IRT places the systems and the items on one scale, with an item response
// model.
//
//	fit := IRT(m)
//	fit := IRT(m, IRTOptions{Model: "rasch", Prior: "none"})
func (e *Env) IRT(m *Responses, options ...IRTOptions) *Fit {
	raw := must(irt.Fit(e.context(), m.Raw(), optional(options)))
	return &Fit{Result: newResult(raw), raw: raw}
}

// Fit is a fitted item response model. Its Plot is the item-system map.
type Fit struct {
	*Result
	raw *irt.Result
}

// Raw returns the library's value, for use with the stdlib packages.
func (f *Fit) Raw() *irt.Result { return f.raw }

// Systems returns each system's ability and its interval, ablest first.
func (f *Fit) Systems() *Table { return f.Table("systems") }

// Items returns each item's discrimination and difficulty, with intervals.
//
//	fit.Items().SortBy("discrimination").Head(10)
func (f *Fit) Items() *Table { return f.Table("items") }

// PlotInformation shows at which abilities the benchmark measures precisely.
func (f *Fit) PlotInformation() *Chart { return f.raw.PlotInformation() }
