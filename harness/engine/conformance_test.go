package engine_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/uuid"

	"github.com/assay-kernel/assay/harness/engine"
	"github.com/assay-kernel/assay/harness/engine/docker/dockertest"
	"github.com/assay-kernel/assay/harness/engine/enginetest"
)

// TestConformance holds every engine to the same behaviour.
func TestConformance(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, target enginetest.Target) {
		on := target.Connect(t)
		image, err := on.Prepare(t.Context(), engine.Image{Name: dockertest.BaseImage(t)})
		if err != nil {
			t.Fatal(err)
		}
		for name, test := range map[string]func(subject){
			"bytes, order and exit code":   keepsBytesOrderAndExitCode,
			"megabytes in and out":         movesMegabytes,
			"long log":                     cutsTheMiddleOfALongLog,
			"time limit":                   keepsTheTimeLimit,
			"memory limit":                 seesTheMemoryLimit,
			"memory limit ends everything": seesTheMemoryLimitEndTheContainer,
			"CPU limit":                    setsTheCPULimit,
			"secrets":                      hidesSecrets,
			"second step":                  runsASecondStep,
			"second step after a timeout":  stopsTheScriptBeforeTheSecondStep,
			"every process killed":         goesOnAfterEveryProcessIsKilled,
			"built image":                  runsABuiltImage,
			"files that cannot be put":     failsOnFilesThatCannotBePut,
			"cancellation":                 leavesNothingWhenCancelled,
			"sweep":                        sweepsOneOwner,
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				test(subject{t, target, on, image})
			})
		}
	})
}

type subject struct {
	*testing.T
	target enginetest.Target
	engine engine.Engine
	image  string
}

// job has an owner of its own, of which nothing may be left in the end.
func (t subject) job(script string) engine.Job {
	owner := uuid.NewString()
	t.Cleanup(func() {
		err := t.engine.Sweep(t.Context(), owner)
		if left := t.target.Objects(t, "owner", owner); err != nil || len(left) > 0 {
			t.Errorf("sweeping gave %v, and left %v", err, left)
		}
	})
	return engine.Job{
		Image: t.image, Script: script, Owner: owner,
		Labels: map[string]string{"test": owner, "system": "any text: ünï/(code)"},
		Limits: engine.Limits{Time: 5 * time.Minute, MemoryBytes: 128 << 20, CPUs: 0.5, Processes: 32, LogBytes: 1 << 16, FileBytes: 100},
	}
}

// start runs a job in the background. Its wait also checks that Run has removed it.
func (t subject) start(ctx context.Context, job engine.Job) (wait func() (engine.Result, error)) {
	var result engine.Result
	ended := make(chan error, 1)
	go func() {
		var err error
		result, err = t.engine.Run(ctx, job)
		ended <- err
	}()
	return func() (engine.Result, error) {
		t.Helper()
		err := <-ended
		if left := t.target.Objects(t, "test", job.Owner); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
		return result, err
	}
}

func (t subject) run(job engine.Job) engine.Result {
	t.Helper()
	result, err := t.start(t.Context(), job)()
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// want compares a result with what is expected, but for its time and its second step.
func (t subject) want(got *engine.Result, want engine.Result) {
	t.Helper()
	show := func(r engine.Result) string {
		return fmt.Sprintf("log %q (cut: %t), code %d, timed out: %t, out of memory: %t, files %q, too large %q", r.Log, r.LogCut, r.ExitCode, r.TimedOut, r.OutOfMemory, r.Files, r.TooLarge)
	}
	if got == nil {
		t.Fatal("no result")
	}
	if want.TimedOut {
		want.ExitCode = got.ExitCode
	}
	if show(*got) != show(want) {
		t.Errorf("got  %s\nwant %s", show(*got), show(want))
	}
}

func keepsBytesOrderAndExitCode(t subject) {
	job := t.job(`kill -TERM $PPID 1; id -u; cat; for i in $(seq 200); do echo "out $i"; echo "err $i" >&2; done; cat "/new/it's a/file"; sleep 600 & exit 3`)
	job.Files = map[string][]byte{"/new/it's a/file": []byte("\xff\x00\r\n\x00")}
	want := []byte("0\n")
	for i := 1; i <= 200; i++ {
		want = fmt.Appendf(want, "out %d\nerr %d\n", i, i)
	}
	t.want(new(t.run(job)), engine.Result{Log: append(want, "\xff\x00\r\n\x00"...), ExitCode: 3})
}

// Kubernetes keeps objects of 1 MiB, and by default rotates logs at 10 MiB.
func movesMegabytes(t subject) {
	noise := make([]byte, 3<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	job := t.job("# " + strings.Repeat("long ", 1<<18) + "\ncat /patch /patch /patch /patch")
	job.Files, job.Collect = map[string][]byte{"/patch": noise}, []string{"/patch"}
	job.Limits.LogBytes, job.Limits.FileBytes = 16<<20, len(noise)
	if got := t.run(job); !bytes.Equal(got.Log, bytes.Repeat(noise, 4)) || !bytes.Equal(got.Files["/patch"], noise) || got.LogCut {
		t.Errorf("got %d bytes of log and %d of the file", len(got.Log), len(got.Files["/patch"]))
	}
}

func cutsTheMiddleOfALongLog(t subject) {
	got := t.run(t.job("echo first; seq 200000; echo last"))
	if log := string(got.Log); !got.LogCut || len(log) > 1<<16+100 || !strings.HasPrefix(log, "first\n") || !strings.HasSuffix(log, "200000\nlast\n") {
		t.Errorf("cut %v, %d bytes", got.LogCut, len(log))
	}
}

func keepsTheTimeLimit(t subject) {
	job := t.job("echo started; trap '' TERM; exec >&- 2>&-; sleep 600")
	job.Limits.Time = 2 * time.Second
	got := t.run(job)
	t.want(&got, engine.Result{Log: []byte("started\n"), TimedOut: true})
	if got.Elapsed < job.Limits.Time {
		t.Errorf("stopped after %v", got.Elapsed)
	}
}

// Under version 2 of cgroups, Kubernetes kills the script too.
func seesTheMemoryLimit(t subject) {
	job := t.job(`python3 -c 'b"x" * (512 << 20)'; exit 0`)
	job.Then = &engine.Step{Time: time.Minute}
	if got := t.run(job); !got.OutOfMemory || got.Then != nil && (got.ExitCode != 0 || got.Then.OutOfMemory) {
		t.Errorf("got %+v, then %+v", got, got.Then)
	}
}

// The first process is made the kernel's first choice, and no other is large.
// The colon keeps bash from becoming sleep, which would free its memory.
func seesTheMemoryLimitEndTheContainer(t subject) {
	job := t.job("echo 1000 >/proc/1/oom_score_adj; for i in {1..8}; do (printf -v x %20000000s; sleep 600; :) & done; wait")
	job.Limits.Time = time.Minute
	job.Then = &engine.Step{Time: time.Minute}
	if got := t.run(job); !got.OutOfMemory || got.TimedOut || got.Then != nil {
		t.Errorf("got %+v", got)
	}
}

func setsTheCPULimit(t subject) {
	got := t.run(t.job("cd /sys/fs/cgroup; echo $(cat cpu.max cpu/cpu.cfs_{quota,period}_us 2>/dev/null)"))
	t.want(&got, engine.Result{Log: []byte("50000 100000\n")})
}

func hidesSecrets(t subject) {
	const key = "s3cret-$(id) 'quoted'\nline"
	job := t.job(enginetest.Announce + `until [[ -e /go ]]; do sleep 0.1; done; echo "${#KEY} $KEY [$OTHER]" | tee /out; grep -ls 's3cre[t]' /proc/*/cmdline /tmp/.assay*; exit 0`)
	job.Secrets, job.Collect = map[string]string{"KEY": key}, []string{"/out"}
	job.Then = &engine.Step{Script: `echo "[$KEY] $OTHER"; cat /out`, Secrets: map[string]string{"OTHER": "s3cret-other"}, Time: time.Minute}
	wait := t.start(t.Context(), job)
	_, touch := t.target.AwaitRunning(t, "test", job.Owner)
	if objects := t.target.Objects(t, "owner", job.Owner); len(objects) == 0 || strings.Contains(fmt.Sprint(objects), "s3cret") {
		t.Errorf("the engine holds %v", objects)
	}
	touch("/go")
	got, err := wait()
	if err != nil {
		t.Fatal(err)
	}
	line := fmt.Sprint(len(key), " [secret KEY] []\n")
	got.Log = bytes.TrimPrefix(got.Log, []byte("started\n"))
	t.want(&got, engine.Result{Log: []byte(line), Files: map[string][]byte{"/out": []byte(line)}})
	t.want(got.Then, engine.Result{Log: []byte("[] [secret OTHER]\n" + line)})
}

// service prints more than a pipe holds, and then answers, whenever it is asked to.
const (
	service    = "while :; do until [[ -e /ask ]]; do sleep 0.1; done; seq 50000; seq 50000 >&2; mv /ask /answer; done"
	askService = "touch /ask; until [[ -e /answer ]]; do sleep 0.1; done; "
)

func runsASecondStep(t subject) {
	job := t.job("cd /tmp; [[ -e /tests ]] || echo hidden; printf first >/out; : >/empty; seq 100 >/big; mkfifo /fifo; " + service + " & exit 1")
	job.Collect = []string{"/out", "/empty", "/big", "/absent", "/fifo", "/tmp"}
	job.Then = &engine.Step{
		Script: askService + "pwd; cat /tests/a >&2; printf second >/out; exit 2",
		Files:  map[string][]byte{"/tests/a": []byte("test")}, Collect: []string{"/out"}, Time: time.Minute,
	}
	got := t.run(job)
	t.want(&got, engine.Result{Log: []byte("hidden\n"), ExitCode: 1, Files: map[string][]byte{"/out": []byte("first"), "/empty": {}}, TooLarge: []string{"/big"}})
	t.want(got.Then, engine.Result{Log: []byte("/\ntest"), ExitCode: 2, Files: map[string][]byte{"/out": []byte("second")}})
}

// With set -m, what goes to the background gets a process group of its own.
func stopsTheScriptBeforeTheSecondStep(t subject) {
	job := t.job("printf 'so far' >/out; (sleep 601 &); (set -m; " + service + " &); set -m; (sleep 602; :) & sleep 603")
	job.Collect, job.Limits.Time = []string{"/out"}, 3*time.Second
	job.Then = &engine.Step{Script: askService + "grep -as '60[123]' /proc/[0-9]*/cmdline; echo asked; sleep 600", Time: 6 * time.Second}
	got := t.run(job)
	t.want(&got, engine.Result{TimedOut: true, Files: map[string][]byte{"/out": []byte("so far")}})
	t.want(got.Then, engine.Result{Log: []byte("asked\n"), TimedOut: true})
}

// The first killer lives on, and holds the script's output open.
func goesOnAfterEveryProcessIsKilled(t subject) {
	job := t.job("printf first >/out; echo before; (kill -KILL -1; sleep 600); echo after")
	job.Collect = []string{"/out"}
	job.Then = &engine.Step{Script: "echo $KEY | tee /out; (kill -KILL -1); echo after", Secrets: map[string]string{"KEY": "s3cret-key"}, Collect: job.Collect, Time: time.Minute}
	got, masked := t.run(job), []byte("[secret KEY]\n")
	t.want(&got, engine.Result{Log: []byte("before\n"), ExitCode: 137, Files: map[string][]byte{"/out": []byte("first")}})
	t.want(got.Then, engine.Result{Log: masked, ExitCode: 137, Files: map[string][]byte{"/out": masked}})
	if got.Lost > 0 {
		t.Errorf("it ran %d times more", got.Lost)
	}
}

// The image's own user, entry point and start-up file must not get in the way.
func runsABuiltImage(t subject) {
	const dockerfile = `ARG BASE
FROM $BASE
ARG STATUS
COPY note /work/
RUN echo "about to exit"; exit $STATUS
ENV GREETING=hello BASH_ENV=/work/note
WORKDIR /work
USER 1000
ENTRYPOINT ["false"]`
	wanted := engine.Image{
		Name:    "assay-test-build:" + uuid.NewString(),
		Context: fstest.MapFS{"Dockerfile": {Data: []byte(dockerfile)}, "note": {Data: []byte("echo noise")}},
		Args:    map[string]string{"BASE": dockertest.BaseImage(t), "STATUS": "7"},
	}
	_, err := t.engine.Prepare(t.Context(), wanted)
	enginetest.WantLine(t, err, "cannot build image "+wanted.Name, `code: 7, after printing "about to exit"`)

	wanted.Args["STATUS"] = "0"
	job := t.job("echo $GREETING $PWD $UID")
	if job.Image, err = t.engine.Prepare(t.Context(), wanted); err != nil {
		t.Fatal(err)
	}
	defer dockertest.RemoveImage(t, wanted.Name)
	if again, err := t.engine.Prepare(t.Context(), wanted); again != job.Image || !strings.Contains(again, "sha256:") {
		t.Errorf("got %s and then %s, %v", job.Image, again, err)
	}
	t.want(new(t.run(job)), engine.Result{Log: []byte("noise\nhello /work 0\n")})
}

func failsOnFilesThatCannotBePut(t subject) {
	job := t.job("true")
	job.Files = map[string][]byte{"/bin/bash/file": make([]byte, 2<<20)}
	_, err := t.start(t.Context(), job)()
	enginetest.WantLine(t, err, "cannot put files", "bin/bash/file")
}

func leavesNothingWhenCancelled(t subject) {
	job := t.job(enginetest.Announce + "sleep 600")
	const running = -1
	for _, delay := range []time.Duration{0, 5 * time.Millisecond, 50 * time.Millisecond, 500 * time.Millisecond, running} {
		ctx, cancel := context.WithCancel(t.Context())
		wait := t.start(ctx, job)
		if time.Sleep(delay); delay == running {
			t.target.AwaitRunning(t, "test", job.Owner)
		}
		cancel()
		if _, err := wait(); !errors.Is(err, context.Canceled) {
			t.Errorf("after %v: got %v", delay, err)
		}
	}
}

func sweepsOneOwner(t subject) {
	job := t.job(enginetest.Announce + "until [[ -e /go ]]; do sleep 0.1; done")
	wait := t.start(t.Context(), job)
	_, touch := t.target.AwaitRunning(t, "test", job.Owner)
	before := len(t.target.Objects(t, "owner", job.Owner))
	if err := t.engine.Sweep(t.Context(), uuid.NewString()); err != nil || len(t.target.Objects(t, "owner", job.Owner)) != before {
		t.Errorf("sweeping another owner took something, or gave %v", err)
	}
	touch("/go")
	if _, err := wait(); err != nil {
		t.Error(err)
	}
}
