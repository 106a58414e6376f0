package agreement

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/assay-kernel/assay/stdlib/internal/need"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/stats"
	"github.com/assay-kernel/assay/stdlib/table"
)

// Reviews count maintainers' decisions on a system's patches, and on patches by
// people that had really been merged.
type Reviews struct {
	// Automated names the program, if one gave the verdicts in the maintainers' place.
	Automated string
	leftOut   int // patches that the program failed to review

	Patches       int // by systems, whether they passed the tests or not
	Passed        int // the tests
	Merged        int // of those that passed
	MergedFailing int // of those that did not

	HumanPatches int            // by people, which give the baseline
	HumanMerged  int            // of those
	Reasons      map[string]int // for rejecting patches that passed

	Source string // names the reviews in the report

	rows  *table.Table
	items []string // that the systems' patches are for, if known
	// byItem holds each patch's outcome, where several patches share an item.
	byItem []decision
}

type decision struct {
	passed, merged float64
	item           int
}

// ReadReviews counts a table with a row for each patch. Its columns are passed
// and merged, and optionally item, reason, and human for the baseline patches. A
// patch that failed the tests and was not reviewed counts as rejected.
func ReadReviews(t *table.Table) (r Reviews, err error) {
	r.rows = t
	passed, err := need.Flags(t, "passed", "whether the patch passed the tests")
	if err != nil {
		return r, err
	}
	merged, err := need.Flags(t, "merged", "whether a maintainer would merge it")
	if err != nil {
		return r, err
	}
	human := make([]float64, t.Len())
	if _, ok := t.Lookup("human"); ok {
		if human, err = need.Flags(t, "human", ""); err != nil {
			return r, err
		}
	}
	failures, err := r.readAutomated(t)
	if err != nil {
		return r, err
	}
	r.Reasons = map[string]int{}
	reasons, items, numbers := need.Texts(t, "reason"), need.Texts(t, responses.ItemColumn), map[string]int{}
	for row, id := range items {
		if failures[row] != "" {
			r.leftOut++
			continue
		}
		d := decision{passed[row], merged[row], row}
		if d.passed == 0 && math.IsNaN(d.merged) && human[row] != 1 {
			d.merged = 0
		}
		switch {
		case math.IsNaN(d.merged) || math.IsNaN(d.passed) && human[row] != 1:
			return r, fmt.Errorf("row %d: passed or merged is empty; fill it in, or give counts if only a sample was reviewed", row+1)
		case human[row] == 1:
			r.HumanPatches, r.HumanMerged = r.HumanPatches+1, r.HumanMerged+int(d.merged)
			continue
		case d.passed > d.merged && reasons[row] != "":
			r.Reasons[reasons[row]]++
		}
		if first, seen := numbers[id]; seen && id != "" {
			d.item = first
		} else if id != "" {
			r.items = append(r.items, id)
		}
		numbers[id], r.byItem = d.item, append(r.byItem, d)
		r.Patches, r.Passed = r.Patches+1, r.Passed+int(d.passed)
		r.Merged, r.MergedFailing = r.Merged+int(d.passed*d.merged), r.MergedFailing+int((1-d.passed)*d.merged)
	}
	return r, nil
}

// ItemIDs returns the items that the systems' patches are for, if a table named them.
func (r Reviews) ItemIDs() []string { return slices.Clone(r.items) }

// Rows returns the table that the reviews were read from, or nil for counts.
func (r Reviews) Rows() *table.Table { return r.rows }

// Reason is one ground for rejecting patches that passed.
type Reason struct {
	Reason  string
	Patches int
}

// MergeGap is how far the automatic score lies above the maintainers'.
type MergeGap struct {
	Reviews                   Reviews
	Score, Accepted, Baseline stats.Value // the shares that pass, that are merged, and of human patches merged
	Rejected                  stats.Value // of the patches that passed
	// Gap is Score - Accepted, and Scaled is Score - Accepted/Baseline. Both are
	// unknown if only patches that passed are given.
	Gap, Scaled stats.Value
	Reasons     []Reason
}

// MergeSource is a [MergeGap], or a value that wraps one.
type MergeSource interface{ Raw() *MergeGap }

// Raw returns the result itself.
func (g *MergeGap) Raw() *MergeGap { return g }

// Merge sets the tests' verdicts against the maintainers'.
func Merge(r Reviews) (*MergeGap, error) {
	if min(r.Merged, r.MergedFailing, r.HumanMerged) < 0 || r.Merged > r.Passed || r.MergedFailing > r.Patches-r.Passed || r.HumanMerged > r.HumanPatches {
		return nil, errors.New("these counts cannot be; give Merged ≤ Passed ≤ Patches, MergedFailing ≤ Patches - Passed and HumanMerged ≤ HumanPatches")
	}
	if r.Passed == 0 {
		return nil, fmt.Errorf("%w: no patch by a system passed the tests; at least one is needed", responses.ErrTooFew)
	}
	g := &MergeGap{Reviews: r, Gap: stats.Unknown(), Scaled: stats.Unknown(), Baseline: stats.Unknown()}
	rate := func(k, n int, of func(decision) float64) stats.Value {
		worth := r.worth(of)
		return stats.Value{Estimate: float64(k) / float64(n), Interval: stats.ClopperPearson(worth*float64(k), worth*float64(n))}
	}
	rejected := r.Passed - r.Merged
	g.Score = rate(r.Passed, r.Patches, func(d decision) float64 { return d.passed })
	g.Accepted = rate(r.Merged+r.MergedFailing, r.Patches, func(d decision) float64 { return d.merged })
	g.Rejected = rate(rejected, r.Passed, func(d decision) float64 { return d.passed * (d.merged - float64(r.Merged)/float64(r.Passed)) })
	if r.HumanPatches > 0 {
		g.Baseline = stats.Rate(r.HumanMerged, r.HumanPatches)
	}
	if r.Passed < r.Patches {
		worth := r.worth(func(d decision) float64 { return d.passed - d.merged })
		g.Gap.Estimate = float64(rejected-r.MergedFailing) / float64(r.Patches)
		g.Gap.Interval = stats.TangoEffective(worth*float64(rejected), worth*float64(r.MergedFailing), worth*float64(r.Patches))
		if r.HumanMerged > 0 {
			g.Scaled = g.scale()
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(r.Reasons)) {
		if n := r.Reasons[reason]; n < 0 || n > rejected {
			return nil, fmt.Errorf("%d patches cannot have been rejected for %q, as %d passed and were rejected", n, reason, rejected)
		}
		g.Reasons = append(g.Reasons, Reason{reason, r.Reasons[reason]})
	}
	slices.SortStableFunc(g.Reasons, func(a, b Reason) int { return cmp.Compare(b.Patches, a.Patches) })
	return g, nil
}

// worth is how many independent patches each one is worth for the mean of a
// value, given that patches for one item are alike: at most 1.
func (r Reviews) worth(of func(decision) float64) float64 {
	if len(r.byItem) < 2 {
		return 1
	}
	values := table.Each(r.byItem, of)
	plain, clustered := stats.Mean(values), stats.ClusteredMean(values, table.Each(r.byItem, func(d decision) int { return d.item }))
	if !plain.Informative() || !clustered.Informative() {
		return 1
	}
	return min(1, math.Pow((plain.Interval().High-plain.Mean)/(clustered.Interval().High-plain.Mean), 2))
}

// scale adds the baseline's uncertainty to that of the mean of passed - merged/baseline.
func (g *MergeGap) scale() stats.Value {
	r, h, score, accepted := g.Reviews, g.Baseline, g.Score.Estimate, g.Accepted.Estimate
	n, estimate := float64(r.Patches), score-accepted/h.Estimate
	variance := score - 2*float64(r.Merged)/n/h.Estimate + accepted/(h.Estimate*h.Estimate) - estimate*estimate
	n *= r.worth(func(d decision) float64 { return d.passed - d.merged/h.Estimate })
	margin := stats.Z*math.Sqrt(max(0, variance)/n) + 1/n // the last for continuity
	return stats.WeightedSum([]float64{1, -accepted},
		stats.Value{Estimate: score, Interval: stats.Interval{Low: score - margin, High: score + margin}},
		stats.Value{Estimate: 1 / h.Estimate, Interval: stats.Interval{Low: 1 / h.High, High: 1 / h.Low}})
}

// Fairest returns the scaled gap if there is a human baseline, or else the raw one.
func (g *MergeGap) Fairest() stats.Value {
	if g.Scaled.Known() {
		return g.Scaled
	}
	return g.Gap
}
