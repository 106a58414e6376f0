package compare

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/stats"
	"github.com/assay-kernel/assay/stdlib/table"
)

// Entry is one system's place on a leaderboard.
type Entry struct {
	System   string
	Score    float64
	Interval stats.Interval
	Items    int // that it attempted
	Rank     int // from 1; tied systems share the best of their places; 0 if it is listed separately
	// The system's true rank lies between these, with 95% confidence for each
	// system taken singly, unless [Leaderboard.Simultaneous] made them.
	RankLow, RankHigh int
	// Adjusted is the score that it is ranked by, which allows for the difficulty of
	// the items that it ran. It is the score itself if all ran the same items.
	Adjusted stats.Value
}

// Leaderboard is the ranked systems, best first and ties by name.
type Leaderboard struct {
	Entries []Entry
	Apart   []Entry // systems that have a score, but too few results to be ranked

	m        *responses.Responses
	systems  []int // each entry's position in m
	profiles []profile
	// tests[b][a], for a < b, is the test of entry a against entry b.
	tests        [][]test
	graded       bool
	doubted      bool // whether some system's missing results look like failures
	simultaneous bool
	ifFailed     *Leaderboard // nil if no result is missing
}

// test is a p-value with its difference. Claims rest on held, which is larger than
// p where the gap may be due to missing failures.
type test struct{ p, held, difference float64 }

func newTest(p, difference float64) test { return test{p, p, difference} }

func (t test) ahead() bool { return t.difference > 0 }

// Rank scores every system and tests every pair.
func Rank(ctx context.Context, m *responses.Responses) (*Leaderboard, error) {
	board, names := &Leaderboard{m: m, systems: m.Standings()}, m.SystemIDs()
	if len(board.systems) == 0 {
		return nil, fmt.Errorf("%w: no system has a scored run; at least one is needed", responses.ErrTooFew)
	}
	newEntry := func(system int) Entry {
		entry := Entry{System: names[system], Interval: stats.ScoreInterval(m.Attempted(system)), Adjusted: m.Adjusted(system)}
		entry.Score, entry.Items = m.Score(system)
		return entry
	}
	for place, system := range board.systems {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		entry := newEntry(system)
		if entry.Rank = place + 1; place > 0 && responses.Tied(entry.Adjusted.Estimate, board.Entries[place-1].Adjusted.Estimate) {
			entry.Rank = board.Entries[place-1].Rank
		}
		board.Entries, board.profiles = append(board.Entries, entry), append(board.profiles, newProfile(m, system))
	}
	board.Apart = table.Each(m.Coverage().Apart(), newEntry)
	slices.SortFunc(board.Apart, func(a, b Entry) int { return cmp.Compare(a.System, b.System) })
	err := board.testPairs(ctx)
	for place := 0; place < len(board.Entries) && err == nil; place++ {
		board.boundRank(place)
		err = ctx.Err()
	}
	if failed := m.IfFailed(); failed != nil && err == nil {
		board.ifFailed, err = Rank(ctx, failed)
	}
	if err != nil {
		return nil, err
	}
	return board, nil
}

// boundRank counts the systems shown to be better and worse than one, with
// Holm's correction over its own comparisons. If none of those is wrong, its
// true rank lies between what is left.
func (b *Leaderboard) boundRank(place int) {
	entry := &b.Entries[place]
	entry.RankLow, entry.RankHigh = 1, len(b.Entries)
	for other, adjusted := range b.ownPValues(place) {
		switch {
		case adjusted >= stats.Alpha:
		case b.tests[max(place, other)][min(place, other)].ahead() == (other < place):
			entry.RankLow++
		default:
			entry.RankHigh--
		}
	}
	entry.takeInRank()
}

// ownPValues returns one entry's p-value against each, with Holm's correction over its
// own comparisons. That against itself is 1.
func (b *Leaderboard) ownPValues(place int) []float64 {
	p := make([]float64, 0, len(b.Entries))
	for other := range b.Entries {
		if other != place {
			p = append(p, b.tests[max(place, other)][min(place, other)].held)
		}
	}
	return slices.Insert(stats.Holm(p), place, 1)
}

// takeInRank widens the interval to hold the rank by score. Systems that ran
// different items can be ordered one way by their adjusted scores and the other
// way on the items they share.
func (e *Entry) takeInRank() {
	e.RankLow, e.RankHigh = min(e.RankLow, e.Rank), max(e.RankHigh, e.Rank)
}

// Contenders counts the systems that no other has been shown to beat. The best
// system is among them with 95% confidence.
func (b *Leaderboard) Contenders() int {
	count := 0
	for _, entry := range b.Entries {
		if entry.CouldBeFirst() {
			count++
		}
	}
	return count
}

// CouldBeFirst reports whether no other system has been shown to beat this one.
func (e Entry) CouldBeFirst() bool { return e.RankLow == 1 }
