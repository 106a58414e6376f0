// Package totals holds published scores that come without per-item results.
package totals

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/assay-kernel/assay/stdlib/internal/need"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/stats"
	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/words"
)

// Label is what a report says of data that are only totals.
const Label = "published totals"

// Total is one system's published score.
type Total struct {
	System               string  // its name
	Score                float64 // from 0 to 1
	Items                int     // distinct items, however often each was run
	Model, Agent, Effort string  // for separating their effects; may be empty
	Cost                 float64 // of one attempt at one item; 0 if unknown
}

// Value returns the score with the exact interval for one run of each item.
// Repeated runs would narrow it by an amount that a total does not show.
func (t Total) Value() stats.Value {
	return stats.Value{Estimate: t.Score, Interval: stats.ClopperPearson(t.Score*float64(t.Items), float64(t.Items))}
}

// Check says what is wrong with a total, if anything.
func (t Total) Check() error {
	switch {
	case !(t.Score >= 0 && t.Score <= 1):
		return fmt.Errorf("the score of %q is %v; write it as a fraction from 0 to 1", t.System, t.Score)
	case t.Items < 1:
		return fmt.Errorf("the score of %q rests on no items; give their number", t.System)
	case !(t.Cost >= 0) || math.IsInf(t.Cost, 0):
		return fmt.Errorf("the cost of %q is %v; give an amount, or leave it empty", t.System, t.Cost)
	}
	return nil
}

// Read takes totals from a table with the columns system, items and score (or
// published_score), and optionally model, agent, effort and cost. Without a system column, those
// three make the name.
func Read(t *table.Table) ([]Total, error) {
	name := "score"
	if slices.Contains(t.Names(), responses.PublishedColumn) && !slices.Contains(t.Names(), name) {
		name = responses.PublishedColumn
	}
	scores, err := need.Numbers(t, name, "a fraction from 0 to 1")
	if err != nil {
		return nil, err
	}
	items, err := need.Numbers(t, "items", "how many distinct items the score rests on")
	if err != nil {
		return nil, err
	}
	costs := make([]float64, t.Len())
	if _, ok := t.Lookup("cost"); ok {
		if costs, err = need.Numbers(t, "cost", "of one attempt at one item"); err != nil {
			return nil, err
		}
	}
	names, models, agents, efforts := need.Texts(t, responses.SystemColumn), need.Texts(t, "model"), need.Texts(t, "agent"), need.Texts(t, "effort")
	all, seen := make([]Total, t.Len()), map[string]bool{"": true}
	for row := range all {
		parts := slices.DeleteFunc([]string{models[row], agents[row], efforts[row]}, func(part string) bool { return part == "" })
		total := Total{System: cmp.Or(names[row], strings.Join(parts, "/")), Score: scores[row], Model: models[row], Agent: agents[row], Effort: efforts[row]}
		if seen[total.System] {
			return nil, fmt.Errorf("row %d: the name %q is empty or used twice; give each row its own in a column \"system\"", row+1, total.System)
		}
		if items[row] >= 1 && items[row] <= math.MaxInt32 {
			total.Items = int(items[row])
		}
		if !math.IsNaN(costs[row]) {
			total.Cost = costs[row]
		}
		if err := total.Check(); err != nil {
			return nil, fmt.Errorf("row %d: %w", row+1, err)
		}
		all[row], seen[total.System] = total, true
	}
	return all, nil
}

// Find returns the total of the system named.
func Find(all []Total, system string) (Total, error) {
	names := table.Each(all, func(t Total) string { return t.System })
	if at := slices.Index(names, system); at >= 0 {
		return all[at], nil
	}
	return Total{}, words.NotFound("system", system, names)
}
