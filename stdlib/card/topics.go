package card

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-kernel/assay/stdlib/internal/meter"
	"github.com/assay-kernel/assay/stdlib/internal/show"
	"github.com/assay-kernel/assay/stdlib/report"
	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/words"
)

// A topic is a section before it is assessed.
type topic struct {
	id, title, question string
	rule                string // with a {name} for each threshold
	// If the section is not settled, unknown completes "These data cannot tell ...", and
	// step completes "The most useful next step is to ...".
	unknown, step string
	failure       string // completes "Because ..."
	// The advice after a pass, after a warning or a failure, and when not assessed.
	keep, mend, settle string
	// assess adds the reports, and gives the status, the verdict and the claims. It
	// may give advice that fits better than the topic's. An error says why the
	// section is not assessed.
	assess func(context.Context, *evidence, *Section) error
	// ignoresGaps is set if counting the missing results as failures is no test of the status.
	ignoresGaps bool
	// slowness is how many times as long as most sections it takes, if it simulates.
	slowness float64
}

// topics are in the card's order.
var topics = []topic{
	provenance.ignoringGaps(), precision, comparisons, items, dimensionality, saturationTopic,
	contaminationTopic, defectsTopic.ignoringGaps(), grader.ignoringGaps(), setup, agreementTopic.ignoringGaps(),
}

func (t topic) ignoringGaps() topic {
	t.ignoresGaps = true
	return t
}

// SectionIDs lists the sections, in the card's order.
func SectionIDs() []string { return table.Each(topics, func(t topic) string { return t.id }) }

// chosen returns the topics with the given ids, or all if there are none.
func chosen(ids []string) ([]topic, error) {
	for _, id := range ids {
		if !slices.Contains(SectionIDs(), id) {
			return nil, words.NotFound("section", id, SectionIDs())
		}
	}
	return slices.DeleteFunc(slices.Clone(topics), func(t topic) bool { return len(ids) > 0 && !slices.Contains(ids, t.id) }), nil
}

func (t topic) section(bar *meter.Meter, e *evidence) Section {
	ctx, finish := bar.Part(t.weight())
	defer finish()
	s := Section{ID: t.id, Title: t.title, Question: t.question, Rule: e.options.Thresholds.fill(t.rule), Reports: []*report.Report{}, digest: &digest{}}
	advice := t.mend
	if err := t.try(ctx, e, &s); err != nil {
		s.Status, s.Verdict, s.Can, advice = NotAssessed, words.Sentence(err.Error()), nil, t.settle
		s.digest = &digest{ranking: s.digest.ranking}
		if errors.Is(err, errFault) {
			s.Cannot = nil
			s.Advice = "Report this to assay's maintainers, with the data if you can. The other sections are not affected."
		}
	} else if s.Status == Pass {
		advice = t.keep
	}
	if s.Advice == "" {
		s.Advice = advice
	}
	if e.ifFailed != nil && !t.ignoresGaps && s.Status != NotAssessed {
		s.setBeside(t.section(bar, e.ifFailed).Status)
	}
	return s
}

// setBeside takes the status that the section would have if the missing results
// counted as failures. If that is worse, the section supports no claim.
func (s *Section) setBeside(ifFailed Status) {
	if ifFailed == s.Status || ifFailed == NotAssessed {
		return
	}
	s.Verdict += show.IfFailed(fmt.Sprintf("this section's status is %q instead", ifFailed))
	if s.Status == Pass || ifFailed == Fail {
		s.Can = nil
		s.digest.doubt()
		s.cannot("Settle the question of %s: its status would be %q if the missing results counted as failures.", strings.ToLower(s.Title), ifFailed)
	}
}

var errFault = errors.New("a fault in assay stopped this section")

func (t topic) try(ctx context.Context, e *evidence, s *Section) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("%w: %v", errFault, value)
		}
	}()
	return t.assess(ctx, e, s)
}

func (s *Section) grade(warn, fail bool) {
	switch {
	case fail:
		s.Status = Fail
	case warn:
		s.Status = Warn
	default:
		s.Status = Pass
	}
}

// can and cannot add a claim, written as "Lead: evidence." The lead is shown
// in bold, and may be all that is read, so it must be true without the evidence.
func (s *Section) can(format string, args ...any) {
	s.Can = append(s.Can, fmt.Sprintf(format, args...))
}

func (s *Section) cannot(format string, args ...any) {
	s.Cannot = append(s.Cannot, fmt.Sprintf(format, args...))
}

// say adds a sentence to the verdict.
func (s *Section) say(format string, args ...any) {
	if s.Verdict != "" {
		s.Verdict += " "
	}
	s.Verdict += words.Sentence(fmt.Sprintf(format, args...))
}

// inPoints writes the size of a gap between two scores.
func inPoints(gap float64) string { return fmt.Sprintf("%.1f points", 100*gap) }
