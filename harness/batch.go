package harness

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/assay-kernel/assay/harness/engine"
	"github.com/assay-kernel/assay/harness/internal/once"
	"github.com/assay-kernel/assay/harness/internal/store"
	"github.com/assay-kernel/assay/stdlib/progress"
)

// batch is one call's use of an engine. It runs no job twice, and none whose
// result is on disk.
type batch struct {
	engine  engine.Engine
	options ContainerOptions
	store   store.Store
	owner   *store.Owner
	// abort ends the work with an error that no single attempt is to blame for.
	abort context.CancelCauseFunc

	images   once.ByKey[string]
	attempts once.ByKey[Attempt]

	mutex        sync.Mutex
	someRan      bool
	firstFailure error
}

// A step is work for one worker: it runs its containers one after another.
type step func(context.Context, *batch)

// runSteps returns once its containers are gone. A failure of the engine goes to
// the attempts that it touched, and is returned only if no container could be run.
func runSteps(ctx context.Context, on engine.Engine, options ContainerOptions, label string, steps []step) error {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	b := &batch{engine: on, options: options, abort: abort}
	var err error
	if b.store, err = store.Open(); err != nil {
		return err
	}
	if b.owner, err = b.store.Claim(ctx, on); err != nil {
		return err
	}
	defer b.owner.Release(ctx)

	finish := startProgress(ctx, label, len(steps))
	var workers errgroup.Group
	workers.SetLimit(options.Workers)
	for _, step := range steps {
		workers.Go(func() error {
			defer finish()
			if ctx.Err() == nil {
				step(ctx, b)
			}
			return context.Cause(ctx)
		})
	}
	if err := workers.Wait(); err != nil || b.someRan {
		return err
	}
	return b.firstFailure
}

// startProgress returns what to call as each step ends. The lock keeps the
// reports in order.
func startProgress(ctx context.Context, label string, total int) (finish func()) {
	var mutex sync.Mutex
	done := 0
	progress.Report(ctx, label, done, total)
	return func() {
		mutex.Lock()
		defer mutex.Unlock()
		done++
		progress.Report(ctx, label, done, total)
	}
}

// try makes one trial. An Unresolved attempt may yet prove a harness error.
func (b *batch) try(ctx context.Context, it item, tr trial) Attempt {
	image, err := b.prepare(ctx, it)
	var attempt Attempt
	if err == nil {
		job := it.job(image, tr, b.options)
		key, fresh := store.Key(job), tr.fresh || b.options.Fresh
		attempt, err = b.attempts.Do(fmt.Sprint(key, it.task.ID, fresh), func() (Attempt, error) { return b.run(ctx, it, job, key, fresh) })
	}
	if err != nil {
		attempt.Outcome, attempt.Cause, attempt.Detail = HarnessError, EngineFailed, err.Error()
		attempt.Verdict = it.task.Rubric.Reject(string(EngineFailed))
	}
	b.note(attempt)
	attempt.System, attempt.Item, attempt.Run, attempt.patch = tr.system, it.task.ID, tr.run, tr.patch
	return attempt
}

func (b *batch) prepare(ctx context.Context, it item) (string, error) {
	return b.images.Do(it.image.Name, func() (string, error) { return b.engine.Prepare(ctx, it.image) })
}

func (it item) job(image string, tr trial, options ContainerOptions) engine.Job {
	if it.harbor != nil {
		return it.harbor.trialJob(it.task, image, tr, options)
	}
	return newJob(it.task, image, tr, options)
}

func (b *batch) run(ctx context.Context, it item, job engine.Job, key string, fresh bool) (Attempt, error) {
	var result engine.Result
	var saved bool
	var failure error
	if !fresh {
		result, saved = b.store.Load(key)
	}
	if !saved {
		job.Owner = b.owner.ID
		result, failure = b.engine.Run(ctx, job)
	}
	attempt := judge(it, job, result)
	attempt.key, attempt.fromDisk = key, saved
	// Of a Harbor task's two logs, the verifier's is the one that explains a verdict.
	log := result.Log
	if result.Then != nil && attempt.Cause != NotStarted {
		log = result.Then.Log
	}
	if len(log) > 0 {
		attempt.LogFile = b.store.LogPath(log)
	}
	var err error
	switch {
	case saved, failure != nil && ctx.Err() != nil:
	case failure != nil || attempt.Cause == EngineFailed:
		err = b.store.SaveLog(log)
	default:
		err = b.store.Save(key, result)
	}
	if err != nil {
		b.abort(err)
	}
	return attempt, failure
}

func (b *batch) note(a Attempt) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if a.Cause != EngineFailed || a.LogFile != "" {
		b.someRan = true
	} else if b.firstFailure == nil {
		b.firstFailure = errors.New(a.Detail)
	}
}

// retryLater drops an attempt from the disk, since its failure may not last.
func (b *batch) retryLater(a Attempt) {
	if a.key != "" {
		b.store.Forget(a.key)
	}
}
