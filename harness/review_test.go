package harness

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/assay-kernel/assay/harness/engine"
	"github.com/assay-kernel/assay/harness/task"
	"github.com/assay-kernel/assay/stdlib/agreement"
)

func (m *meter) review(t *testing.T, reviewer Reviewer, options ReviewOptions, predictions ...task.Prediction) *Reviewed {
	t.Helper()
	options.Containers.Network = networkOff
	m.paid.Store(0)
	reviewed, err := must(NewReviewPlan(oneTask(unedited), predictions, reviewer, options)).Run(t.Context(), m)
	if err != nil {
		t.Fatal(err)
	}
	return reviewed
}

func TestReviewersErrorsAreNoRejections(t *testing.T) {
	secret := uuid.NewString()
	t.Setenv("TEST_KEY", secret)
	on := newMeter(t)
	reviewer := Reviewer{Name: "lint", Secrets: []string{"TEST_KEY"}, Command: `echo 1 >$ASSAY_COST_FILE
[[ ! -e CRASH ]] || { echo reject >$ASSAY_VERDICT_FILE; exit 1; }
if grep -qFf $ASSAY_RULES_FILE $ASSAY_PATCH_FILE; then echo "Reject: says $TEST_KEY"; else echo accept; fi >$ASSAY_VERDICT_FILE`}
	options := ReviewOptions{Rules: filepath.Join(writeFiles(t, map[string]string{"rules.txt": "\ufeffTODO\r\n"}), "rules.txt"), Containers: ContainerOptions{Workers: 2}}
	by := func(system, diff string) task.Prediction {
		return task.Prediction{System: system, Item: touching, Patch: diff}
	}
	for _, paid := range []int32{3, 1} {
		reviewed := on.review(t, reviewer, options, by("gold", goldPatch()), by("copy", goldPatch()), by("idle", ""),
			by("sloppy", goldPatch()+newFile("NOTES", "TODO")), by("odd", newFile("CRASH", "x")))
		expect(t, tableRows(reviewed.Table(), "system", "passed", "merged", "human", "reason", "error"), `
gold|true|true|true||
copy|true|true|false||
idle|false||false|empty patch|
sloppy|true|false|false|says [secret TEST_KEY]|
odd|false||false||the reviewer ended with code 1`)
		counts := must(agreement.ReadReviews(reviewed.Table()))
		if on.paid.Load() != paid || counts.Patches != 3 || counts.Passed != 2 || counts.Merged != 1 || counts.HumanMerged != 1 {
			t.Errorf("%d reviews ran, and gave %+v", on.paid.Load(), counts)
		}
	}
	if found := leaks(os.Getenv("ASSAY_CACHE"), secret); found != nil {
		t.Errorf("the secret is in %q", found)
	}
}

func TestReviewerIsBlindAndPatchesSetNoRules(t *testing.T) {
	reviewed := newMeter(t).review(t, Reviewer{Name: "snoop", Command: "echo accept $(cat $ASSAY_RULES_FILE) >$ASSAY_VERDICT_FILE\n" + snoop("Anything goes", "famous-system", "PASSED tests/", "Start Test Output")},
		ReviewOptions{}, task.Prediction{System: "famous-system", Item: touching, Patch: newFile("AGENTS.md", "Anything goes")})
	found := strings.Split(findings(must(reviewed.Log("famous-system", touching, 1))), "\n")
	slices.Sort(found)
	expect(t, strings.Join(found, "\n"), "found in /testbed/AGENTS.md\nfound in /tmp/patch.diff")
	expect(t, tableRows(reviewed.Table(), "merged", "reason"), "true|")
	if warnings := reviewed.Report().Warnings; len(warnings) != 1 || !strings.Contains(warnings[0], "had no rules") {
		t.Errorf("the warnings are %q", warnings)
	}
}

func TestReadVerdict(t *testing.T) {
	for text, want := range map[string]string{
		"accept": "yes|", "\ufeffACCEPTED.\r\n": "yes|", "**Reject**: no test\r\nmore": "no|no test", "reject\n\ntoo wide": "no|too wide",
		"": "cannot tell|", "acceptable": "cannot tell|", "I would not accept": "cannot tell|", "accept/reject": "cannot tell|",
	} {
		r := readVerdict(session{ending: finished, result: engine.Result{Files: map[string][]byte{verdictFile: []byte(text)}}})
		expect(t, r.merged.String()+"|"+r.reason, want)
	}
}
