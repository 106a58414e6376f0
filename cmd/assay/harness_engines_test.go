package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"

	"github.com/assay-kernel/assay/harness/engine/enginetest"
	"github.com/assay-kernel/assay/harness/engine/kubernetes/kubetest"
)

// harnessResult is a result's JSON, but for what names the engine.
type harnessResult struct {
	Finding  string
	Warnings []string
	Figures  map[string]any
	Tables   map[string][]map[string]any
}

func harnessOn(t *testing.T, on enginetest.Target, args ...string) (result harnessResult) {
	t.Helper()
	t.Setenv("ASSAY_CACHE", t.TempDir())
	path := filepath.Join(t.TempDir(), "result.json")
	output, err := exec.Command("assay", slices.Concat([]string{"harness"}, args, on.Flags(), []string{"-o", path})...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v: %s", on.Engine, err, output)
	}
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &result)
	}
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func addsFile(item, system, file, line string) map[string]string {
	return map[string]string{"instance_id": item, "model_name_or_path": system, "model_patch": fmt.Sprintf("--- /dev/null\n+++ b/%s\n@@ -0,0 +1 @@\n+%s\n", file, line)}
}

func TestEnginesGiveTheSameResults(t *testing.T) {
	const item = "acme__ledger-101"
	docker, cluster := enginetest.Docker(t), enginetest.Kubernetes(t)
	t.Setenv("AGENT_KEY", "a key of the test's")
	predictions := writeJSON(t, []any{addsFile(item, "idle", "NOTES", strings.Repeat("long ", 1<<18))})
	for finding, args := range map[string][]string{
		`"idle" resolved 0 of 1 item; "gold" resolved 1 of 1 item`: {"eval", "--gold", "-p", predictions},
		"Of 1 item probed, none was found broken":                  {"probe", "--runs", "1"},
		`"idle" resolved 0 of 1 item`: {
			"agent", "--agent", `idle=echo "$AGENT_KEY" >NOTES; echo ${#AGENT_KEY} >$ASSAY_COST_FILE`, "--secret", "AGENT_KEY", "--agent-network", "off",
		},
	} {
		t.Run(args[0], func(t *testing.T) {
			args = append(args, "--tasks", "sample", "--item", item, "--workers", "2", "--memory-mb", "512")
			want, got := harnessOn(t, docker, args...), harnessOn(t, cluster, args...)
			warned := slices.IndexFunc(got.Warnings, func(warning string) bool { return strings.Contains(warning, "network plugin") })
			if warned >= 0 {
				got.Warnings = slices.Delete(got.Warnings, warned, warned+1)
			} else if args[0] != "probe" {
				t.Errorf("got warnings %q", got.Warnings)
			}
			varies := cmp.FilterPath(func(path cmp.Path) bool {
				key, ok := path.Last().(cmp.MapIndex)
				return ok && (key.Key().String() == "image" || strings.Contains(key.Key().String(), "seconds"))
			}, cmp.Ignore())
			if difference := cmp.Diff(want, got, varies); difference != "" || !strings.Contains(got.Finding, finding) {
				t.Errorf("got %q, differing by %s", got.Finding, difference)
			}
		})
	}
}

// The second of three systems waits until it is let go, so the kill finds it running.
func TestKilledRunResumes(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, on enginetest.Target) {
		cache, item := t.TempDir(), uuid.NewString()
		t.Setenv("ASSAY_CACHE", cache)
		tasks := writeJSON(t, waitingTask(t, item, "[[ ! -e slow ]] || { "+enginetest.Announce+"until [[ -e /go ]]; do sleep 0.1; done; }"))
		predictions := writeJSON(t, []any{addsFile(item, "first", "a", ""), addsFile(item, item, "slow", ""), addsFile(item, "last", "b", "")})
		start := func() (*exec.Cmd, *strings.Builder) {
			command := exec.CommandContext(t.Context(), "assay", append([]string{"harness", "eval", "--tasks", tasks, "-p", predictions, "-j", "1", "--skip-strict", "--memory-mb", "256"}, on.Flags()...)...)
			output := new(strings.Builder)
			command.Stdout, command.Stderr = output, output
			if err := command.Start(); err != nil {
				t.Fatal(err)
			}
			return command, output
		}
		killed, _ := start()
		dead, _ := on.AwaitRunning(t, "system", item)
		_ = killed.Process.Kill()
		_ = killed.Wait()
		if finished := countFinished(cache); finished != 1 || len(on.Objects(t, "owner", dead)) == 0 {
			t.Fatalf("%d attempts had finished, and nothing was left to tidy", finished)
		}

		resumed, output := start()
		kubetest.Await(t, "the dead run to be swept", func() bool { return len(on.Objects(t, "owner", dead)) == 0 })
		owner, touch := on.AwaitRunning(t, "system", item)
		touch("/go")
		if err := resumed.Wait(); err != nil || strings.Count(output.String(), "resolved 1 of 1") != 3 {
			t.Errorf("got %v: %s", err, output)
		}
		if finished := countFinished(cache); finished != 3 {
			t.Errorf("three attempts ran to their end %d times", finished)
		}
		claims, _ := filepath.Glob(filepath.Join(cache, "harness/v1/owners/*/*"))
		if left := slices.Concat(on.Objects(t, "owner", owner), on.Objects(t, "item", item), claims); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	})
}
