package card

import (
	"context"
	"fmt"
	"math"

	"github.com/assay-kernel/assay/stdlib/compare"
	"github.com/assay-kernel/assay/stdlib/internal/show"
	"github.com/assay-kernel/assay/stdlib/reliability"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/saturation"
	"github.com/assay-kernel/assay/stdlib/stats"
	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/words"
)

// The sections about the ranking: how precise it is, which gaps are real, and
// whether there is room above it.

var precision = topic{
	id: "precision", title: "Precision", question: "How wide are the intervals? How reliable is the ranking?",
	rule: "Warn if reliability, the share of the spread in scores that is more than luck, is under {precision.warn} or unknown among the leaders. " +
		"Fail if it is under {precision.fail} over all systems.",
	keep:   "Still quote each score with its interval: neighbours may be tied.",
	mend:   "Quote each score with its interval and each rank as a range. More items would narrow both.",
	settle: "Run more systems on the same items. Until then, quote each score with its interval.",
	assess: assessPrecision,
}

func assessPrecision(_ context.Context, e *evidence, s *Section) error {
	board, err := e.board()
	if err != nil {
		return err
	}
	s.Reports = append(s.Reports, board.Report())
	result, err := reliability.Estimate(e.m)
	if err != nil {
		return err
	}
	s.Reports = append(s.Reports, result.Report(), result.Variance().Report())

	overall, leaders := spread{result.Overall, e.limit("precision.fail")}, spread{result.Leaders, e.limit("precision.warn")}
	// Written so that NaN, which is no reliability at all, does not pass.
	s.grade(!(leaders.Estimate >= leaders.bar), !(overall.Estimate >= overall.bar))
	if math.IsNaN(overall.Estimate) {
		s.say("the systems all score the same on the %s that all of them ran", words.Count(overall.Items, "item"))
		s.cannot("Rank the systems: they all score the same on the items they share.")
		return nil
	}
	s.say("the share of the spread in scores that is more than luck, in the choice of items and in the runs, is %s over all %d systems, and %s among the top %d", overall, overall.Systems, leaders, leaders.Systems)
	if overall.Items < e.m.NumItems() {
		s.say("the figure for all systems rests on the %s that every system ran", words.Count(overall.Items, "item"))
	}
	// One outlier can make a field reliable, so neither claim of support is about order.
	overall.claim(s, "Tell the strongest systems from the weakest", "the whole field", "the spread in scores"+overall.where(e.m))
	top := fmt.Sprintf("the top %d", leaders.Systems)
	leaders.claim(s, "Show real differences within "+top, top, "the spread among them"+leaders.where(e.m))
	return nil
}

// A spread is a reliability with the bar that it is held to.
type spread struct {
	reliability.Alpha
	bar float64
}

// where names the items that the figure rests on, if that is not all of them.
func (a spread) where(m *responses.Responses) string {
	if a.Items == m.NumItems() {
		return ""
	}
	return " on the " + words.Count(a.Items, "item") + " they share"
}

// claim follows the interval, where the status follows the estimate.
func (a spread) claim(s *Section, supported, who, what string) {
	switch {
	case math.IsNaN(a.Estimate):
	case a.Interval.Low >= a.bar:
		s.can("%s: about %s of %s is more than luck.", supported, a.share(a.Estimate), what)
	case a.Interval.High >= a.bar:
		s.cannot("Vouch for the order of %s: luck may account for up to %.0f%% of %s.", who, 100*min(1, 1-a.Interval.Low), what)
	case a.Estimate <= 0:
		s.cannot("Put %s in a reliable order: luck alone could give %s.", who, what)
	default:
		s.cannot("Put %s in a reliable order: at most %s of %s is more than luck.", who, a.share(a.Interval.High), what)
	}
}

func (a spread) String() string {
	if math.IsNaN(a.Estimate) {
		return "unknown"
	}
	return fmt.Sprintf("%s (%s to %s)", a.share(a.Estimate), a.share(a.Interval.Low), a.share(a.Interval.High))
}

// share writes whole percent, with a decimal where that would round up to the bar
// or the share is nearly all. A reliability under zero is no share at all.
func (a spread) share(x float64) string {
	if rounded := math.Round(100*x) / 100; x > 0 && (x < a.bar && rounded >= a.bar || x < 1 && x >= 0.98) {
		return fmt.Sprintf("%.1f%%", math.Floor(1000*x)/10)
	}
	return fmt.Sprintf("%.0f%%", 100*max(0, x))
}

var comparisons = topic{
	id: "comparisons", title: "Comparisons", question: "Which systems really differ? What gap can this set show?",
	rule: "Warn if the systems that could be first, by their rank intervals, number more than {comparisons.warn}. " +
		"Fail if the system {comparisons.fail} of the way down the board could be.",
	keep:   "Before claiming any other gap, test that pair with Compare.",
	mend:   "Treat the systems that could be first as tied, and choose among them by cost or on your own tasks.",
	settle: "Run at least two systems on the same items.",
	assess: assessComparisons,
}

func assessComparisons(_ context.Context, e *evidence, s *Section) error {
	board, err := e.board()
	if err != nil {
		return err
	}
	pairs, err := board.Pairs()
	if err != nil {
		return err
	}
	s.Reports = append(s.Reports, pairs.Report())

	contenders, all := board.Contenders(), len(board.Entries)
	down := max(1, min(all-1, int(float64(all)*e.limit("comparisons.fail")+1e-9)))
	s.grade(float64(contenders) > e.limit("comparisons.warn"), board.Entries[down].CouldBeFirst())
	switch contenders {
	case 1:
		s.say("only %s could be first on items like these: every other system is beaten by more than luck", board.Entries[0].System)
		s.can("Name one top scorer: every system but %s is beaten by more than luck.", board.Entries[0].System)
	case all:
		s.say("none of the %s is ruled out as the best", words.Count(all, "system"))
		s.cannot("Name one best system: none of the %s is ruled out.", words.Int(all))
	default:
		s.say("%s of the %s could be the best", words.Int(contenders), words.Count(all, "system"))
		s.cannot("Name one best system: %s of the %s could be first.", words.Int(contenders), words.Int(all))
	}
	if apart := pairs.All.Holm; apart > 0 && all > 2 {
		s.can("Tell some systems apart: %s of the %s %s by more than luck.", words.Int(apart), words.Count(pairs.All.Of, "pair"), words.Agree(apart, "differs", "differ"))
	}

	if power, err := compare.Detect(e.m, compare.PowerOptions{}); err == nil {
		s.Reports = append(s.Reports, power.Report())
		if gap := power.Detectable.Estimate; gap < 1 {
			s.say("a gap between two leaders, picked beforehand, must be about %s to show four times in five", inPoints(gap))
			s.cannot("Be counted on for gaps under %s: between two leaders, a smaller one is often lost in luck.", inPoints(gap))
		} else {
			s.say("no gap between two leaders is large enough to show four times in five")
		}
	}
	return nil
}

var saturationTopic = topic{
	id: "saturation", title: "Saturation", question: "Is there room at the top?",
	rule: "Warn if the best score is {saturation.warn} or more, or under {saturation.separating_warn} of the items separate the leaders. " +
		"Fail at {saturation.fail}, or under {saturation.separating_fail}.",
	keep:   "Check again as stronger systems are added.",
	mend:   "Add harder items, or move to a harder set, before ranking newer systems.",
	settle: "Run at least two systems on the same items.",
	assess: assessSaturation,
}

func assessSaturation(_ context.Context, e *evidence, s *Section) error {
	result, err := saturation.Measure(e.m)
	if err != nil {
		return err
	}
	s.Reports = append(s.Reports, result.Report())
	if history, err := result.History(); err == nil && len(history.Records) > 1 {
		s.Reports = append(s.Reports, history.Report())
	}

	best, separating := result.Best.Estimate, result.SeparatingShare()
	reaches := func(name string) bool { return best >= e.limit(name) || responses.Tied(best, e.limit(name)) }
	high, full := reaches("saturation.warn"), reaches("saturation.fail")
	few, tooFew := separating < e.limit("saturation.separating_warn"), separating < e.limit("saturation.separating_fail")
	s.grade(high || few, full || tooFew)
	s.say("the best score is %s, and the top %d differ, by skill or by luck, on %s of the items",
		show.Range(stats.Value{Estimate: best, Interval: *result.Best.Interval}, table.Percent), result.Leaders, table.Percent.Format(separating))
	score := table.Percent.Format(best)
	if result.Best.N < e.m.NumItems() {
		score += " on the " + words.Count(result.Best.N, "item") + " it ran"
	}
	switch {
	case high || full:
		s.cannot("Show much progress past the best score: %s already scores %s.", e.m.SystemIDs()[e.m.Ranking()[0]], score)
	case few || tooFew:
		s.cannot("Use every item to compare the leaders: the top %d all get the same result on %s of %s.",
			result.Leaders, words.Int(result.Items()-result.Separating), words.Count(result.Items(), "item"))
		s.Advice = "Add items that some of the leaders solve and others do not."
	case best > 0:
		s.can("Leave room above these systems: the best scores %s, though newer systems or broken items may take up the rest.", score)
	}
	return nil
}
