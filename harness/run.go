// Package harness grades patches by running their tasks' tests in containers.
//
// [NewPlan] checks the work, and [Plan.Run] does it on an engine. Verdicts
// follow SWE-bench version 5, with one addition: a failure that may not be the
// patch's doing, such as a timeout, counts against the system only if the gold
// patch is resolved under the same limits. Otherwise it is a harness error.
package harness

import (
	"context"
	"errors"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/assay-kernel/assay/harness/engine"
	"github.com/assay-kernel/assay/harness/task"
	"github.com/assay-kernel/assay/stdlib/progress"
)

// Run grades every prediction. A failure of the engine is recorded in the
// attempts that it touched; Run itself fails only if it is cancelled or no
// container could be run at all. It returns once its containers are gone.
func (p *Plan) Run(ctx context.Context, on engine.Engine) (*Evaluation, error) {
	steps := p.steps(ctx, on)
	attempts := make([]Attempt, len(steps))
	finish := startProgress(ctx, len(steps))
	var workers errgroup.Group
	workers.SetLimit(p.options.Workers)
	for i, step := range steps {
		workers.Go(func() error {
			if ctx.Err() == nil {
				attempts[i] = step()
			}
			finish()
			return ctx.Err()
		})
	}
	if err := workers.Wait(); err != nil {
		return nil, err
	}
	if err := nothingRan(attempts); err != nil {
		return nil, err
	}
	return newEvaluation(p, attempts)
}

// startProgress returns what to call as each step ends. The lock keeps the
// reports in order.
func startProgress(ctx context.Context, total int) (finish func()) {
	const label = "Grading patches"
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

// steps returns a function for each prediction. They share the work of
// preparing an image and of running an item's gold patch, which is done by
// the first that needs it.
func (p *Plan) steps(ctx context.Context, on engine.Engine) []func() Attempt {
	var steps []func() Attempt
	images := map[string]func() (string, error){}
	for _, it := range p.items {
		if images[it.image.Name] == nil {
			images[it.image.Name] = sync.OnceValues(func() (string, error) { return on.Prepare(ctx, it.image) })
		}
		r := &itemRunner{item: it, engine: on, options: p.options, prepare: images[it.image.Name]}
		r.gold = sync.OnceValue(func() Attempt { return r.try(ctx, it.task.GoldPrediction()) })
		for _, prediction := range it.predictions {
			steps = append(steps, func() Attempt { return r.grade(ctx, prediction) })
		}
	}
	return steps
}

type itemRunner struct {
	item
	engine  engine.Engine
	options Options
	prepare func() (string, error)
	gold    func() Attempt
}

func (r *itemRunner) grade(ctx context.Context, p task.Prediction) Attempt {
	var attempt Attempt
	switch {
	case p.Empty():
		return notRun(r.task, p, Unresolved, EmptyPatch, "")
	case p == r.task.GoldPrediction():
		attempt = r.gold()
	default:
		attempt = r.try(ctx, p)
	}
	if !attempt.inDoubt() {
		return attempt
	}
	if r.task.GoldPrediction().Empty() {
		return attempt.settle(nil)
	}
	gold := r.gold()
	return attempt.settle(&gold)
}

// try runs one patch in one container.
func (r *itemRunner) try(ctx context.Context, p task.Prediction) Attempt {
	image, err := r.prepare()
	if err != nil {
		return notRun(r.task, p, HarnessError, EngineFailed, err.Error())
	}
	job := newJob(r.task, p, image, r.options)
	result, err := r.engine.Run(ctx, job)
	if err != nil {
		attempt := notRun(r.task, p, HarnessError, EngineFailed, err.Error())
		attempt.Image, attempt.Log = image, result.Log
		return attempt
	}
	attempt := judge(r.task, r.parse, job, result)
	attempt.System, attempt.Item = p.System, p.Item
	return attempt
}

// nothingRan returns the engine's failure if that is all there is to report.
func nothingRan(attempts []Attempt) error {
	var first error
	for _, a := range attempts {
		switch {
		case a.Cause == EmptyPatch:
		case a.Cause != EngineFailed || len(a.Log) > 0:
			return nil
		case first == nil:
			first = errors.New(a.Detail)
		}
	}
	return first
}
