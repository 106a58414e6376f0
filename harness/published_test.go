package harness

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-kernel/assay/harness/grade"
	"github.com/assay-kernel/assay/harness/task"
	"github.com/assay-kernel/assay/harness/testlog"
	"github.com/assay-kernel/assay/stdlib/testenv"
)

const (
	verifiedRows = "SWE-bench/SWE-bench/52b72b35d5b416fa50afe338ba60d59de07c7879/data/SWE-bench_Verified/test.parquet"
	sweAgentRun  = "aorwall/SWE-bench-docker/b6be0894bf531156617cd77fff39b403a7e47f1c/evaluations/20240402_sweagent_gpt4"
	sweSmithRun  = "SWE-bench/SWE-smith/cf2e649d1eb41cd467421210da7ab8d67e47161e/tests/test_logs/run_evaluation/pandas-dev__pandas.95280573.pr_53652"
)

func verified(t *testing.T) task.Set {
	return must(task.Read(t.Context(), filepath.Join(testenv.Mirror(t), verifiedRows)))
}

func TestAllOfVerifiedCanBePlanned(t *testing.T) {
	tasks := verified(t)
	plan := must(NewPlan(tasks, must(tasks.Gold()), Options{}))
	if len(plan.items) != 500 {
		t.Fatalf("got %d items", len(plan.items))
	}
	for _, it := range plan.items {
		job := newJob(it.task, it.predictions[0], it.image.Name, plan.options)
		const recorded = "\ntest_exit_code=$?\n: '" + grade.EndMarker + "'\necho"
		if !job.Network || !strings.Contains(string(job.Files["/eval.sh"]), recorded) {
			t.Errorf("%s: network %v, script:\n%s", it.task.ID, job.Network, job.Files["/eval.sh"])
		}
	}
}

// The counts are those of SWE-bench 5.0.2's parsers. These logs are older than
// the markers, so each is parsed whole.
func TestPublishedLogs(t *testing.T) {
	tasks := verified(t)
	for id, want := range map[string]string{
		"django__django-14787":             "1/1 20/20",
		"django__django-11179":             "1/1 39/40",
		"sympy__sympy-24213":               "1/1 31/31",
		"sympy__sympy-20590":               "0/1 21/21",
		"psf__requests-2317":               "8/8 133/133",
		"scikit-learn__scikit-learn-13779": "2/2 17/18",
		"astropy__astropy-14365":           "0/1 6/8",
		"matplotlib__matplotlib-25332":     "0/1 0/181",
	} {
		found := tasks.Filter(func(t task.Task) bool { return t.ID == id }).Tasks()[0]
		log := must(os.ReadFile(filepath.Join(testenv.Mirror(t), sweAgentRun, "logs", id+".20240402_sweagent_gpt4.eval.log")))
		if got := counts(found.Rubric.Statuses(must(testlog.Lookup(found.Parser))(log))); got != want {
			t.Errorf("%s: got %s, want %s", id, got, want)
		}
	}
}

func TestPublishedLogWithMarkers(t *testing.T) {
	folder := filepath.Join(testenv.Mirror(t), sweSmithRun)
	var published struct {
		Tests map[string]struct{ Success []string } `json:"tests_status"`
	}
	if err := json.Unmarshal(must(os.ReadFile(filepath.Join(folder, "report.json"))), &published); err != nil {
		t.Fatal(err)
	}
	rubric := grade.Rubric{FailToPass: published.Tests["FAIL_TO_PASS"].Success, PassToPass: published.Tests["PASS_TO_PASS"].Success}
	got := rubric.Log(must(os.ReadFile(filepath.Join(folder, "test_output.txt"))), must(testlog.Lookup("parse_log_pytest_v2")))
	if !got.Resolved() || counts(got) != "2/2 9/9" {
		t.Errorf("got %+v", got)
	}
}

func TestPublishedPredictions(t *testing.T) {
	predictions := must(task.ReadPredictions(t.Context(), filepath.Join(testenv.Mirror(t), sweAgentRun, "predictions.jsonl")))
	ids, empty := map[string]bool{}, 0
	for _, p := range predictions {
		ids[p.Item] = true
		if p.Empty() {
			empty++
		}
	}
	if len(predictions) != 302 || len(ids) != 299 || empty != 18 {
		t.Errorf("got %d predictions for %d items, %d of them empty", len(predictions), len(ids), empty)
	}
}
