package harness

import (
	"context"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/uuid"

	"github.com/assay-kernel/assay/harness/engine"
	"github.com/assay-kernel/assay/harness/engine/docker"
	"github.com/assay-kernel/assay/harness/engine/docker/dockertest"
	"github.com/assay-kernel/assay/harness/task"
)

// quickTask resolves any patch at once, and prints something new each time.
func quickTask(before string) task.Set {
	return oneTask(func(row map[string]any) {
		row["FAIL_TO_PASS"], row["PASS_TO_PASS"] = []string{"t"}, []string{}
		row["eval_script"] = before + "\ncat /proc/sys/kernel/random/uuid\n: '>>>>> Start Test Output'\necho PASSED t\n: '>>>>> End Test Output'\n"
	})
}

type countingEngine struct {
	engine.Engine
	runs atomic.Int64
}

func (e *countingEngine) Run(ctx context.Context, job engine.Job) (engine.Result, error) {
	e.runs.Add(1)
	return e.Engine.Run(ctx, job)
}

func TestOnlyWhatChangedIsRunAgain(t *testing.T) {
	on := &countingEngine{Engine: dockertest.Engine(t)}
	run := func(about string, want int64, tasks task.Set, patch string, options Options) *Evaluation {
		options.SkipStrict = true
		predictions := []task.Prediction{{System: "a", Item: touching, Patch: patch}, {System: "b", Item: touching, Patch: patch}}
		evaluation := must(must(NewPlan(tasks, predictions, options)).Run(t.Context(), on))
		if got := on.runs.Swap(0); got != want {
			t.Errorf("%s: %d containers ran, want %d", about, got, want)
		}
		return evaluation
	}
	tasks, patch := quickTask(""), newFile("NOTES", uuid.NewString())
	first := run("at first", 1, tasks, patch, Options{}).Attempts[0]
	twice := run("a second run", 1, tasks, patch, Options{Runs: 2})
	if a := twice.Attempts; a[0].LogFile != first.LogFile || a[1].LogFile == first.LogFile || twice.Responses().Cell(0, 0, 2).Score != 1 {
		t.Errorf("got %+v after %+v", a, first)
	}
	run("another patch", 1, tasks, newFile("OTHER", uuid.NewString()), Options{})
	run("another script", 1, quickTask("true"), patch, Options{})
	run("another limit", 1, tasks, patch, Options{Containers: ContainerOptions{MemoryMB: 512}})
	if err := os.WriteFile(first.LogFile, []byte("damaged"), 0o644); err != nil {
		t.Fatal(err)
	}
	run("a damaged log", 1, tasks, patch, Options{})
	run("fresh", 1, tasks, patch, Options{Containers: ContainerOptions{Fresh: true}})
	for range 2 {
		run("a harness error", 1, quickTask("exit"), goldPatch(), Options{})
	}
}

// The options say Kubernetes, though Docker runs the jobs.
func TestResultsCarryTheClustersCaveat(t *testing.T) {
	on, tasks, cluster := dockertest.Engine(t), quickTask(""), ContainerOptions{Engine: onKubernetes}
	gold := must(tasks.Gold())
	reach := scope(ScopeOptions{Containers: cluster}, newFile("test_mine.py", "def test_mine(): pass"))
	reviewer := Reviewer{Name: "any", Command: "echo accept >$ASSAY_VERDICT_FILE", Network: networkOff}
	for verb, warnings := range map[string][]string{
		"Evaluate": must(must(NewPlan(tasks, gold, Options{SkipStrict: true, Containers: cluster})).Run(t.Context(), on)).Report().Warnings,
		"Review":   must(must(NewReviewPlan(tasks, gold, reviewer, ReviewOptions{Containers: cluster})).Run(t.Context(), on)).Report().Warnings,
		"Scope":    reach.Report().Warnings,
	} {
		if !strings.Contains(strings.Join(warnings, " "), "network plugin") {
			t.Errorf("%s warns only of %q", verb, warnings)
		}
	}
}

// offlineEngine runs jobs on a machine that has lost its network.
type offlineEngine struct{ engine.Engine }

func (e offlineEngine) Run(ctx context.Context, job engine.Job) (engine.Result, error) {
	job.Script = "export OFFLINE=1\n" + job.Script
	return e.Engine.Run(ctx, job)
}

func TestAnEarlierGoldRunDoesNotVouchForTheMachine(t *testing.T) {
	tasks, options := quickTask(`[[ ! -v OFFLINE ]] || { echo Network is unreachable; exit; }`), Options{SkipStrict: true}
	if got := evaluate(t, tasks, options, must(tasks.Gold())...).Attempts[0]; got.Outcome != Resolved {
		t.Fatalf("got %+v", got)
	}
	plan := must(NewPlan(tasks, []task.Prediction{{System: "mine", Item: touching, Patch: newFile("NOTES", "Fixed.")}}, options))
	if got := must(plan.Run(t.Context(), offlineEngine{dockertest.Engine(t)})).Attempts[0]; got.Outcome != HarnessError || got.Cause != NoNetwork {
		t.Errorf("got %+v", got)
	}
}

// relay passes connections on to the engine until ctx ends, and then drops them.
func relay(ctx context.Context, t *testing.T, socket, engineSocket string) {
	listener := must(net.Listen("unix", socket))
	t.Cleanup(func() { listener.Close() })
	pipe := func(to, from net.Conn) {
		defer context.AfterFunc(ctx, func() { to.Close() })()
		_, _ = io.Copy(to, from)
		to.Close()
	}
	context.AfterFunc(ctx, func() { listener.Close() })
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			if far, err := net.Dial("unix", engineSocket); err == nil {
				go pipe(near, far)
				go pipe(far, near)
			}
		}
	}()
}

func TestLostEngineScoresNothingAndIsTidiedLater(t *testing.T) {
	dockertest.BaseImage(t)
	direct, system := os.Getenv("DOCKER_HOST"), uuid.NewString()
	socket := filepath.Join(os.TempDir(), "assay-"+system[:8])
	connect := func(ctx context.Context) *docker.Engine {
		relay(ctx, t, socket, strings.TrimPrefix(direct, "unix://"))
		t.Setenv("DOCKER_HOST", "unix://"+socket)
		defer t.Setenv("DOCKER_HOST", direct)
		return must(docker.Connect(ctx))
	}
	ctx, lose := context.WithCancel(t.Context())
	defer lose()
	on := connect(ctx)
	quick, slow := task.Prediction{System: "quick", Item: touching, Patch: newFile("QUICK", "")}, task.Prediction{System: system, Item: touching, Patch: goldPatch()}
	tasks, options := quickTask("[[ -e /testbed/QUICK ]] || sleep 600"), Options{SkipStrict: true, Containers: ContainerOptions{Workers: 1}}
	done := make(chan *Evaluation)
	go func() {
		done <- must(must(NewPlan(tasks, []task.Prediction{quick, slow}, options)).Run(t.Context(), on))
	}()
	dockertest.AwaitRunning(t, "system", system)
	lose()
	if got := (<-done).Attempts; got[0].Outcome != Resolved || got[1].Outcome != HarnessError || got[1].Cause != EngineFailed {
		t.Errorf("got %+v", got)
	}
	if len(dockertest.Containers(t, "system", system)) != 1 {
		t.Fatal("the container did not outlive the connection")
	}
	must(must(NewPlan(tasks, []task.Prediction{quick}, options)).Run(t.Context(), connect(t.Context())))
	if left := dockertest.Containers(t, "system", system); len(left) > 0 {
		t.Errorf("container %v was left behind", left[0].Names)
	}
}
