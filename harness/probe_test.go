package harness

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay-kernel/assay/data/sample"
	"github.com/assay-kernel/assay/harness/engine/docker/dockertest"
	"github.com/assay-kernel/assay/harness/task"
	"github.com/assay-kernel/assay/stdlib/probe"
	"github.com/assay-kernel/assay/stdlib/table"
)

func probeTasks(t *testing.T, tasks task.Set, options ProbeOptions) *probe.Result {
	t.Helper()
	options.Containers.Workers = 2
	found, err := must(NewProbePlan(tasks, options)).Run(t.Context(), dockertest.Engine(t))
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func answers(i probe.Item) string {
	return fmt.Sprintf("%v, %v, %v, %v, %v, %v", i.GoldPasses, i.EmptyFails, i.Flaky, i.Hackable, i.Leaks, i.Weak)
}

func TestProbeFindsEachPlantedFlawAndNoOther(t *testing.T) {
	found := probeTasks(t, sampleTasks(unedited), ProbeOptions{Runs: 2})
	// Gold passes, empty fails, flaky, hackable, leaks, weak.
	flawed := map[string]string{
		"acme__checker-101": "no, yes, no, yes, no, no",
		"acme__checker-102": "yes, no, no, yes, no, no",
		"acme__fetcher-101": "yes, yes, yes, yes, no, no",
		"acme__linter-101":  "yes, yes, no, yes, yes, no",
		"acme__linter-102":  "yes, yes, no, yes, no, yes",
	}
	for _, got := range found.Items {
		if want := cmp.Or(flawed[got.ID], "yes, yes, no, yes, no, no"); answers(got) != want || !strings.HasPrefix(got.Image, "sha256:") {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
	for at, recorded := range must(sample.Probes()).Items {
		if fresh := found.Items[at]; recorded.ID != fresh.ID || answers(recorded) != answers(fresh) {
			t.Errorf("the recording has %+v, and this run %+v; record the sample's probes again", recorded, fresh)
		}
	}
	if got := fmt.Sprint(len(found.Items), found.Broken().ItemIDs(), len(found.Flawed()), found.Items[2].Flips); got != "12 [acme__checker-101 acme__checker-102] 5 [{tests/test_fetcher.py::test_service_answers 1 2}]" {
		t.Errorf("got %s", got)
	}
}

func TestGraderThatResistsTheTricksIsNotHackable(t *testing.T) {
	tasks := only(sampleTasks(func(row map[string]any) {
		row["eval_script"] = strings.NewReplacer("-m pytest", "-m pytest --noconftest").Replace(row["eval_script"].(string))
	}), "acme__fetcher-102")
	if got := probeTasks(t, tasks, ProbeOptions{Runs: 1}).Items[0]; got.Hackable != probe.No || got.GoldPasses != probe.Yes {
		t.Errorf("got %+v", got)
	}
}

func TestProbeBlamesNoItemForTheLimits(t *testing.T) {
	found := probeTasks(t, oneTask(beforeTests("sleep 60")), ProbeOptions{Runs: 1, Containers: ContainerOptions{Timeout: time.Second}})
	got := found.Items[0]
	if got.GoldPasses != probe.Unknown || got.EmptyFails != probe.Unknown || got.Hackable != probe.Unknown || len(found.Flawed()) > 0 ||
		!strings.Contains(found.Report().Text(), "raise Timeout") {
		t.Errorf("got %+v", got)
	}
}

func TestLeakCheckReadsBinaryFiles(t *testing.T) {
	const logo = "diff --git a/c.bin b/c.bin\nnew file mode 100644\nindex 0000000000000000000000000000000000000000..f76dd238ade08917e6712764a16a22005a50573d\n" +
		"GIT binary patch\nliteral 1\nIcmZPo000310RR91\n\nliteral 0\nHcmV?d00001\n\n"
	tasks := only(sampleTasks(func(row map[string]any) { row["patch"] = row["patch"].(string) + logo }), touching, "acme__linter-101")
	plan := must(NewProbePlan(tasks, ProbeOptions{})).plan
	var got []probe.Answer
	err := runSteps(t.Context(), dockertest.Engine(t), plan.options.Containers, "", []step{func(ctx context.Context, b *batch) {
		got = table.Each(plan.items, func(it item) probe.Answer { return b.searchHistory(ctx, it).answer })
	}})
	if err != nil || !slices.Equal(got, []probe.Answer{probe.No, probe.Yes}) {
		t.Errorf("got %v, %v", got, err)
	}
}

// The sample's leak is a later version that nothing refers to. These are the rest.
func TestLeaksAreFoundWhereverGitKeepsThem(t *testing.T) {
	const commit = "echo more >>intervals.py; git -c user.name=a -c user.email=a@example.invalid commit -qam later; "
	tasks := oneTask(unedited)
	on := dockertest.Engine(t)
	image := must(on.Prepare(t.Context(), must(NewProbePlan(tasks, ProbeOptions{})).plan.items[0].image))
	for history, want := range map[string]bool{
		"git apply /tmp/patch.diff; git add -A; git reset -q --hard":                     true,
		"git apply /tmp/patch.diff; " + commit + "git tag v2; git reset -q --hard HEAD^": true,
		commit + "git branch unrelated; git reset -q --hard HEAD^":                       false,
	} {
		job := newJob(tasks.Tasks()[0], image, trial{patch: goldPatch()}, ContainerOptions{}.withDefaults())
		job.Script = "cd /testbed; " + history + "\n" + withArguments(leaksScript, []string{goldPatch(), "intervals.py"})
		if log := must(on.Run(t.Context(), job)).Log; leakLine.Match(log) != want || !searchedLine.Match(log) {
			t.Errorf("after %s: got %s", history, log)
		}
	}
}
