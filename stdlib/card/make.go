package card

import (
	"cmp"
	"context"
	"sync"

	"github.com/assay-kernel/assay/stdlib/compare"
	"github.com/assay-kernel/assay/stdlib/describe"
	"github.com/assay-kernel/assay/stdlib/internal/meter"
	"github.com/assay-kernel/assay/stdlib/internal/parallel"
	"github.com/assay-kernel/assay/stdlib/irt"
	"github.com/assay-kernel/assay/stdlib/progress"
	"github.com/assay-kernel/assay/stdlib/report"
	"github.com/assay-kernel/assay/stdlib/responses"
)

// evidence is the responses, with the analyses that several sections share.
type evidence struct {
	m       *responses.Responses
	options Options
	summary *describe.Summary
	counts  *report.Report // of the summary
	board   func() (*compare.Leaderboard, error)
	fit     func() (*irt.Result, error)
	// ifFailed is the same with the missing results as failures, or nil if there are none.
	ifFailed *evidence
}

func gather(ctx context.Context, m *responses.Responses, options Options) *evidence {
	return &evidence{
		m: m, options: options,
		board: sync.OnceValues(func() (*compare.Leaderboard, error) { return compare.Rank(ctx, m) }),
		fit:   sync.OnceValues(func() (*irt.Result, error) { return irt.Fit(ctx, m, irt.Options{}) }),
	}
}

func (e *evidence) limit(name string) float64 { return e.options.Thresholds.value(name) }

// Make computes the card. A section that cannot be computed says why and does
// not stop the others, so an error is the options' or the context's.
func Make(ctx context.Context, m *responses.Responses, options Options) (*Card, error) {
	asked, err := chosen(options.Only)
	if err = cmp.Or(err, options.check()); err != nil {
		return nil, err
	}
	if options.Tasks != nil {
		if err := options.Tasks.Texts().CheckItems(m.ItemIDs()); err != nil {
			return nil, err
		}
	}
	quiet := progress.With(ctx, nil)
	e := gather(quiet, m, options)
	if failed := m.IfFailed(); failed != nil {
		e.ifFailed = gather(quiet, failed, options)
	}
	e.summary = describe.Summarise(m)
	e.counts = e.summary.Report()
	c := &Card{Data: m.Label(), Headline: e.counts.Finding, Provenance: m.Provenance(), Options: options, Sections: make([]Section, len(asked))}

	total := 0.0
	for _, t := range asked {
		total += t.cost(e)
	}
	bar := meter.New(ctx, "Making the card", total)
	defer bar.Close()
	err = parallel.For(ctx, len(asked), func(at int) error {
		c.Sections[at] = asked[at].section(bar, e)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

// weight is about how long a section takes, beside the others.
func (t topic) weight() float64 { return max(1, t.slowness) }

// cost counts a section twice if it is assessed again with the missing results as failures.
func (t topic) cost(e *evidence) float64 {
	if e.ifFailed != nil && !t.ignoresGaps {
		return 2 * t.weight()
	}
	return t.weight()
}
