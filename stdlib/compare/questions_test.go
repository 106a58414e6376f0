package compare_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/assay-kernel/assay/stdlib/compare"
	"github.com/assay-kernel/assay/stdlib/internal/fixture"
	"github.com/assay-kernel/assay/stdlib/simulate"
	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/totals"
)

// The expected values are R's friedman.test and p.adjust.
func TestCochranAndAllPairs(t *testing.T) {
	want := fixture.Expected[struct {
		Pairs []map[string]any
		Q     float64 `json:"cochran_q"`
		P     float64
	}](t, "testdata/mcnemar_cochran.json")
	board := rank(t, fixture.File(t, "testdata/paired.csv"))
	groups := fixture.Must(board.Groups())
	relative(t, "Q", groups.Q, want.Q)
	relative(t, "p", groups.PValue, want.P)
	// After Holm's correction, D and E differ from A and B, and C from none.
	if !slices.Equal(groups.Of, []int{1, 1, 1, 2, 2}) {
		t.Errorf("groups %v", groups.Of)
	}
	joint := table.Each(board.Simultaneous().Entries, func(e compare.Entry) [2]int { return [2]int{e.RankLow, e.RankHigh} })
	if !slices.Equal(joint, [][2]int{{1, 3}, {1, 3}, {1, 5}, {3, 5}, {3, 5}}) {
		t.Errorf("simultaneous ranks %v", joint)
	}

	pairs := board.AllPairs()
	for _, pair := range want.Pairs {
		both := fmt.Sprintf("[%q, %q]", pair["first"], pair["second"])
		rows, _, err := pairs.Where("first in " + both + " and second in " + both)
		if err != nil || len(rows) != 1 {
			t.Fatalf("%s: rows %v, %v", both, rows, err)
		}
		for ours, theirs := range map[string]string{"p_value": "p_exact", "p_holm": "p_holm", "p_bh": "p_bh"} {
			relative(t, ours, fixture.Must(pairs.Column(ours)).Number(rows[0]), pair[theirs].(float64))
		}
	}
}

func TestAllPairsAgreeWithCompare(t *testing.T) {
	m := fixture.Must(simulate.New(simulate.Options{Systems: 21, Items: 150, Runs: 3, Missing: 0.1})).Responses
	columns := rank(t, m).AllPairs().Columns()
	for row := range 21 * 20 / 2 {
		want := systems(t, m, columns[0].Text(row), columns[1].Text(row))
		fixture.Near(t, "difference", columns[2].Number(row), want.Difference, 1e-12)
		relative(t, "p", columns[3].Number(row), want.PValue)
	}
}

// Holm's correction of two p-values doubles the smaller, and leaves the larger no less than that.
func TestAllPairsCorrectEachSystemsOwnComparisons(t *testing.T) {
	pairs := rank(t, fixture.Must(simulate.New(simulate.Options{Systems: 3, Items: 30, Seed: 2})).Responses).AllPairs()
	column := func(name string) []float64 {
		c, _ := pairs.Lookup(name)
		return c.Numbers()
	}
	p, first, second := column("p_value"), column("p_holm_first"), column("p_holm_second")
	holm := func(own, other float64) float64 { return min(1, max(own, 2*min(own, other))) }
	// The rows are systems 1 and 2, 1 and 3, and 2 and 3.
	for row, others := range [][2]int{{1, 2}, {0, 2}, {0, 1}} {
		relative(t, "for the first system", first[row], holm(p[row], p[others[0]]))
		relative(t, "for the second system", second[row], holm(p[row], p[others[1]]))
	}
	if slices.Equal(first, second) {
		t.Error("these data do not tell the two columns apart")
	}
}

// The expected values are R's, by choose.
func TestPassAtK(t *testing.T) {
	want := fixture.Expected[struct {
		Systems []struct {
			System string
			Any    []float64 `json:"pass_at_k"`
			All    []float64 `json:"pass_all_k"`
		}
	}](t, "testdata/pass_at_k.json")
	board := rank(t, fixture.File(t, "testdata/runs.csv"))
	for k := 1; k <= 5; k++ {
		got := fixture.Must(board.PassAt(k)).Systems
		for _, w := range want.Systems {
			s := got[slices.IndexFunc(got, func(s compare.SystemTries) bool { return s.System == w.System })]
			fixture.Near(t, "pass@k", s.Any.Estimate, w.Any[k-1], 1e-8)
			fixture.Near(t, "pass^k", s.All.Estimate, w.All[k-1], 1e-8)
		}
	}
	_, err := board.PassAt(6)
	fixture.Refused(t, err, "at most 5")
	_, err = rank(t, fixture.CSV(t, "system,x\na,0.4\n")).PassAt(1)
	fixture.Refused(t, err, "partial credit")
}

// The expected value is SciPy's chi2_contingency, with Yates's correction.
func TestTotals(t *testing.T) {
	all := fixture.Must(totals.Read(fixture.Table(t, "system,score,items\na,0.792,500\nb,0.73,500\n")))
	unpaired := fixture.Must(compare.Totals(all[0], all[1]))
	relative(t, "p", unpaired.PValue, 0.02611566046537685)
	for margin, want := range map[float64]string{0.15: "are within", 0.05: "Cannot tell", 0.001: "more than"} {
		if finding := fixture.Must(unpaired.Within(margin)).Report().Finding; !strings.Contains(finding, want) {
			t.Errorf("margin %v: %s", margin, finding)
		}
	}
	_, err := unpaired.Within(2)
	fixture.Refused(t, err, "write 2 points as 0.02")
	for text, want := range map[string]string{
		"system,score,items\na,79.2,500\n": "as a fraction", "system,score\na,0.5\n": `no column "items"`,
		"system,score,items\na,0.5,\n": "no items", "model,score,items\na,0.5,9\na,0.6,9\n": "used twice",
	} {
		_, err := totals.Read(fixture.Table(t, text))
		fixture.Refused(t, err, want)
	}
}

func TestComparable(t *testing.T) {
	m := fixture.CSV(t, `system,system.agent,system.effort,system.measured_by,system.date,system.fallback,x,y
a,loom,high,Epoch,2025-06-01,false,1,0
b,Loom,high,Epoch,2025-08-01,false,0,1
c,lathe,,Epoch,2024-01-01,true,2/5,
`)
	for other, want := range map[string]string{"b": "[same same same same same same]", "c": "[different different unknown different different different]"} {
		questions := fixture.Must(compare.Comparable(m, "a", other)).Questions
		if got := fmt.Sprint(table.Each(questions, func(q compare.Question) compare.Answer { return q.Answer })); got != want {
			t.Errorf("against %s: %s, want %s", other, got, want)
		}
		warnings := strings.Join(systems(t, m, "a", other).Report().Warnings, " ")
		if strings.Contains(warnings, "differ in the items run, the agent") != (other == "c") {
			t.Errorf("against %s: %s", other, warnings)
		}
	}
}

func TestPowerAgreesWithCompareAndWithItself(t *testing.T) {
	m := fixture.Must(simulate.New(simulate.Options{Systems: 2, Items: 2000, Runs: 2, Affinity: 1})).Responses
	p := fixture.Must(compare.Detect(m, compare.PowerOptions{}))
	fixture.Near(t, "gap in standard errors", p.Detectable.Estimate/systems(t, m, "system-001", "system-002").StdError, 1.96+0.8416, 0.002)

	same := fixture.Must(compare.Detect(m, compare.PowerOptions{Gap: p.Detectable.Estimate * 1.0001}))
	half := fixture.Must(compare.Detect(m, compare.PowerOptions{Gap: p.Detectable.Estimate / 2}))
	fixture.Near(t, "items for that gap", same.ItemsNeeded, 2000, 1)
	fixture.Near(t, "runs for that gap", same.RunsNeeded, 2, 0)
	fixture.Near(t, "items for half of it", half.ItemsNeeded, 8000, 10)
	if !math.IsInf(half.RunsNeeded, 1) {
		t.Errorf("%v runs are said to remove the systems' lasting luck with items", half.RunsNeeded)
	}
	_, err := compare.Detect(m, compare.PowerOptions{Gap: 2})
	fixture.Refused(t, err, "2 points is 0.02")
}

func BenchmarkAllPairs(b *testing.B) {
	for _, runs := range []int{1, 3} {
		b.Run(fmt.Sprintf("1000x10000x%d", runs), func(b *testing.B) {
			m := fixture.Must(simulate.New(simulate.Options{Systems: 1000, Items: 10_000, Runs: runs})).Responses
			for b.Loop() {
				fixture.Must(compare.Rank(b.Context(), m)).AllPairs()
			}
		})
	}
}

// The last system ran as many items as the others, but shares too few with the leader
// for a test to show it behind.
func TestNoContenderIsHidden(t *testing.T) {
	for systems, want := range map[int]string{15: "late ", 40: "late could also be first"} {
		text := "system,item,score\n"
		for item := range 50 {
			text += fmt.Sprintf("best,i%d,%t\nlate,i%d,%t\n", item, item > 1, 50+item, item%5 > 2)
		}
		for cell := range systems * 100 {
			system, item := cell/100, cell%100
			text += fmt.Sprintf("s%d,i%d,%t\n", system, item, (item+system)%2 == 0)
		}
		r := rank(t, fixture.CSV(t, text)).Report()
		if !strings.Contains(r.Text(), want) {
			t.Errorf("%d systems: %s", systems, r.Text())
		}
	}
}

// The differences 1/2, 1/2, 1/2 and -1/2 have a sum of squares of 3/4, to which 1 is added.
func TestOneRunAgainstMany(t *testing.T) {
	m := fixture.CSV(t, "item,once,twice\na,1,1/2\nb,1,1/2\nc,1,1/2\nd,0,1/2\n")
	fixture.Near(t, "standard error", systems(t, m, "once", "twice").StdError, math.Sqrt(1.75/12), 1e-12)
	ample := "item,once,twice\n"
	for item := range 20 {
		ample += fmt.Sprintf("i%d,%d,1/2\n", item, item%2)
	}
	fixture.Near(t, "the plain one, with ten passes and ten failures", systems(t, fixture.CSV(t, ample), "once", "twice").StdError, math.Sqrt(5.0/380), 1e-12)
	if warnings := fmt.Sprint(fixture.Must(fixture.Must(compare.Rank(t.Context(), m)).Groups()).Report().Warnings); !strings.Contains(warnings, "different numbers of times") {
		t.Error(warnings)
	}
}
