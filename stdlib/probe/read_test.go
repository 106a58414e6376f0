package probe

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-kernel/assay/stdlib/formats"
	"github.com/assay-kernel/assay/stdlib/internal/fixture"
)

func example() *Result {
	return &Result{Runs: 5, Limits: "1.5 CPUs and no network", Data: "tasks (simulated)", Recorded: true, Items: []Item{
		{
			ID: "007", Image: "0123456789ab", GoldPasses: Yes, EmptyFails: No, Flaky: Yes, Hackable: Yes, Leaks: No,
			Flips: []Flip{{"test_a", 2, 5}}, Notes: []Note{{Weak, "Out of time."}, {Hackable, "A conftest.py scores."}},
		},
		{ID: "b", Image: "000000001e10", GoldPasses: No, EmptyFails: Yes, Flaky: No, Hackable: No, Leaks: Yes, Weak: Yes},
	}}
}

func TestJSONIsReadBackWhole(t *testing.T) {
	path := filepath.Join(t.TempDir(), "probes.json")
	if err := example().Report().Save(path); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(example(), fixture.Must(Read(t.Context(), path))); diff != "" {
		t.Error(diff)
	}
	fromWindows := "\ufeff" + strings.ReplaceAll(string(fixture.Must(os.ReadFile(path))), "\n", "\r\n")
	if diff := cmp.Diff(example(), fixture.Must(Decode([]byte(fromWindows)))); diff != "" {
		t.Error(diff)
	}
}

func TestTableGivesTheAnswersAndClaimsNoMore(t *testing.T) {
	for _, name := range []string{"probes.csv", "probes.parquet"} {
		path, want := filepath.Join(t.TempDir(), name), &Result{Data: name, Items: example().Items}
		if err := formats.WriteTable(t.Context(), want.items(), path); err != nil {
			t.Fatal(err)
		}
		want.Items[0].Flips, want.Items[0].Notes = nil, nil
		got := fixture.Must(Read(t.Context(), path))
		if diff := cmp.Diff(want, got); diff != "" || !strings.Contains(got.Report().Method, "does not give the runs") {
			t.Error(diff, got.Report().Method)
		}
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	good := string(fixture.Must(json.Marshal(example().Report())))
	for want, text := range map[string]string{
		"not the JSON of probes": good[:len(good)/2],
		"holds no probes":        `{"format": 1, "analysis": "compare"}`,
		"format 2":               strings.Replace(good, `"format":1`, `"format":2`, 1),
		"no item was probed":     `{"format": 1, "analysis": "probe"}`,
		"listed twice":           strings.Replace(good, `"item":"b"`, `"item":"007"`, 1),
		"neither true nor false": strings.Replace(good, `"leaks":true`, `"leaks":"maybe"`, 1),
	} {
		_, err := Decode([]byte(text))
		fixture.Refused(t, err, want)
	}
}
