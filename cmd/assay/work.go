package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/assay-kernel/assay/kernel/progressbar"
)

// interruptible returns a context that Ctrl-C cancels, so that work can tidy up.
// A second Ctrl-C ends the process.
func interruptible(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(parent, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// withProgress shows a bar during the work, and erases it before returning.
func withProgress[T any](ctx context.Context, work func(context.Context) (T, error)) (T, error) {
	ctx, erase := progressbar.OnTerminal(ctx, os.Stderr)
	defer erase()
	result, err := work(ctx)
	if err != nil && ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	return result, err
}
