package card

import (
	"math"

	"github.com/assay-kernel/assay/stdlib/stats"
)

// The outcomes of a pair's test, which page.js puts into words. Each system's range of
// ranks is corrected for its own comparisons, so a difference can count for only one of the two.
const (
	upperAhead   = 'a'
	lowerAhead   = 'b' // on the items that both ran
	forUpper     = 'c' // significant only among the upper system's comparisons
	forLower     = 'd'
	onlyAlone    = 'e' // significant only before correction
	mayBeGaps    = 'f' // the same, where the missing results of the one ahead look like failures
	notShown     = 'g'
	noneInCommon = 'h'
)

func pairAt(a, b int) int { return max(a, b)*(max(a, b)-1)/2 + min(a, b) }

// outcomes returns, for each ranked system, a letter for its test against each one above it.
func (r *ranking) outcomes() [][]byte {
	pairs := r.AllPairs()
	numbers := func(name string) []float64 {
		column, _ := pairs.Lookup(name) // the table always has it
		return column.Numbers()
	}
	difference, alone, ofUpper, ofLower := numbers("difference"), numbers("p_value"), numbers("p_holm_first"), numbers("p_holm_second")
	all, doubted := make([][]byte, len(r.Entries)), make([]bool, len(r.Entries))
	for lower, entry := range r.Entries {
		all[lower], doubted[lower] = make([]byte, lower), r.coverageOf(entry.System).MissesHardItems
		for upper := range lower {
			letter, pair := byte(notShown), pairAt(upper, lower)
			switch byUpper, byLower := ofUpper[pair] < stats.Alpha, ofLower[pair] < stats.Alpha; {
			case byUpper && byLower && difference[pair] > 0:
				letter = upperAhead
			case byUpper && byLower:
				letter = lowerAhead
			case byUpper:
				letter = forUpper
			case byLower:
				letter = forLower
			case math.IsNaN(difference[pair]):
				letter = noneInCommon
			case alone[pair] < stats.Alpha && (doubted[upper] && difference[pair] > 0 || doubted[lower] && difference[pair] < 0):
				letter = mayBeGaps
			case alone[pair] < stats.Alpha:
				letter = onlyAlone
			}
			all[lower][upper] = letter
		}
	}
	return all
}
