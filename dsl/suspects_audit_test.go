package dsl_test

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/assay-kernel/assay/dsl"
	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/testenv"
)

// The table of audits in docs/methods/suspects.md comes from this test, run with -v. It
// holds that page's conclusion: no statistic is a usable detector.
func TestStatisticsAgainstAudits(t *testing.T) {
	testenv.Mirror(t)
	t.Setenv("ASSAY_CACHE", t.TempDir())
	env := dsl.NewEnv(t.Context)
	m := env.Load("swe-bench-verified")
	fit, fourParameters, queue := env.IRT(m), env.IRT(m, dsl.IRTOptions{Model: "4pl"}), env.Suspects(m, dsl.SuspectsOptions{Simulations: 19})
	ids := fit.Items().Texts("item")
	by := func(t *dsl.Table, column string, sign float64) []float64 {
		items, values := t.Texts("item"), append([]float64{0}, t.Numbers(column)...)
		return table.Each(ids, func(id string) float64 { return sign * values[1+slices.Index(items, id)] })
	}
	statistics := []struct {
		name   string
		values []float64
	}{
		{"low pass rate", by(fit.Items(), "pass_rate", -1)},
		{"low item-rest correlation", table.Each(ids, func(id string) float64 { return -itemRest(m, id) })},
		{"misfit in the queue", by(queue.Items(), "misfit", 1)},
		{"low discrimination", by(fit.Items(), "discrimination", -1)},
		{"4PL guess", by(fourParameters.Items(), "guess", 1)},
		{"4PL slip", by(fourParameters.Items(), "slip", 1)},
	}
	for audit, labelled := range audits(t) {
		for _, statistic := range statistics {
			var with, without []float64
			for k, id := range ids {
				if labelled[id] {
					with = append(with, statistic.values[k])
				} else {
					without = append(without, statistic.values[k])
				}
			}
			area, margin := areaUnderCurve(with, without)
			t.Logf("%s (%d of %d), %s: %.2f ± %.2f", audit, len(with), len(ids), statistic.name, area, margin)
			if len(with) < 20 || !(math.Abs(area-0.5) < 0.25) {
				t.Errorf("%s by %s has an area of %.2f on %d items; correct docs/methods/suspects.md", audit, statistic.name, area, len(with))
			}
		}
	}
}

func itemRest(m *dsl.Responses, id string) float64 {
	own := table.Each(m.SystemIDs(), func(system string) float64 { return m.Mean(system, id) })
	rest := table.Each(m.SystemIDs(), m.Score)
	floats.AddScaled(rest, -1/float64(m.Raw().NumItems()), own)
	return stat.Correlation(own, rest, nil)
}

// areaUnderCurve is the chance that a labelled item outranks another, with the
// 95% margin of DeLong, DeLong and Clarke-Pearson (1988).
func areaUnderCurve(with, without []float64) (area, margin float64) {
	rows, columns := make([]float64, len(with)), make([]float64, len(without))
	for j, x := range with {
		for k, y := range without {
			win := float64(1+cmp.Compare(x, y)) / 2
			rows[j] += win / float64(len(without))
			columns[k] += win / float64(len(with))
		}
	}
	return stat.Mean(rows, nil), 1.96 * math.Sqrt(stat.Variance(rows, nil)/float64(len(rows))+stat.Variance(columns, nil)/float64(len(columns)))
}

func audits(t *testing.T) map[string]map[string]bool {
	read := func(path string) string {
		text, err := os.ReadFile(filepath.Join(os.Getenv("ASSAY_MIRROR"), path))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	var strengthened map[string]json.RawMessage
	err := json.Unmarshal([]byte(read("CUHK-Shenzhen-SE/UTBoost/4f32782517f23940d3ede8cd1f250667873cc0c6/assets/useful_scripts/augTest.json")), &strengthened)
	if err != nil {
		t.Fatal(err)
	}
	annotations := read("METR/eval-analysis-public/19b03113b7a28276593e2c2b9a86fbb508a89dba/data/external/ensembled_annotations_public.csv")
	records, err := csv.NewReader(strings.NewReader(annotations)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	weak, narrow := map[string]bool{}, map[string]bool{}
	for id := range strengthened {
		weak[id] = true
	}
	for _, record := range records[1:] {
		narrow[record[slices.Index(records[0], "instance_id")]] = record[slices.Index(records[0], "false_negative")] == "1.0"
	}
	return map[string]map[string]bool{"weak tests": weak, "narrow tests": narrow}
}
