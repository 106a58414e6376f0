package marking

import (
	"context"
	"fmt"
	"time"
)

// setUpLimit is for assay's own code, which the student's limit must not cut short.
const setUpLimit = 5 * time.Minute

// A sitting runs cells in order. When one takes its process down, the next gets
// a new process in which the earlier cells have run again.
type sitting struct {
	options Options
	folder  string
	setUp   []string

	process  *process
	survived []request
	left     time.Duration // for all the student's code
}

// ask returns what became of the student's code as lost, which completes "the
// cell ...", and an error only if marking itself cannot go on.
func (s *sitting) ask(ctx context.Context, r request) (got reply, lost, err error) {
	for s.process == nil && s.left > 0 {
		if err := s.restart(ctx); err != nil {
			return reply{}, nil, err
		}
	}
	if s.left <= 0 {
		return reply{}, fmt.Errorf("was not run, since the notebook had used up its %v", cellsOfTime*s.options.Timeout), nil
	}
	if got, lost = s.timed(r); lost == nil && r.Code != "" {
		s.survived = append(s.survived, r)
	}
	return got, lost, ctx.Err()
}

func (s *sitting) timed(r request) (reply, error) {
	began := time.Now()
	got, lost := s.process.ask(r, s.options.Timeout)
	s.left -= time.Since(began)
	if lost != nil {
		s.close()
		s.left -= s.options.Timeout - min(s.options.Timeout, time.Since(began)) // so that crashes are bounded too
	}
	return got, lost
}

// restart leaves no process if an earlier cell fails this time, and forgets that cell.
func (s *sitting) restart(ctx context.Context) (err error) {
	if s.process, err = start(ctx, s.options.Worker, s.folder); err != nil {
		return err
	}
	for _, code := range s.setUp {
		switch got, lost := s.process.ask(request{Code: code}, setUpLimit); {
		case lost != nil:
			return fmt.Errorf("the exercise's own set-up %w", lost)
		case got.Failure != "":
			return fmt.Errorf("the exercise's own set-up failed: %s", got.Failure)
		}
	}
	for i := 0; i < len(s.survived) && s.left > 0; i++ {
		if _, lost := s.timed(s.survived[i]); lost != nil {
			s.survived = append(s.survived[:i], s.survived[i+1:]...)
			break
		}
	}
	return nil
}

func (s *sitting) close() {
	if s.process != nil {
		s.process.stop()
		s.process = nil
	}
}
