package card

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/assay-kernel/assay/stdlib/agreement"
	"github.com/assay-kernel/assay/stdlib/describe"
	"github.com/assay-kernel/assay/stdlib/difference"
	"github.com/assay-kernel/assay/stdlib/internal/latent"
	"github.com/assay-kernel/assay/stdlib/irt"
	"github.com/assay-kernel/assay/stdlib/report"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/table"
)

// A correction is a change to figures that an earlier edition got wrong. Nothing else
// may make an earlier edition's card differ. docs/verify.md lists them for users.
type correction struct {
	edition int    // the first to have it
	what    string // completes "assay now ..."
	// applies is false where the figures are as they were.
	applies func(remade) bool
	// figures are those that may differ: a report's ("irt"), a figure or a table ("irt/items"),
	// or one member or column of that ("irt/items/difficulty"). "*" is all of them.
	figures []string
	// sections are those whose status and sentences may differ, or "*". With withFigures,
	// they may only where one of the figures does.
	sections    []string
	withFigures bool
	// sentences are the sections whose sentences may differ, but not their status.
	sentences []string
	// onlyWidens is for a correction that never narrows an interval.
	onlyWidens bool
}

var corrections = []correction{{
	edition: 2, what: "reads these files otherwise: it keeps apart set-ups and items that differ, matches those that do not, and leaves out results that a file marks as invalid",
	applies: remade.isReadOtherwise, figures: []string{"*"}, sections: []string{"*"},
}, {
	edition: 2, what: "uses every observed result where some are missing, and ranks systems that ran different items on adjusted scores",
	applies: func(r remade) bool { return hasGaps(r.m) },
	figures: []string{
		"describe/best_score", "leaderboard/best_score", "leaderboard/contenders",
		"leaderboard/systems/rank", "leaderboard/systems/rank_low", "leaderboard/systems/rank_high",
		"reliability", "variance", "pairs", "power", "irt/items/difficulty_low", "irt/items/difficulty_high", "saturation", "history",
		"sensitivity", "effects", "frontier/on_frontier", "frontier/best_score", "frontier/best_cost", "frontier/systems/on_frontier", "frontier/systems/redraws_on", "agreement",
	},
	sections:  []string{"provenance", "precision", "comparisons", "saturation", "setup", "agreement"},
	sentences: []string{"defects"},
}, {
	edition: 2, what: "allows for missing results when it checks a published score",
	applies: func(r remade) bool {
		_, published := r.m.SystemTable().Lookup(responses.PublishedColumn)
		return published && hasGaps(r.m)
	},
	figures: []string{"conditions/published", "conditions/contradicted"}, sections: []string{"provenance"}, withFigures: true,
}, {
	edition: 2, what: "lists separately the systems that ran too few items in common with the rest, and leaves them out of each analysis",
	applies: func(r remade) bool { return len(r.m.Coverage().Apart()) > 0 },
	figures: []string{
		"conditions", "anomalies", "leaderboard/systems/conf_low", "leaderboard/systems/conf_high", "irt", "suspects", "dimensions", "contamination", "frontier",
	},
	sections: []string{"provenance", "items", "dimensionality", "contamination"},
}, {
	edition: 2, what: "does not judge the number of skills where the items fall into two sets, and too few systems ran both",
	applies: func(r remade) bool {
		section, _ := r.made.Section(dimensionality.id) // if it was not made, it has no status
		return hasGaps(r.m) && section.Status == NotAssessed && len(section.Reports) > 0
	},
	figures: []string{"dimensions/dimensions"}, sections: []string{"dimensionality"},
}, {
	edition: 2, what: "compares with a second benchmark that has missing results on adjusted scores, and only the systems that both rank",
	applies: func(r remade) bool {
		between := agreement.BenchmarksOf(r.made.Options.Agreement)
		if between == nil {
			return false
		}
		second, _ := between.Second()
		return hasGaps(second)
	},
	figures: []string{"agreement"}, sections: []string{"agreement"},
}, {
	edition: 2, what: "allows for rare large differences in a lead that is made of small ones, and gives no standard error to a gap that is the same on every item",
	applies:  func(r remade) bool { return hasFractions(r.m) || hasEvenGap(r.m) },
	figures:  []string{"pairs", "leaderboard/contenders", "leaderboard/systems/rank_low", "leaderboard/systems/rank_high", "effects/contrasts"},
	sections: []string{"precision", "comparisons", "setup"}, withFigures: true,
}, {
	edition: 2, what: "keeps the interval of a drop in score within 100 points",
	applies: func(r remade) bool {
		rows, err := r.table("contamination", "systems")
		if err != nil {
			return false
		}
		low, _ := rows.Lookup("conf_low")
		high, _ := rows.Lookup("conf_high")
		return slices.ContainsFunc(slices.Concat(low.Numbers(), high.Numbers()), func(end float64) bool { return math.Abs(end) >= 1 })
	},
	figures: []string{
		"contamination/systems/conf_low", "contamination/systems/conf_high", "contamination/largest_drop/conf_low", "contamination/largest_drop/conf_high",
	},
	sections: []string{"contamination"}, withFigures: true,
}, {
	edition: 2, what: "raises the upper end of a mean cost's interval where the costs have a long tail",
	applies: func(r remade) bool { return r.report("frontier") != nil },
	figures: []string{"frontier/systems/cost_high", "frontier/best_cost/conf_high"}, onlyWidens: true,
}, {
	edition: 2, what: "widens the interval of a stratified audit in which several strata have one review",
	applies: func(r remade) bool {
		rows, err := r.table("defects", "strata")
		if err != nil {
			return false
		}
		reviewed, _ := rows.Lookup("reviewed")
		return len(slices.DeleteFunc(reviewed.Numbers(), func(n float64) bool { return n != 1 })) > 1
	},
	figures: []string{"defects/rate/conf_low", "defects/rate/conf_high", "defects/plan"}, sections: []string{"defects"}, withFigures: true, onlyWidens: true,
}, {
	edition: 2, what: "counts the patches on which an automated reviewer gave no verdict",
	applies: func(r remade) bool {
		if r.made.Options.MergeGap == nil || r.made.Options.MergeGap.Raw().Reviews.Rows() == nil {
			return false
		}
		failures, ok := r.made.Options.MergeGap.Raw().Reviews.Rows().Lookup("error")
		return ok && len(failures.Levels()) > 0
	},
	figures: []string{"merge_gap"}, sections: []string{"agreement"}, withFigures: true,
}, {
	edition: 2, what: "avoids false alarms in the tests of items and dimensions where there are over ten items for each system",
	applies: func(r remade) bool {
		matrix := latent.ReadAll(r.m).Varying()
		if copies := r.figure("dimensions", "near_copies"); copies > 0 { // which the test leaves out
			matrix = matrix.Rows(table.Sequence(len(matrix.Systems) - int(copies)))
		}
		return matrix.Width() > 0
	},
	figures:  []string{"suspects/expected_by_chance", "suspects/p_value", "suspects/excess", "dimensions/p_value", "dimensions/ratio", "dimensions/ratio_with_copies"},
	sections: []string{"items", "dimensionality"}, withFigures: true,
}, {
	edition: 2, what: "runs fewer simulations on large data, and counts their dimensions on a sample of the items",
	applies:  func(r remade) bool { return latent.ReadAll(r.m).Varying().Effort() < 1 },
	figures:  []string{"suspects/expected_by_chance", "suspects/p_value", "suspects/excess", "dimensions"},
	sections: []string{"items", "dimensionality"}, withFigures: true,
}, {
	edition: 2, what: "reaches the maximum of an item response fit to large data where it stopped short",
	applies: func(r remade) bool {
		if latent.ReadAll(r.m).Varying().Effort() == 1 {
			return false
		}
		fit, err := irt.Fit(context.Background(), r.m, irt.Options{})
		return err == nil && fit.Cycles > latent.SlowCycles
	},
	figures: []string{"irt", "suspects", "dimensions", "anomalies/near_copies"}, sections: []string{"items", "dimensionality"}, withFigures: true,
}}

// remade is what a correction's condition can ask about.
type remade struct {
	saved *Saved
	made  *Card
	m     *responses.Responses
}

func (r remade) report(analysis string) *report.Report {
	for _, s := range r.made.Sections {
		for _, found := range s.Reports {
			if found.Analysis == analysis {
				return found
			}
		}
	}
	return nil
}

func (r remade) figure(analysis, name string) float64 {
	if found := r.report(analysis); found != nil {
		if f, err := found.Figure(name); err == nil {
			return f.Estimate
		}
	}
	return math.NaN()
}

func (r remade) table(analysis, name string) (*table.Table, error) {
	return cmp.Or(r.report(analysis), &report.Report{}).Table(name)
}

// isReadOtherwise holds if a user's files give other counts than the card's, and are of a
// kind whose reading has changed: a tool's output, a table of which the reader now says
// something else, or one with invisible characters in its names.
func (r remade) isReadOtherwise() bool {
	was, is := r.saved.Provenance, r.m.Provenance()
	if data := r.saved.Options.Data; !strings.HasPrefix(data, InputsFolder) || path.Ext(data) == ".parquet" && was.Layout == is.Layout {
		return false
	}
	isInvisible := func(letter rune) bool { return letter != ' ' && unicode.In(letter, unicode.Zs, unicode.Cf) }
	if strings.Contains(was.Layout, " table") && was.Layout == is.Layout && slices.Equal(was.Notes, is.Notes) && !bytes.ContainsFunc(r.saved.JSON, isInvisible) {
		return false
	}
	// Reading otherwise changes both the totals and some system's row, and an altered figure only one.
	saved := r.saved.reports()
	countsDiffer := slices.ContainsFunc(describe.Summarise(r.m).Report().Figures, func(f report.Figure) bool {
		_, ok := saved["describe"].Figures[f.Name]
		return ok && f.Name != "best_score" && !difference.Close(saved["describe"].estimate(f.Name), f.Estimate)
	})
	board := saved["leaderboard"].Tables["systems"]
	return countsDiffer && (len(board) != r.m.NumSystems() || slices.ContainsFunc(board, func(row savedRow) bool {
		system := slices.Index(r.m.SystemIDs(), row.text("system"))
		if system < 0 {
			return true
		}
		score, items := r.m.Score(system)
		return !difference.Close(row.number("score"), score) || row.number("items") != float64(items)
	}))
}

func hasGaps(m *responses.Responses) bool {
	missing, errored := m.Gaps()
	return missing+errored > 0 || m.IfFailed() != nil
}

func hasFractions(m *responses.Responses) bool {
	return slices.ContainsFunc(table.Sequence(m.NumSystems()), func(system int) bool {
		return slices.ContainsFunc(m.Attempted(system), func(x float64) bool { return x != 0 && x != 1 })
	})
}

// hasEvenGap reports whether two systems differ by the same on every item.
func hasEvenGap(m *responses.Responses) bool {
	for a := range m.NumSystems() {
		for b := range a {
			item := 1
			for item < m.NumItems() && m.Mean(a, item)-m.Mean(b, item) == m.Mean(a, 0)-m.Mean(b, 0) {
				item++
			}
			if item >= m.NumItems() {
				return true
			}
		}
	}
	return false
}
