// Package card sums up, in eleven sections, what a benchmark's scores can and
// cannot support. The sections and their rules are assay's own.
package card

import (
	"context"
	"sync"

	"github.com/assay-kernel/assay/stdlib/agreement"
	"github.com/assay-kernel/assay/stdlib/compare"
	"github.com/assay-kernel/assay/stdlib/contamination"
	"github.com/assay-kernel/assay/stdlib/defects"
	"github.com/assay-kernel/assay/stdlib/describe"
	"github.com/assay-kernel/assay/stdlib/dimensions"
	"github.com/assay-kernel/assay/stdlib/irt"
	"github.com/assay-kernel/assay/stdlib/probe"
	"github.com/assay-kernel/assay/stdlib/progress"
	"github.com/assay-kernel/assay/stdlib/report"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/words"
)

// Status is how a section ends.
type Status string

// The statuses. NotAssessed never counts as a pass.
const (
	Pass        Status = "pass"
	Warn        Status = "warn"
	Fail        Status = "fail"
	NotAssessed Status = "not assessed"
)

// Options tunes a card. The zero value is the default.
type Options struct {
	Seed uint64 // of the simulations behind the tests of items and dimensions
	// AsOf is a date, such as "2026-10-01", by which to judge whether the board is stale.
	AsOf string
	// Contamination chooses the exposed items, if not by the systems' cutoffs.
	Contamination contamination.Options

	// What the responses cannot tell. Without these, their sections are not assessed.
	Defects   defects.Source
	MergeGap  agreement.MergeSource
	Agreement agreement.Result
	Probes    probe.Source
}

// Card is the validity card of one set of responses.
type Card struct {
	Data       string // the responses' label
	Headline   string // their size and best score
	Provenance responses.Provenance
	Options    Options
	Origin     Origin
	Sections   []Section
}

// Section answers one question about the benchmark.
type Section struct {
	ID       string `json:"id"`
	Title    string `json:"title"`
	Question string `json:"question"`
	Status   Status `json:"status"`
	Verdict  string `json:"verdict"`          // why it has that status; if not assessed, what would settle it
	Rule     string `json:"rule"`             // that gave the status
	Advice   string `json:"advice,omitempty"` // what to do about a warning or a failure
	// Can and Cannot complete "These results can ..." and "They cannot ...".
	Can     []string         `json:"can,omitempty"`
	Cannot  []string         `json:"cannot,omitempty"`
	Reports []*report.Report `json:"reports"`
}

// evidence is the responses, with the analyses that several sections share.
type evidence struct {
	m       *responses.Responses
	options Options
	summary *describe.Summary
	counts  *report.Report // of the summary
	board   func() (*compare.Leaderboard, error)
	fit     func() (*irt.Result, error)
	traits  func() (*dimensions.Result, error)
}

// Make computes the card. A section that cannot be computed says why and does
// not stop the others, so the only error is the context's.
func Make(ctx context.Context, m *responses.Responses, options Options) (*Card, error) {
	quiet := progress.With(ctx, nil)
	e := &evidence{
		m: m, options: options, summary: describe.Summarise(m),
		board: sync.OnceValues(func() (*compare.Leaderboard, error) { return compare.Rank(quiet, m) }),
		fit:   sync.OnceValues(func() (*irt.Result, error) { return irt.Fit(quiet, m, irt.Options{}) }),
	}
	e.traits = sync.OnceValues(func() (*dimensions.Result, error) {
		fit, err := e.fit()
		if err != nil {
			return nil, err
		}
		return dimensions.Test(quiet, m, dimensions.Options{Fit: fit, Seed: options.Seed})
	})
	e.counts = e.summary.Report()
	c := &Card{Data: m.Label(), Headline: e.counts.Finding, Provenance: m.Provenance(), Options: options}

	const label = "Making the card"
	defer progress.Report(ctx, label, len(topics), len(topics))
	for done, t := range topics {
		progress.Report(ctx, label, done, len(topics))
		section := t.Section
		section.Status, section.Reports = Pass, []*report.Report{}
		if err := t.assess(quiet, e, &section); err != nil {
			section.Status, section.Verdict = NotAssessed, words.Sentence(err.Error())
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if section.Status == Pass || section.Status == NotAssessed {
			section.Advice = ""
		}
		c.Sections = append(c.Sections, section)
	}
	return c, nil
}

// Section returns the section with the given id, such as "precision".
func (c *Card) Section(id string) (Section, error) {
	var ids []string
	for _, section := range c.Sections {
		if section.ID == id {
			return section, nil
		}
		ids = append(ids, section.ID)
	}
	return Section{}, words.NotFound("section", id, ids)
}

func grade(warn, fail bool) Status {
	switch {
	case fail:
		return Fail
	case warn:
		return Warn
	}
	return Pass
}
