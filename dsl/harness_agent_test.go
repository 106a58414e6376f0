package dsl

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/assay-kernel/assay/harness/engine/docker/dockertest"
	"github.com/assay-kernel/assay/stdlib/card"
)

// scriptedAgent has the fixes in a folder, by the checksum of their problems. It
// applies one in its first runs and gives up in the rest, and spends 1 for each
// point of skill. On the first task it leaves a note to itself.
func scriptedAgent(t *testing.T, tasks *TaskSet, name string, skill int) Agent {
	folder := filepath.Join(t.TempDir(), "fixes")
	raise(os.Mkdir(folder, 0o755))
	for i, id := range tasks.ItemIDs() {
		fix := tasks.Task(id).Gold
		if i == 0 {
			fix += "--- /dev/null\n+++ b/NOTES\n@@ -0,0 +1 @@\n+TODO\n"
		}
		raise(os.WriteFile(filepath.Join(folder, fmt.Sprintf("%x", sha256.Sum256([]byte(tasks.Task(id).Problem)))), []byte(fix), 0o644))
	}
	return Agent{Name: name, Models: []string{"m"}, Files: []string{folder}, Command: fmt.Sprintf(`
echo %d >"$ASSAY_COST_FILE"
read -r problem _ < <(sha256sum)
if ((ASSAY_RUN <= %[1]d)); then git apply "$ASSAY_FILES/fixes/$problem"; fi`, skill)}
}

func TestAgentsThroughToACardAndAReview(t *testing.T) {
	dockertest.BaseImage(t)
	t.Setenv("ASSAY_CACHE", t.TempDir())
	e := NewEnv(t.Context)
	containers := ContainerOptions{Workers: 2, Network: "off"}
	tasks := e.Tasks("sample").Only("acme__intervals-101", "acme__ledger-101", "acme__ledger-102")
	agents := []Agent{scriptedAgent(t, tasks, "strong", 5), scriptedAgent(t, tasks, "fair", 3), scriptedAgent(t, tasks, "weak", 1)}
	runs := e.RunAgent(tasks, agents, AgentOptions{Runs: 5, SkipStrict: true, Containers: containers})
	m := runs.Responses()

	want := []float64{1, 0.6, 0.2}
	scores := func(m *Responses) []float64 { return e.Leaderboard(m).Systems().Numbers("score") }
	near := cmpopts.EquateApprox(0, 1e-12)
	if got := scores(m); !cmp.Equal(got, want, near) || runs.Figure("cost").Estimate != 15*(5+3+1) {
		t.Fatalf("the scores are %v:\n%s", got, runs)
	}
	if got := e.Effects(m).Frontier().Table("systems").SortBy("-cost").Numbers("cost"); !cmp.Equal(got, []float64{5, 3, 1}, near) {
		t.Errorf("the costs are %v", got)
	}
	if setup := e.Card(m).Section("setup"); setup.Status == card.NotAssessed {
		t.Errorf("the set-up is not assessed: %s", setup.Verdict)
	}

	patches := filepath.Join(t.TempDir(), "patches.jsonl")
	e.Save(runs, patches)
	if got := scores(e.Evaluate(tasks, patches, EvaluateOptions{SkipStrict: true, Containers: containers}).Responses()); !cmp.Equal(got, want, near) {
		t.Errorf("from the saved patches, the scores are %v", got)
	}
	if scope := e.Scope(tasks, runs, ScopeOptions{Allowed: []string{"gold"}}); scope.Figure("out_of_scope").Estimate != 9 || !strings.Contains(runs.Diff("m/fair", "acme__intervals-101", 3), "+TODO") {
		t.Errorf("of the 9 patches with a note: %s", scope.Finding())
	}

	lint := Reviewer{Name: "lint", Command: `if [[ -e NOTES ]]; then echo reject leaves notes; else echo accept; fi >"$ASSAY_VERDICT_FILE"`}
	reviewed := e.Review(tasks, Predictions{runs, "gold"}, lint, ReviewOptions{Containers: containers})
	saved := filepath.Join(t.TempDir(), "reviews.csv")
	e.Save(reviewed.Reviews(), saved)
	// Of 45 attempts 27 pass, and 9 of those leave notes. All 3 gold patches are accepted.
	for _, verdicts := range []*Table{reviewed.Reviews(), e.LoadTable(saved)} {
		gap := e.MergeGap(verdicts)
		if got := []float64{gap.Figure("gap").Estimate, gap.Figure("rejected").Estimate, gap.Figure("baseline").Estimate}; !cmp.Equal(got, []float64{9.0 / 45, 9.0 / 27, 1}, near) {
			t.Errorf("gap, rejected and baseline are %v", got)
		}
		verdict := e.Card(m, CardOptions{MergeGap: gap}).Section("agreement").Verdict
		if text := strings.ToLower(gap.HTML() + verdict); strings.Contains(text, "maintainer") || !strings.Contains(verdict, "lint") || !strings.Contains(gap.Finding(), `automated reviewer "lint"`) {
			t.Errorf("a program's verdicts are described as:\n%s\n%s", gap, verdict)
		}
		if tests := e.Agreement(verdicts); tests.Figure("cohen").N != 30 || tests.Figure("cohen").Estimate != 0 {
			t.Errorf("the tests pass all 30 patches reviewed, so kappa is 0:\n%s", tests)
		}
	}
	// This one rejects the 10 patches for the first task, of which lint accepts gold's.
	// They agree on 29 of 30, where chance gives (21·20 + 9·10)/30².
	wary := Reviewer{Name: "wary", Command: `if [[ -e intervals.py ]]; then echo reject; else echo accept; fi >"$ASSAY_VERDICT_FILE"`}
	both := e.Agreement(reviewed.Ratings(e.Review(tasks, Predictions{runs, "gold"}, wary, ReviewOptions{Containers: containers})))
	if chance := 510.0 / 900; !cmp.Equal(both.Figure("cohen").Estimate, (29.0/30-chance)/(1-chance), near) {
		t.Errorf("the reviewers agree so:\n%s", both)
	}
}
