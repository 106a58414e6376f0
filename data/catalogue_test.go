package data_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/assay-kernel/assay/data"
	"github.com/assay-kernel/assay/stdlib/formats"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/testenv"
)

// The expected figures were computed from the pinned files by other programs,
// and most are published by the files' makers.

func load(t *testing.T, name string) *responses.Responses {
	t.Helper()
	testenv.Mirror(t)
	t.Setenv("ASSAY_CACHE", t.TempDir())
	m, err := data.Load(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func where(t *testing.T, rows *table.Table, condition string) []int {
	t.Helper()
	found, _, err := rows.Where(condition)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func wantRows(t *testing.T, rows *table.Table, counts map[string]int) {
	t.Helper()
	for condition, want := range counts {
		if got := len(where(t, rows, condition)); got != want {
			t.Errorf("%s: %d rows, want %d", condition, got, want)
		}
	}
}

func systemOf(t *testing.T, m *responses.Responses, name string) int {
	t.Helper()
	system, err := m.FindSystem(name)
	if err != nil {
		t.Fatal(err)
	}
	return system
}

// wantPercent compares scores to the one decimal that they are published with.
func wantPercent(t *testing.T, m *responses.Responses, scores map[string]float64) {
	t.Helper()
	for name, want := range scores {
		if got, _ := m.Score(systemOf(t, m, name)); !(math.Abs(100*got-want) <= 0.05+1e-9) {
			t.Errorf("%s scores %.2f%%, want %.1f%%", name, 100*got, want)
		}
	}
}

func neverSolved(m *responses.Responses) (count int) {
	for item := range m.NumItems() {
		if !slices.ContainsFunc(table.Sequence(m.NumSystems()), func(system int) bool { return m.Mean(system, item) > 0 }) {
			count++
		}
	}
	return count
}

// pooled sums successes and trials over the systems and items given.
func pooled(m *responses.Responses, systems, items []int) (successes float64, trials int) {
	for _, system := range systems {
		for _, item := range items {
			k, n := m.Tally(system, item)
			successes, trials = successes+k, trials+n
		}
	}
	return successes, trials
}

func TestEntries(t *testing.T) {
	for name, want := range map[string]struct {
		systems, items, trials, missing int
		neverSolved                     int // unchecked if 0
		asPublished                     int
		scores                          map[string]float64
		systemRows, itemRows            map[string]int
	}{
		"swe-bench-verified": {
			systems: 134, items: 500, trials: 67_000, neverSolved: 32, asPublished: 133,
			scores:   map[string]float64{"20251215_livesweagent_claude-opus-4-5": 79.2, "20251205_sonar-foundation-agent_claude-opus-4-5": 79.2},
			itemRows: map[string]int{`difficulty == "15 min - 1 hour"`: 261, `difficulty == "1-4 hours"`: 42, `difficulty == ">4 hours"`: 3},
		},
		"swe-bench-bash-only": {
			systems: 39, items: 500, trials: 19_500, asPublished: 38, // Maverick's 21.04 rounds to its 21.0
			scores: map[string]float64{
				"20260217_mini-v2.0.0_claude-4-5-opus-high": 76.8, "20251211_mini-v1.17.2_gpt-5.2-2025-12-11-high": 71.8,
				"20251211_mini-v1.17.2_gpt-5.2-2025-12-11": 69.0, "20250726_mini-v1.0.0_claude-sonnet-4-20250514": 64.8,
			},
			systemRows: map[string]int{`agent == "mini-SWE-agent" and measured_by == "SWE-bench team"`: 39, `effort == "high"`: 11, `effort == "medium"`: 6},
			itemRows:   map[string]int{`cluster == "django/django"`: 231},
		},
		"swe-bench-openhands": {
			systems: 43, items: 500, trials: 21_500, neverSolved: 9, asPublished: 42,
			scores:     map[string]float64{"claude-fable-5": 95.8, "claude-opus-4-8": 83.8, "GPT-5.5": 78.2, "Gemini-3.1-Pro": 77.0},
			systemRows: map[string]int{`agent == "OpenHands"`: 34, `system == "acp-codex/GPT-5.4" and model == "GPT-5.4" and agent == "Codex"`: 1},
		},
		"swe-bench-multilingual": {
			systems: 13, items: 300, trials: 3896, missing: 4, asPublished: 12,
			scores:   map[string]float64{"20260213_mini-v2.0.0a0_gemini-3-flash": 72.7, "20260213_mini-v2.0.0a0_claude-4-6-opus": 72.0},
			itemRows: map[string]int{`repo matches "^[^/]+/[^/]+$"`: 300},
		},
		"swe-bench-pro": {
			systems: 14, items: 730, trials: 9729, missing: 491,
			scores:   map[string]float64{"Claude 4.5 Sonnet - 10132025": 43.7, "Claude 4 Sonnet - 10132025": 42.7},
			itemRows: map[string]int{`repo matches "^[^/]+/[^/]{1,20}$"`: 730},
		},
		"terminal-bench-2": {
			systems: 124, items: 89, trials: 54_186, asPublished: 122,
			scores:     map[string]float64{"forgecode__gpt-5.4": 81.8, "forgecode__claude_opus_4.6": 81.8, "codex__gpt-5.5": 82.2},
			systemRows: map[string]int{`checked`: 73, `model != nil and agent != nil and date > "2025-01-01"`: 124},
		},
		"deepswe": {
			systems: 16, items: 113, trials: 7174, missing: 2, asPublished: 16,
			scores:     map[string]float64{"gpt-5-5": 70.0, "gpt-5-4": 55.5, "claude-opus-4-7": 54.2},
			systemRows: map[string]int{`effort == "xhigh"`: 3}, itemRows: map[string]int{`cluster != nil`: 113},
		},
		"livecodebench-2024": {
			systems: 45, items: 400, trials: 18_000, scores: map[string]float64{"GPT-4-Turbo-2024-04-09": 43.5},
			systemRows: map[string]int{`cutoff == nil`: 27, `cutoff == "2023-08-30"`: 13}, itemRows: map[string]int{`date >= "2023-05-01" and date < "2024-04-01"`: 400},
		},
		"livecodebench-2025": {
			systems: 16, items: 1055, trials: 16_880, systemRows: map[string]int{`cutoff == nil`: 16, `listed_cutoff == "2023-04-30"`: 12, `model == "O4-Mini" and effort != nil`: 3},
		},
		"humaneval-plus": {systems: 49, items: 164, trials: 8036, neverSolved: 7, scores: map[string]float64{"claude-3-opus-20240229": 77.4}},
	} {
		t.Run(name, func(t *testing.T) {
			m := load(t, name)
			_, trials := pooled(m, table.Sequence(m.NumSystems()), table.Sequence(m.NumItems()))
			missing, _ := m.Gaps()
			asPublished := 0
			if published, ok := m.SystemTable().Lookup(responses.PublishedColumn); ok {
				for system := range m.NumSystems() {
					if score, _ := m.Score(system); math.Abs(score-published.Number(system)) <= 0.0005 {
						asPublished++
					}
				}
			}
			got := []int{m.NumSystems(), m.NumItems(), trials, missing, asPublished}
			if want := []int{want.systems, want.items, want.trials, want.missing, want.asPublished}; !slices.Equal(got, want) {
				t.Errorf("systems, items, trials, missing and scores as published are %v, want %v", got, want)
			}
			if got := neverSolved(m); want.neverSolved > 0 && got != want.neverSolved {
				t.Errorf("%d items are never solved, want %d", got, want.neverSolved)
			}
			wantPercent(t, m, want.scores)
			wantRows(t, m.SystemTable(), want.systemRows)
			wantRows(t, m.ItemTable(), want.itemRows)
			if p := m.Provenance(); p.Source != name || p.Credit == "" || len(p.Files) == 0 || p.Subset || len(p.Selections) > 0 {
				t.Errorf("provenance is %+v", p)
			}
		})
	}
}

func TestCountsAreNotRuns(t *testing.T) {
	m := load(t, "terminal-bench-2")
	doom, _ := m.FindItem("make-doom-for-mips")
	if successes, _ := pooled(m, table.Sequence(m.NumSystems()), []int{doom}); math.Round(successes) != 1 || len(m.Runs(0)) != 1 {
		t.Errorf("%v successes in %d runs, want 1 in 1", successes, len(m.Runs(0)))
	}
}

func TestMETR(t *testing.T) {
	m := load(t, "metr")
	items := table.Sequence(m.NumItems())
	if _, trials := pooled(m, table.Sequence(m.NumSystems()), items); m.NumSystems() != 11 || len(items) != 83 || trials != 7063 {
		t.Errorf("%d systems, %d items, %d runs", m.NumSystems(), len(items), trials)
	}
	for name, want := range map[string][2]float64{"Claude 3.5 Sonnet (New)": {456, 802}, "GPT-4o": {244, 885}} {
		if k, n := pooled(m, []int{systemOf(t, m, name)}, items); [2]float64{math.Round(1000 * k / float64(n)), float64(n)} != want {
			t.Errorf("%s: %v of %d", name, k, n)
		}
	}
	wantRows(t, m.ItemTable(), map[string]int{`round(human_minutes) >= 1 and round(human_minutes) <= 1393`: 83})
}

func TestLiveCodeBenchByDate(t *testing.T) {
	older, newer := load(t, "livecodebench-2024"), load(t, "livecodebench-2025")
	for _, c := range []struct {
		m         *responses.Responses
		condition string
		items     int // unchecked if 0
		scores    map[string]float64
	}{
		{older, `platform == "leetcode" and date < "2023-09-01"`, 79, map[string]float64{"DSCoder-33b-Ins": 53.7, "GPT-4-0613": 34.7}},
		{older, `platform == "leetcode" and date >= "2023-09-01"`, 102, map[string]float64{"DSCoder-33b-Ins": 17.7, "GPT-4-0613": 36.9}},
		{older, `platform == "atcoder" and date < "2023-09-01"`, 0, map[string]float64{"DSCoder-33b-Ins": 28.6}},
		{older, `platform == "atcoder" and date >= "2023-09-01"`, 0, map[string]float64{"DSCoder-33b-Ins": 28.8}},
		{newer, `date >= "2024-08-01"`, 454, map[string]float64{"O4-Mini (High)": 73.3, "O4-Mini (Medium)": 72.2, "Gemini-2.5-Pro": 67.8}},
	} {
		kept := c.m.KeepItems(where(t, c.m.ItemTable(), c.condition), "")
		if c.items > 0 && kept.NumItems() != c.items {
			t.Errorf("%s: %d items, want %d", c.condition, kept.NumItems(), c.items)
		}
		wantPercent(t, kept, c.scores)
	}
}

func TestTables(t *testing.T) {
	verified := load(t, "swe-bench-verified")
	for name, want := range map[string]struct{ rows, inVerified map[string]int }{
		"swe-bench-annotations": {
			rows:       map[string]int{`item != nil`: 1699, `!filter_out`: 539, `underspecified >= 2`: 650, `false_negative >= 2`: 1039},
			inVerified: map[string]int{`false_negative == 1`: 197, `underspecified == 1`: 262},
		},
		"swe-bench-utboost":     {rows: map[string]int{`insufficient_tests`: 36}, inVerified: map[string]int{`insufficient_tests`: 26}},
		"swe-bench-1pl-systems": {rows: map[string]int{`ability != nil and std_error > 0`: 134}},
		"swe-bench-1pl-items": {
			rows: map[string]int{`item == "astropy__astropy-12907" and round(1000*difficulty) == -933`: 1, `std_error > 0`: 500},
		},
		"terminal-bench-2-corrections": {rows: map[string]int{`corrected`: 26}},
		"terminal-bench-2-gold":        {rows: map[string]int{`gold_passes`: 83, `!gold_passes`: 6}},
		"deepswe-gold":                 {rows: map[string]int{`gold_passes`: 109, `!gold_passes`: 4}},
		"deepswe-totals": {rows: map[string]int{
			`system != nil`: 62,
			`model == "claude-opus-5" and effort == "low" and passed == 261 and trials == 449 and round(100*cost) == 166`:    1,
			`model == "claude-opus-5" and effort == "medium" and passed == 308 and trials == 447 and round(100*cost) == 329`: 1,
			`model == "claude-opus-5" and effort == "high" and passed == 327 and trials == 449 and round(100*cost) == 608`:   1,
			`model == "claude-opus-5" and effort == "xhigh" and passed == 327 and trials == 447 and round(100*cost) == 907`:  1,
			`model == "claude-opus-5" and effort == "max" and passed == 327 and trials == 444 and round(100*cost) == 1184`:   1,
		}},
		"aider-totals": {rows: map[string]int{
			`date > "2024-01-01"`: 69, `trials < 225`: 6, `cost == nil`: 18,
			`model == "gpt-5" and effort == "high" and passed == 198 and published_score == 0.88 and round(100*cost*trials) == 2908`: 1,
		}},
	} {
		t.Run(name, func(t *testing.T) {
			rows, err := data.OpenTable(t.Context(), name, formats.Options{})
			if err != nil {
				t.Fatal(err)
			}
			wantRows(t, rows, want.rows)
			if want.inVerified != nil {
				joined, _, err := verified.JoinItems(rows)
				if err != nil {
					t.Fatal(err)
				}
				wantRows(t, joined.ItemTable(), want.inVerified)
			}
		})
	}
}

func TestWrongVerbNamesTheRightOne(t *testing.T) {
	_, notResponses := data.Load(t.Context(), "aider-totals")
	_, notTable := data.OpenTable(t.Context(), "sample", formats.Options{})
	_, mistyped := data.IsEntry("deep-swe")
	for want, err := range map[string]error{"LoadTable": notResponses, "with Load": notTable, `"deepswe"`: mistyped} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPassesAloneTakeTheirItemsFromTheCatalogue(t *testing.T) {
	t.Setenv("ASSAY_CACHE", t.TempDir())
	m, err := data.Open(t.Context(), filepath.Join(testenv.Mirror(t), "piyushhhxyz"), formats.Options{})
	if err != nil {
		t.Fatal(err)
	}
	wantPercent(t, m, map[string]float64{"20250519_vorflux_opus46-code_gpt55h-review": 88.4})
	wantRows(t, m.SystemTable(), map[string]int{`model == "claude-opus-4-6, gpt-5.5-high" and !checked and date == "2025-05-19"`: 1})

	// One pass could as well be from Lite.
	path := filepath.Join(t.TempDir(), "mine.json")
	if err := os.WriteFile(path, []byte(`{"resolved": ["astropy__astropy-12907"]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := data.Open(t.Context(), path, formats.Options{}); err == nil || !strings.Contains(err.Error(), "LoadOptions.Items") {
		t.Errorf("got %v", err)
	}
}

func TestMissingCanCountAsFailed(t *testing.T) {
	testenv.Mirror(t)
	t.Setenv("ASSAY_CACHE", t.TempDir())
	m, err := data.Open(t.Context(), "swe-bench-pro", formats.Options{Missing: "failed"})
	if err != nil {
		t.Fatal(err)
	}
	wantPercent(t, m, map[string]float64{"Claude 4 Sonnet - 10132025": 32.9})
}
