package dsl

import (
	"github.com/assay-kernel/assay/stdlib/compare"
	"github.com/assay-kernel/assay/stdlib/describe"
	"github.com/assay-kernel/assay/stdlib/reliability"
	"github.com/assay-kernel/assay/stdlib/saturation"
)

// Describe counts the systems, items and gaps, and lists the metadata.
//
//	Describe(m)
func (e *Env) Describe(m *Responses) *Description {
	summary := describe.Summarise(m.Raw())
	return &Description{Result: newResult(summary), summary: summary}
}

// Description is the result of [Env.Describe].
type Description struct {
	*Result
	summary *describe.Summary
}

// Conditions says whether the systems were measured alike, and whether their
// results give their published scores.
func (d *Description) Conditions() *Result { return newResult(d.summary.Conditions()) }

// Leaderboard gives each system's score and rank with 95% intervals, and says
// how many could be the best.
//
//	Leaderboard(m)
//	Leaderboard(m).Systems().Where(`rank_low == 1`)
func (e *Env) Leaderboard(m *Responses) *Board {
	board := must(compare.Rank(e.context(), m.Raw()))
	return &Board{Result: newResult(board), board: board}
}

// Board is the result of [Env.Leaderboard].
type Board struct {
	*Result
	board *compare.Leaderboard
}

// Systems returns a row for each system, best first.
func (b *Board) Systems() *Table { return b.Table("systems") }

// Pairs counts the pairs of systems that really differ, and sets the first
// against each of the other leaders.
func (b *Board) Pairs() *Result { return newResult(must(b.board.Pairs())) }

// Compare tests whether two systems differ, on the items that both ran. If the
// items have a "cluster" column, it also asks whether the gap would hold on
// other clusters. The difference is a minus b.
//
//	Compare(m, "alder-5/loom/high", "birch-4/loom/high")
func (e *Env) Compare(m *Responses, a, b string) *Result {
	return newResult(must(compare.Systems(m.Raw(), a, b)))
}

// Reliability says how much of the spread in scores is real, over all systems
// and among the leaders.
//
//	Reliability(m).Figure("alpha_leaders")
func (e *Env) Reliability(m *Responses) *Result {
	return newResult(must(reliability.Estimate(m.Raw())))
}

// Saturation says how much room is left at the top, and how many items still
// separate the leaders.
//
//	Saturation(m)
func (e *Env) Saturation(m *Responses) *Result {
	return newResult(must(saturation.Measure(m.Raw())))
}
