package card

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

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
	id: "precision", title: "Precision", question: "How precise are the scores, and how reliable is the ranking?",
	rule: "Warn if reliability (Cronbach's alpha) among the leaders is under {precision.warn}, or cannot be estimated. " +
		"Fail if reliability over all systems is under {precision.fail}.",
	unknown: "whether the order of the top systems is reliable", step: "run more systems on more items",
	keep:    "Quote each score with its confidence interval, because systems with neighbouring ranks may not really differ.",
	mend:    "Quote each score with its confidence interval, and each rank as a range. Adding items would narrow both.",
	settle:  "Run more systems on the same items. Until then, quote each score with its confidence interval.",
	failure: "too much of the variation in scores may be chance",
	assess:  assessPrecision,
}

func assessPrecision(_ context.Context, e *evidence, s *Section) error {
	board, err := e.board()
	if err != nil {
		return err
	}
	s.Reports, s.digest.ranking = append(s.Reports, board.Report()), &ranking{board, e.m}
	result, err := reliability.Estimate(e.m)
	if err != nil {
		return err
	}
	s.Reports = append(s.Reports, result.Report(), result.Variance().Report())

	overall, leaders := spread{result.Overall, e.limit("precision.fail")}, spread{result.Leaders, e.limit("precision.warn")}
	// Written so that NaN, which is no reliability at all, does not pass.
	s.grade(!(leaders.Estimate >= leaders.bar), !(overall.Estimate >= overall.bar))
	if math.IsNaN(overall.Estimate) {
		s.say("%s", s.Reports[1].Finding)
		s.digest.failure = "the systems' scores do not differ"
		s.cannot("Rank the systems: their scores do not differ on the items that they share.")
		s.find(finding{words.Count(overall.Systems, "system"), "have scores that do not differ on the items that they share.", "rank the systems", addItems})
		return nil
	}
	s.say("reliability is %s over all %d systems, and %s among the top %d", overall, overall.Systems, leaders, leaders.Systems)
	s.say("it is the share of the variation in scores that reflects real differences between systems, rather than chance in the choice of items and in the runs")
	// One outlier can make a field reliable, so neither claim of support is about order.
	overall.claim(s, "Tell the strongest systems from the weakest", "all the systems", "the variation in scores")
	top := fmt.Sprintf("the top %d", leaders.Systems)
	leaders.claim(s, "Show that "+top+words.Agree(leaders.Systems-1, " are not equal", " are not all equal"), top, "the variation among them")
	const meaning = "is the estimated reliability among %s: the share of the variation in their scores that is not due to chance."
	switch {
	case s.Status == Fail:
		s.find(finding{overall.share(overall.Estimate), fmt.Sprintf(meaning, "all the systems"), "rank the systems", addItems})
	case s.Status == Warn && leaders.Interval.High < leaders.bar:
		s.find(finding{leaders.share(leaders.Estimate), fmt.Sprintf(meaning, top), "put " + top + " in order", addItems})
	}
	if leaders.Interval.Low >= leaders.bar {
		sayUnordered(s, board.Entries[:leaders.Systems])
	}
	return nil
}

// sayUnordered speaks if the leaders are reliable only because a few stand above the rest.
func sayUnordered(s *Section, leaders []compare.Entry) {
	for rank := 1; rank-1 <= max(1, len(leaders)/4) && rank < len(leaders); rank++ {
		if slices.ContainsFunc(leaders[rank-1:], func(e compare.Entry) bool { return e.RankLow > rank }) {
			continue
		}
		if rank > 1 { // otherwise all could be first, which the comparisons say
			ranks, why := fmt.Sprintf("%d to %d", rank, len(leaders)), fmt.Sprintf("each of those systems could be as high as rank %d", rank)
			s.cannot("Put ranks %s in order: %s.", ranks, why)
			s.find(finding{Figure: "Ranks " + ranks, Text: "are uncertain: " + why + "."})
		}
		return
	}
}

// With no more ranked systems than this, there are two or three leaders, and the middle of the
// leaderboard is next to its top. The rules on both then say little about the benchmark.
const fewSystems = 6

const addItems = "add items that some of the top systems solve and others do not"

// A spread is a reliability with the bar that it is held to.
type spread struct {
	reliability.Alpha
	bar float64
}

// claim follows the interval, where the status follows the estimate.
func (a spread) claim(s *Section, supported, who, what string) {
	switch {
	case math.IsNaN(a.Estimate):
	case a.Interval.Low >= a.bar:
		share := strings.Replace("about "+a.share(a.Estimate), "about >", "over ", 1)
		s.can("%s: %s of %s reflects real differences (reliability).", supported, share, what)
	case a.Interval.High >= a.bar:
		s.cannot("Establish the order of %s: chance may account for up to %.0f%% of %s.", who, 100*min(1, 1-a.Interval.Low), what)
	case a.Estimate <= 0:
		s.cannot("Put %s in a reliable order: chance alone could produce %s.", who, what)
	default:
		s.cannot("Put %s in a reliable order: at most %s of %s reflects real differences.", who, a.share(a.Interval.High), what)
	}
}

func (a spread) String() string {
	if math.IsNaN(a.Estimate) {
		return "unknown"
	}
	estimate, low, high := a.share(a.Estimate), a.share(a.Interval.Low), a.share(a.Interval.High)
	if low == high {
		return estimate
	}
	return fmt.Sprintf("%s (%s to %s)", estimate, low, high)
}

// share writes whole percent, with more digits where the share is nearly all or would
// round up to the bar. It rounds as the figures do. A reliability under zero is no share at all.
func (a spread) share(x float64) string {
	if x >= 0.975 {
		return table.Percent.Format(x)
	}
	decimals := 0
	for scale := 100.0; x < a.bar && math.Round(scale*x)/scale >= a.bar && decimals < 4; scale *= 10 {
		decimals++
	}
	return fmt.Sprintf("%.*f%%", decimals, 100*max(0, x))
}

var comparisons = topic{
	id: "comparisons", title: "Comparisons", question: "Which systems really differ, and how small a difference can these items detect?",
	rule: "A system could be first if the confidence interval of its rank includes first place. Warn if the number of such systems is more than {comparisons.warn}. " +
		"Fail if they include the system that is {comparisons.fail} of the way down the leaderboard.",
	unknown: "which systems really differ", step: "run at least two systems on the same items",
	keep:    "Before you claim that any other two systems differ, test that pair on the leaderboard or with Compare.",
	mend:    "Treat the systems that could be first as tied, and choose among them by cost or on your own tasks.",
	settle:  "Run at least two systems on the same items.",
	failure: "too many of the systems could be first",
	assess:  assessComparisons,
}

func assessComparisons(_ context.Context, e *evidence, s *Section) error {
	board, err := e.board()
	if err != nil {
		return err
	}
	s.digest.ranking = &ranking{board, e.m}
	pairs, err := board.Pairs()
	if err != nil {
		return err
	}
	s.Reports = append(s.Reports, pairs.Report())

	contenders, all := board.Contenders(), len(board.Entries)
	down := max(1, min(all-1, int(float64(all)*e.limit("comparisons.fail")+1e-9)))
	middle := board.Entries[down]
	middling := func(entry compare.Entry) bool {
		isTied := !e.options.firstEditionRules && entry.Rank == middle.Rank
		return (isTied || entry.System == middle.System) && entry.CouldBeFirst()
	}
	s.grade(float64(contenders) > e.limit("comparisons.warn"), slices.ContainsFunc(board.Entries, middling))
	otherLeader, rival := leaderIfFailed(e, board), s.digest.ranking.rival()
	switch {
	case contenders == 1 && otherLeader != "":
		s.say("only %s could be first on the results that were recorded", board.Entries[0].System)
		s.cannot("Name one best system: %s leads, but %s does if the missing results count as failures.", board.Entries[0].System, otherLeader)
	case contenders == 1 && rival.beatsLeader():
		s.say("of the ranked systems, only %s could be first", board.Entries[0].System)
		s.cannot("Name one best system: %s leads the ranked systems, but %s is ahead of it on the items that both ran.", board.Entries[0].System, rival.First)
	case contenders == 1 && all == 2:
		s.say("only %s could be first on items like these: the other system is significantly behind it", board.Entries[0].System)
		s.can("Name one top scorer: %s is significantly ahead of %s.", board.Entries[0].System, board.Entries[1].System)
	case contenders == 1:
		s.say("only %s could be first on items like these: each of the others is significantly behind at least one other", board.Entries[0].System)
		s.can("Name one top scorer: every system except %s is significantly behind another.", board.Entries[0].System)
	case all == 2:
		s.say("neither of the 2 systems is ruled out as the best")
		s.cannot("Name one best system: either could be first.")
	case contenders == all:
		s.say("none of the %s is ruled out as the best", words.Count(all, "system"))
		s.cannot("Name one best system: any of the %s could be first.", words.Int(all))
	default:
		s.say("%s of the %s could be the best", words.Int(contenders), words.Count(all, "system"))
		s.cannot("Name one best system: %s of the %s could be first.", words.Int(contenders), words.Int(all))
	}
	if otherLeader != "" {
		s.Verdict += show.IfFailed(otherLeader + " has the top score, and not " + board.Entries[0].System)
	}
	if rival.beatsLeader() {
		s.say("%s is not ranked, so the status leaves it out, but it is ahead of %s on the items that both ran", rival.First, rival.Second)
	}
	if apart := pairs.All.Holm; apart > 0 && all > 2 {
		s.can("Tell some systems apart: %s of the %s %s significantly, after correction for multiple comparisons.", words.Int(apart), words.Count(pairs.All.Of, "pair"), words.Agree(apart, "differs", "differ"))
	}

	s.digest.use = useOf(pairs.All)
	digestContenders(s, otherLeader == "" && !rival.beatsLeader())
	digestGaps(s, otherLeader, rival)
	if len(s.digest.foremost) > 0 {
		s.Advice = words.Sentence(s.digest.foremost[0].step)
	}

	if power, err := compare.Detect(e.m, compare.PowerOptions{}); err == nil {
		s.Reports = append(s.Reports, power.Report())
		if gap := power.Detectable.Estimate; gap < 1 {
			s.say("the minimum detectable difference between two leaders is about %s", inPoints(gap))
			s.say("a test of one pair, chosen in advance, detects a real difference of that size 80%% of the time (80%% power)")
			s.cannot("Reliably detect a gap under %s: a test between two leaders will often miss a smaller real difference.", inPoints(gap))
			s.find(finding{Figure: inPoints(gap), Text: "is the minimum detectable difference in score between two top systems. A smaller real difference will often be missed."})
		} else {
			s.say("there are too few items to detect a difference of any size between two leaders with 80%% power")
		}
	}
	return nil
}

// useOf says what the ranking is good for, beyond naming a winner.
func useOf(pairs compare.Differing) string {
	differ := fmt.Sprintf("%s of the %s of systems %s significantly", words.Int(pairs.Holm), words.Count(pairs.Of, "pair"), words.Agree(pairs.Holm, "differs", "differ"))
	switch {
	case pairs.Of == 1 || pairs.Holm == 0:
		return ""
	case 2*pairs.Holm >= pairs.Of:
		return "to tell stronger systems from weaker ones: " + differ
	}
	return "only to tell apart systems whose scores are far apart: " + differ
}

var saturationTopic = topic{
	id: "saturation", title: "Saturation", question: "Is there room for better systems to score higher?",
	rule: "Warn if the best score is {saturation.warn} or more, or if the leaders' results differ on under {saturation.separating_warn} of the items. " +
		"Fail if the best score is {saturation.fail} or more, or if they differ on under {saturation.separating_fail}.",
	unknown: "whether there is room for better systems to score higher", step: "run at least two systems on the same items",
	keep:    "Check again as stronger systems are added.",
	mend:    "Add harder items, or move to a harder benchmark, before ranking newer systems.",
	settle:  "Run at least two systems on the same items.",
	failure: "the best score leaves little room above it",
	assess:  assessSaturation,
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
	most := result.MostSeparatingShare()
	few, tooFew := most < e.limit("saturation.separating_warn"), most < e.limit("saturation.separating_fail")
	s.grade(high || few, full || tooFew)
	s.say("the %s is %s, and the top %d systems get different results, through ability or chance, on %s of the items", strings.ToLower(result.Best.Label),
		show.Range(stats.Value{Estimate: best, Interval: *result.Best.Interval}, table.Percent), result.Leaders, table.Percent.Format(separating))
	if table.Percent.Format(most) != table.Percent.Format(separating) {
		s.say("that share could be as high as %s if none of their results were missing, and the status uses this higher figure", table.Percent.Format(most))
	}
	score := table.Percent.Format(best)
	if result.Best.N < e.m.Ranked().NumItems() {
		score += ", judging by the " + words.Count(result.Best.N, "item") + " it ran"
	}
	switch {
	case high || full:
		if !full { // a failure is then for the few items that separate the leaders
			s.digest.tooFew, s.digest.failure = len(e.m.Standings()) <= fewSystems, "the top systems get the same result on most items"
		}
		s.cannot("Show much progress past the best score: %s already scores %s.", e.m.SystemIDs()[e.m.Standings()[0]], score)
		s.find(finding{table.Percent.Format(best), "is already the best score, which leaves little room to measure better systems (saturation).",
			"measure progress beyond today's best systems", "add harder items, or move to a harder benchmark"})
	case few || tooFew:
		s.cannot("Use every item to compare the leaders: the top %d %s get the same result on %s of %s.",
			result.Leaders, words.Agree(result.Leaders-1, "both", "all"), words.Int(result.Items()-result.Separating), words.Count(result.Items(), "item"))
		if len(e.m.Standings()) <= fewSystems {
			s.say("so few systems often get the same result on most items, so this does not show that the benchmark is saturated")
			s.Advice = words.Sentence(runMoreSystems)
			s.digest.tooFew, s.digest.open = true, "whether enough of the items separate the top systems"
			break
		}
		s.digest.failure = "the top systems get the same result on most items"
		s.Advice = words.Sentence(addItems)
		s.find(finding{words.Int(result.Items()-result.Separating) + " of " + words.Int(result.Items()),
			fmt.Sprintf("items give all of the top %d systems the same result, so they do not help to rank those systems (saturation).", result.Leaders),
			"draw fine distinctions among the top systems", addItems})
	case e.m.Coverage().Groups() > 1:
		s.cannot("Say how much room is left to improve: the best of the ranked group scores %s, but the other systems ran other items.", score)
	case best > 0:
		s.can("Leave room for better systems: the best scores %s, although newer systems may already score higher, and some items may be unsolvable.", score)
	}
	return nil
}
