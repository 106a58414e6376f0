package compare

import (
	"context"
	"fmt"

	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/stats"
)

// Entry is one system's place on a leaderboard.
type Entry struct {
	System   string
	Score    float64
	Interval stats.Interval
	Items    int // that it attempted
	Rank     int // from 1; tied systems share the best of their places
	// The system's true rank lies between these, with 95% confidence for each
	// system taken singly, unless [Leaderboard.Simultaneous] made them.
	RankLow, RankHigh int
}

// Leaderboard is the systems that have a score, best first and ties by name.
type Leaderboard struct {
	Entries []Entry

	m        *responses.Responses
	profiles []profile
	// tests[b][a], for a < b, is the test of entry a against entry b.
	tests        [][]test
	graded       bool
	simultaneous bool
}

// test is a p-value with its difference.
type test struct{ p, difference float64 }

func (t test) ahead() bool { return t.difference > 0 }

// Rank scores every system and tests every pair.
func Rank(ctx context.Context, m *responses.Responses) (*Leaderboard, error) {
	ranking, names := m.Ranking(), m.SystemIDs()
	if len(ranking) == 0 {
		return nil, fmt.Errorf("%w: no system has a scored run; at least one is needed", responses.ErrTooFew)
	}
	board := &Leaderboard{m: m}
	for place, system := range ranking {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		entry := Entry{System: names[system], Interval: stats.ScoreInterval(m.Attempted(system)), Rank: place + 1}
		entry.Score, entry.Items = m.Score(system)
		if place > 0 && responses.Tied(entry.Score, board.Entries[place-1].Score) {
			entry.Rank = board.Entries[place-1].Rank
		}
		board.Entries, board.profiles = append(board.Entries, entry), append(board.profiles, newProfile(m, system))
	}
	if err := board.testPairs(ctx); err != nil {
		return nil, err
	}
	for place := range board.Entries {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		board.boundRank(place)
	}
	return board, nil
}

// boundRank counts the systems shown to be better and worse than one, with
// Holm's correction over its own comparisons. If none of those is wrong, its
// true rank lies between what is left.
func (b *Leaderboard) boundRank(place int) {
	var p []float64
	var better []bool
	for other := range b.Entries {
		if other != place {
			t := b.tests[max(place, other)][min(place, other)]
			p, better = append(p, t.p), append(better, t.ahead() == (other < place))
		}
	}
	entry := &b.Entries[place]
	entry.RankLow, entry.RankHigh = 1, len(b.Entries)
	for i, adjusted := range stats.Holm(p) {
		switch {
		case adjusted >= stats.Alpha:
		case better[i]:
			entry.RankLow++
		default:
			entry.RankHigh--
		}
	}
	entry.takeInRank()
}

// takeInRank widens the interval to hold the rank by score. Systems that ran
// different items can be ordered one way by their scores and the other way on
// the items they share.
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
