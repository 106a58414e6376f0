package marking

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os/exec"
	"time"
)

var errCrashed = errors.New("crashed the kernel")

// A process is a running [Serve].
type process struct {
	command  *exec.Cmd
	cancel   func()
	requests *gob.Encoder
	replies  *gob.Decoder
}

func start(ctx context.Context, worker []string, folder string) (*process, error) {
	ctx, cancel := context.WithCancel(ctx)
	p := &process{command: exec.CommandContext(ctx, worker[0], worker[1:]...), cancel: cancel}
	input, inErr := p.command.StdinPipe()
	output, outErr := p.command.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		cancel()
		return nil, err
	}
	p.command.Dir, p.command.Cancel, p.command.WaitDelay = folder, input.Close, 2*grace
	if err := p.command.Start(); err != nil {
		cancel()
		return nil, fmt.Errorf("cannot start a process for the student's code: %w", err)
	}
	p.requests, p.replies = gob.NewEncoder(input), gob.NewDecoder(output)
	return p, nil
}

// ask returns an error if the process is lost, and must then be stopped. The
// error completes "the cell ...".
func (p *process) ask(r request, limit time.Duration) (reply, error) {
	var got reply
	done := make(chan error, 1)
	go func() {
		err := p.requests.Encode(r)
		if err == nil {
			err = p.replies.Decode(&got)
		}
		done <- err
	}()
	select {
	case err := <-done:
		if err != nil {
			return reply{}, errCrashed
		}
		return got, nil
	case <-time.After(limit):
		return reply{}, fmt.Errorf("was stopped after %v; look for a loop that never ends", limit)
	}
}

func (p *process) stop() {
	p.cancel()
	_ = p.command.Wait() // it was told to end, or had crashed
}
