package data_test

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/assay-kernel/assay/data"
	"github.com/assay-kernel/assay/stdlib/card"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/testenv"
)

func verified(t *testing.T) *responses.Responses {
	t.Helper()
	testenv.Mirror(t)
	t.Setenv("ASSAY_CACHE", t.TempDir())
	m, err := data.Load(t.Context(), "swe-bench-verified")
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestVerifiedMetadata(t *testing.T) {
	m := verified(t)
	for condition, want := range map[string]int{
		`repo == "django/django" and cluster == repo`:   231,
		`difficulty == "<15 min fix"`:                   194,
		`date >= "2013-01-25" and date <= "2023-08-07"`: 500,
	} {
		if rows, _, err := m.ItemTable().Where(condition); err != nil || len(rows) != want {
			t.Errorf("%s: %d items (%v), want %d", condition, len(rows), err, want)
		}
	}
	for condition, want := range map[string]int{
		`date >= "2023-10-10" and date <= "2025-12-15"`: 134,
		`published_score == 0.792`:                      2,
		`system == "20240620_sweagent_claude3.5sonnet" and published_score == 0.336 and checked and open_system and !open_model`: 1,
	} {
		if rows, _, err := m.SystemTable().Where(condition); err != nil || len(rows) != want {
			t.Errorf("%s: %d systems (%v), want %d", condition, len(rows), err, want)
		}
	}
}

// cardJSON finds figures and tables in a card as a script would.
type cardJSON struct {
	Sections []struct {
		Reports []struct {
			Analysis string
			Figures  map[string]struct{ Estimate float64 }
			Tables   map[string][]map[string]any
		}
	}
}

func (c cardJSON) figure(path string) float64 {
	analysis, name, _ := strings.Cut(path, ".")
	for _, section := range c.Sections {
		for _, r := range section.Reports {
			if figure, ok := r.Figures[name]; ok && r.Analysis == analysis {
				return figure.Estimate
			}
		}
	}
	return math.NaN()
}

// The expected values were computed with R and clubSandwich.
func TestVerifiedCard(t *testing.T) {
	made, err := card.Make(t.Context(), verified(t), card.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var got cardJSON
	var reference struct {
		Expected struct {
			Systems, Items, Alpha float64
			Solved                float64            `json:"solved_cells"`
			AllFail               float64            `json:"all_fail"`
			AllPass               float64            `json:"all_pass"`
			Pairs                 map[string]float64 `json:"significant_pairs"`
			AgainstLeader         []map[string]any   `json:"against_leader"`
		}
	}
	written, _ := json.Marshal(made)
	stored, _ := os.ReadFile("testdata/real_swebench_verified.json")
	if json.Unmarshal(written, &got) != nil || json.Unmarshal(stored, &reference) != nil {
		t.Fatal("the card or the reference is not JSON")
	}
	near := func(what string, got, want any) {
		t.Helper()
		if g, w := got.(float64), want.(float64); !(math.Abs(g-w) <= 1e-6*math.Abs(w)) {
			t.Errorf("%s = %v, want %v", what, g, w)
		}
	}

	want := reference.Expected
	for path, value := range map[string]float64{
		"describe.systems": want.Systems, "describe.items": want.Items, "describe.solved": want.Solved, "describe.missing": 0,
		"describe.never_solved": want.AllFail, "describe.always_solved": want.AllPass, "describe.best_score": 0.792,
		"conditions.published": 133, "conditions.contradicted": 0, "reliability.alpha": want.Alpha, "dimensions.dimensions": 1,
		"saturation.solved_by_all": 250, "saturation.solved_by_none": 41, "saturation.separating": 209,
	} {
		near(path, got.figure(path), value)
	}

	tables := got.Sections[2].Reports[0].Tables
	for ours, theirs := range map[string]string{"pairs": "of", "raw": "raw", "bh": "bh", "holm": "holm"} {
		near(ours, tables["pairs"][0][ours], want.Pairs[theirs])
	}
	for _, pair := range want.AgainstLeader {
		at := slices.IndexFunc(tables["against_leader"], func(row map[string]any) bool { return row["system"] == pair["second"] })
		if at < 0 {
			t.Fatalf("no comparison with %s", pair["second"])
		}
		for ours, theirs := range map[string]string{
			"only_first": "only_first", "only_second": "only_second", "difference": "difference", "p_value": "p_exact",
			"std_error": "se_iid", "cluster_se": "se_cr2", "cluster_df": "df_satterthwaite", "cluster_p_value": "p_cr2",
		} {
			near(ours+" against "+pair["second"].(string), tables["against_leader"][at][ours], pair[theirs])
		}
	}
}
