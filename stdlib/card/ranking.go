package card

import (
	"context"
	"fmt"
	"math"

	"github.com/assay-kernel/assay/stdlib/compare"
	"github.com/assay-kernel/assay/stdlib/internal/show"
	"github.com/assay-kernel/assay/stdlib/reliability"
	"github.com/assay-kernel/assay/stdlib/saturation"
	"github.com/assay-kernel/assay/stdlib/stats"
	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/words"
)

// The sections about the ranking: how precise it is, which gaps are real, and
// whether there is room above it.

const reliable = 0.8

var precision = topic{
	Section{
		ID: "precision", Title: "Precision", Question: "How wide are the intervals? How reliable is the ranking?",
		Rule:   fmt.Sprintf("Warn if reliability among the leaders is under %g or unknown. Fail if it is under %[1]g over all systems.", reliable),
		Advice: "Quote each score with its interval and each rank as a range. More items would narrow both.",
	},
	assessPrecision,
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

	overall, leaders := result.Overall, result.Leaders
	// Written so that NaN, which is no reliability at all, does not pass.
	s.Status = grade(!(leaders.Estimate >= reliable), !(overall.Estimate >= reliable))
	s.Verdict = fmt.Sprintf("Reliability is %s over all %d systems, and %s among the top %d.", alpha(overall), overall.Systems, alpha(leaders), leaders.Systems)
	if math.IsNaN(overall.Estimate) {
		s.Verdict = result.Report().Finding
		s.Cannot = append(s.Cannot, "Rank the systems: they all have the same score.")
	}
	claim := func(a reliability.Alpha, what string) {
		switch sentence := fmt.Sprintf("Be relied on to rank %s: reliability is %s, where %g is wanted.", what, alpha(a), reliable); {
		case a.Interval.Low >= reliable:
			s.Can = append(s.Can, sentence)
		case a.Interval.High < reliable:
			s.Cannot = append(s.Cannot, sentence)
		case !math.IsNaN(a.Estimate):
			s.Cannot = append(s.Cannot, fmt.Sprintf("Settle whether they rank %s reliably: reliability is %s, which may be on either side of %g.", what, alpha(a), reliable))
		}
	}
	claim(overall, "the field as a whole")
	claim(leaders, fmt.Sprintf("the top %d among themselves", leaders.Systems))
	return nil
}

func alpha(a reliability.Alpha) string {
	if math.IsNaN(a.Estimate) {
		return "unknown"
	}
	return fmt.Sprintf("%s (%s to %s)", twoDecimals(a.Estimate), twoDecimals(a.Interval.Low), twoDecimals(a.Interval.High))
}

// twoDecimals takes a third where two would round up to the bar, or to 1.
func twoDecimals(x float64) string {
	if rounded := math.Round(100*x) / 100; x < rounded && (rounded == reliable || rounded == 1) {
		return fmt.Sprintf("%.3f", math.Floor(1000*x)/1000)
	}
	return fmt.Sprintf("%.2f", x)
}

var comparisons = topic{
	Section{
		ID: "comparisons", Title: "Comparisons", Question: "Which systems really differ? What gap can this set show?",
		Rule:   "Warn if more than one system could be first, by its 95% rank interval. Fail if the system in the middle of the board could be.",
		Advice: "Treat the systems that could be first as tied, and choose among them by cost or on your own tasks.",
	},
	assessComparisons,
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

	detectable := ""
	if power, err := compare.Detect(e.m, compare.PowerOptions{}); err == nil {
		s.Reports = append(s.Reports, power.Report())
		gap := table.Spread.Format(power.Detectable.Estimate)
		detectable = " A gap between leaders must be about " + gap + " to show reliably."
		s.Cannot = append(s.Cannot, "Reliably show a gap of less than about "+gap+" between two leaders.")
	}

	contenders := board.Contenders()
	s.Status = grade(contenders > 1, board.Entries[len(board.Entries)/2].CouldBeFirst())
	if pairs.All.Holm > 0 {
		s.Can = append(s.Can, fmt.Sprintf("Tell apart %s of the %s of systems.", words.Int(pairs.All.Holm), words.Count(pairs.All.Of, "pair")))
	}
	if contenders == 1 {
		s.Verdict = "The first system is shown to be ahead of every other." + detectable
		s.Can = append(s.Can, fmt.Sprintf("Name %s as the best on items like these.", board.Entries[0].System))
		return nil
	}
	which := "the " + words.Count(len(board.Entries), "system")
	if contenders < len(board.Entries) {
		which = words.Int(contenders) + " of " + which
	}
	s.Verdict = "Any of " + which + " could be the best." + detectable
	s.Cannot = append(s.Cannot, fmt.Sprintf("Name one best system: any of %d could be.", contenders))
	return nil
}

const (
	highScore, saturatedScore   = 0.8, 0.9
	fewSeparate, tooFewSeparate = 0.5, 0.2
)

var saturationTopic = topic{
	Section{
		ID: "saturation", Title: "Saturation", Question: "Is there room at the top?",
		Rule: fmt.Sprintf("Warn if the best score is %g%% or more, or under %g%% of the items separate the leaders. Fail at %g%%, or under %g%%.",
			100*highScore, 100*fewSeparate, 100*saturatedScore, 100*tooFewSeparate),
		Advice: "Add harder items, or move to a harder set, before ranking newer systems.",
	},
	assessSaturation,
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
	s.Status = grade(best >= highScore || separating < fewSeparate, best >= saturatedScore || separating < tooFewSeparate)
	score := show.Range(stats.Value{Estimate: best, Interval: *result.Best.Interval}, table.Percent)
	s.Verdict = fmt.Sprintf("The best score is %s, and %s of the items separate the top %d.", score, table.Percent.Format(separating), result.Leaders)
	switch {
	case best >= highScore:
		s.Cannot = append(s.Cannot, fmt.Sprintf("Show much more progress: the best score is already %s.", score))
	case separating < fewSeparate:
		s.Cannot = append(s.Cannot, fmt.Sprintf("Bring most items to bear at the top: only %s of %s separate the leaders.",
			words.Int(result.Separating), words.Int(result.Items())))
	default:
		s.Can = append(s.Can, fmt.Sprintf("Leave room for progress: the best score is %s.", score))
	}
	return nil
}
