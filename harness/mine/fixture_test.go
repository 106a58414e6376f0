package mine

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/assay-kernel/assay/harness"
	"github.com/assay-kernel/assay/harness/engine"
	"github.com/assay-kernel/assay/harness/engine/docker/dockertest"
	"github.com/assay-kernel/assay/harness/task"
	"github.com/assay-kernel/assay/stdlib/probe"
	"github.com/assay-kernel/assay/stdlib/testenv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(err error) { must(0, err) }

// repo is a git repository whose commits are a day apart, from 2 January 2024.
type repo struct {
	t       *testing.T
	folder  string
	commits int
}

type files = map[string]string

// gone, as a file's content, deletes it.
const gone = "(gone)"

func newRepo(t *testing.T, initArgs ...string) *repo {
	t.Helper()
	testenv.Program(t, "git")
	r := &repo{t: t, folder: filepath.Join(t.TempDir(), "ledger")}
	check(os.Mkdir(r.folder, 0o755))
	r.git(append([]string{"init", "--initial-branch=main"}, initArgs...)...)
	return r
}

func (r *repo) git(args ...string) string {
	r.t.Helper()
	return r.gitWith("", args...)
}

func (r *repo) gitWith(input string, args ...string) string {
	r.t.Helper()
	date := time.Date(2024, 1, 1+r.commits, 12, 0, 0, 0, time.UTC).Format(time.RFC3339)
	command := exec.Command("git", append([]string{"-c", "user.name=A", "-c", "user.email=a@example.invalid"}, args...)...)
	var complaint strings.Builder
	command.Dir, command.Stdin, command.Stderr = r.folder, strings.NewReader(input), &complaint
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_DATE=" + date, "GIT_COMMITTER_DATE=" + date}
	output, err := command.Output()
	if err != nil {
		r.t.Fatalf("git %v: %v: %s", args, err, &complaint)
	}
	return strings.TrimSpace(string(output))
}

// clone takes the arguments of git clone, less the two paths.
func (r *repo) clone(args ...string) *repo {
	other := &repo{t: r.t, folder: filepath.Join(r.t.TempDir(), "ledger")}
	r.git(append(append([]string{"clone"}, args...), "file://"+r.folder, other.folder)...)
	return other
}

func (r *repo) path(name string) string { return filepath.Join(r.folder, name) }

func (r *repo) write(changes files) {
	for name, content := range changes {
		if content == gone {
			check(os.Remove(r.path(name)))
			continue
		}
		check(os.MkdirAll(filepath.Dir(r.path(name)), 0o755))
		check(os.WriteFile(r.path(name), []byte(content), 0o644))
	}
}

func (r *repo) commit(message string, changes files) {
	r.t.Helper()
	r.write(changes)
	r.commits++
	r.git("add", "--all")
	r.git("commit", "--allow-empty", "--allow-empty-message", "--message", message)
}

// add commits text at the ends of files.
func (r *repo) add(message string, endings files) {
	r.t.Helper()
	for name, ending := range endings {
		start, _ := os.ReadFile(r.path(name))
		endings[name] = string(start) + ending
	}
	r.commit(message, endings)
}

func plan(t *testing.T, folder string, options Options) *Plan {
	t.Helper()
	p, err := NewPlan(t.Context(), folder, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return p
}

// counted is a real engine that counts its containers.
type counted struct {
	engine.Engine
	containers atomic.Int64
}

func (c *counted) Run(ctx context.Context, job engine.Job) (engine.Result, error) {
	c.containers.Add(1)
	return c.Engine.Run(ctx, job)
}

// newEngine also gives the test an empty cache.
func newEngine(t *testing.T) *counted {
	t.Helper()
	t.Setenv("ASSAY_CACHE", t.TempDir())
	return &counted{Engine: dockertest.Engine(t)}
}

func mineOn(t *testing.T, on engine.Engine, folder string, options Options) *Result {
	t.Helper()
	options.Containers.Workers = 2
	result, err := plan(t, folder, options).Run(t.Context(), on)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// checkFates compares how each commit's "subject: fate: detail" starts.
func checkFates(t *testing.T, commits []Commit, want ...string) {
	t.Helper()
	if len(commits) != len(want) {
		t.Fatalf("got %d commits, want %d: %v", len(commits), len(want), commits)
	}
	for i, c := range commits {
		if got := fmt.Sprintf("%s: %s: %s", c.Subject, c.Fate, c.Detail); !strings.HasPrefix(got, want[i]) {
			t.Errorf("got  %s\nwant %s", got, want[i])
		}
	}
	if t.Failed() {
		t.FailNow()
	}
}

func checkProbes(t *testing.T, on engine.Engine, tasks task.Set) *probe.Result {
	t.Helper()
	found := must(must(harness.NewProbePlan(tasks, harness.ProbeOptions{Runs: 1, Containers: harness.ContainerOptions{Workers: 2}})).Run(t.Context(), on))
	for _, item := range found.Items {
		if item.GoldPasses != probe.Yes || item.EmptyFails != probe.Yes || item.Leaks != probe.No {
			t.Errorf("the probe found %+v", item)
		}
	}
	return found
}

func evaluate(t *testing.T, on engine.Engine, tasks task.Set, item, patch string) (harness.Attempt, error) {
	t.Helper()
	prediction := task.Prediction{System: "test", Item: item, Patch: patch}
	graded, err := must(harness.NewPlan(tasks, []task.Prediction{prediction}, harness.Options{SkipStrict: true, Containers: harness.ContainerOptions{Fresh: true}})).Run(t.Context(), on)
	if err != nil {
		return harness.Attempt{}, err
	}
	return graded.Attempts[0], nil
}

// inImage returns what a script prints in a task's image.
func inImage(t *testing.T, on engine.Engine, it task.Task, script string) string {
	t.Helper()
	job := engine.Job{
		Image: must(on.Prepare(t.Context(), engine.Image{Name: it.Image})), Script: script, Owner: t.Name(),
		Limits: engine.Limits{Time: 10 * time.Minute, MemoryBytes: 1 << 30, Processes: 512, LogBytes: 1 << 20},
	}
	return strings.TrimSpace(string(must(on.Run(t.Context(), job)).Log))
}
