package dsl

import "github.com/assay-kernel/assay/stdlib/effects"

// Effects separates what model, agent and effort each do to a score, and says
// what the data cannot separate. In place of responses it takes published
// totals, as a table or a []Total.
//
//	Effects(m)
//	Effects(LoadTable("deepswe-totals")).Frontier()
func (e *Env) Effects(m any) *EffectsResult {
	var raw *effects.Result
	if responses, ok := m.(*Responses); ok {
		raw = must(effects.Separate(responses.Raw()))
	} else {
		raw = must(effects.SeparateTotals(totalsOf(m)))
	}
	return &EffectsResult{Result: newResult(raw), raw: raw}
}

// EffectsResult is the result of [Env.Effects].
type EffectsResult struct {
	*Result
	raw *effects.Result
}

// Frontier sets score against cost, and finds the systems that give the most
// for their price.
func (r *EffectsResult) Frontier() *Result { return newResult(must(r.raw.Frontier())) }
