package capture

import (
	"context"
	"os"
	"time"
)

const (
	// patience is how long a read must last to count as waiting for input.
	patience = 50 * time.Millisecond
	// settling is how long a reader gets to take a line before it counts as
	// waiting for the next.
	settling = 400 * time.Millisecond
)

// Input feeds os.Stdin with lines that it asks for when a cell waits for one.
// The zero value is ready to use.
type Input struct {
	reader, writer *os.File
}

// Serve answers reads of os.Stdin with lines from ask until stop is called.
// An error from ask, or the end of ctx while a read waits, ends the input.
func (in *Input) Serve(ctx context.Context, ask func(context.Context) (string, error)) (stop func(), err error) {
	if in.writer == nil {
		if in.reader, in.writer, err = os.Pipe(); err != nil {
			return nil, err
		}
		os.Stdin = in.reader
	}
	serving, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		if !in.answer(serving, ask) || ctx.Err() != nil {
			in.writer.Close()
			in.writer = nil
		}
	}()
	return func() { cancel(); <-done }, nil
}

// answer reports whether the pipe is still fit for the next cell.
func (in *Input) answer(ctx context.Context, ask func(context.Context) (string, error)) bool {
	for sleep(ctx, nil, patience) {
		free := in.probe()
		for wait := patience; sleep(ctx, free, wait); wait = settling {
			line, err := ask(ctx)
			if err != nil {
				return false
			}
			// A line longer than the pipe holds may never be read to its end.
			go func(writer *os.File) { _, _ = writer.WriteString(line + "\n") }(in.writer)
		}
	}
	return true
}

// probe returns a channel that closes once nobody is reading. Nothing tells
// the writer of a pipe that its reader waits, but reads of one os.File take
// turns, so a read that does nothing gets stuck behind one that waits.
func (in *Input) probe() <-chan struct{} {
	started, free := make(chan struct{}), make(chan struct{})
	go func(reader *os.File) {
		defer close(free)
		raw, err := reader.SyscallConn()
		close(started)
		if err == nil {
			_ = raw.Read(func(uintptr) bool { return true })
		}
	}(in.reader)
	<-started
	return free
}

// sleep reports whether the time passed with ctx alive and early still open.
func sleep(ctx context.Context, early <-chan struct{}, duration time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-early:
	case <-time.After(duration):
	}
	select {
	case <-early:
		return false
	default:
		return ctx.Err() == nil
	}
}
