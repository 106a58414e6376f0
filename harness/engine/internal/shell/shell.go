// Package shell runs a job through one bash in its container, so that a job
// means the same on every engine. An engine has only to connect the shell's
// three streams.
//
// Commands, secrets and files go to stdin. The first script prints to stdout,
// where what it leaves in the background can go on printing unheard. The second
// script and the shell's own answers have stderr.
package shell

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/assay-kernel/assay/harness/engine"
	"github.com/assay-kernel/assay/harness/internal/bash"
)

//go:embed functions.sh
var functions string

const (
	scriptPath = "/tmp/.assay-step.sh"
	// patience bounds the wait for anything but a script.
	patience = 5 * time.Minute
)

// ErrLost says that the shell stopped answering. The engine may know why.
var ErrLost = errors.New("the container stopped answering")

// Streams are those of a new /bin/bash.
type Streams struct {
	Stdin          io.Writer
	Stdout, Stderr io.Reader
	// Close makes all reads and writes fail. It may be called more than once.
	Close func()
	// Replace starts a new shell in the same container, if this one has ended by
	// SIGKILL. It is nil where no script can kill the shell.
	Replace func() (Streams, bool)
}

type shell struct {
	Streams
	stdout, stderr *answers
	limits         engine.Limits
	secrets        []secret
	// watchdog closes the streams if the shell takes too long.
	watchdog *time.Timer
	// disconnect closes the streams, and ends all that watches them.
	disconnect func()
	oomKills   int
}

// Run runs a job's steps and closes the streams. With an error comes what was
// seen up to then.
func Run(ctx context.Context, streams Streams, job engine.Job) (engine.Result, error) {
	s := &shell{limits: job.Limits, secrets: secretsOf(job)}
	s.connect(ctx, streams)
	defer func() { s.disconnect() }()

	first := engine.Step{Script: job.Script, Files: job.Files, Secrets: job.Secrets, Collect: job.Collect, Time: job.Limits.Time}
	result, err := s.step(ctx, first, false, job.Then == nil)
	if err != nil || job.Then == nil {
		return result, err
	}
	then, err := s.step(ctx, *job.Then, true, true)
	result.Then = &then
	return result, err
}

// OutOfMemory completes the result of a job whose whole container was killed at
// the memory limit.
func OutOfMemory(result engine.Result) engine.Result {
	last := &result
	if result.Then != nil {
		last = result.Then
	}
	last.OutOfMemory, last.ExitCode = true, 137
	return result
}

func (s *shell) connect(ctx context.Context, streams Streams) {
	mark := rand.Text()
	s.Streams, s.stdout, s.stderr = streams, listen(streams.Stdout, mark), listen(streams.Stderr, mark)
	s.watchdog = time.AfterFunc(patience, streams.Close)
	forget := context.AfterFunc(ctx, streams.Close)
	s.disconnect = func() {
		s.stdout.close()
		s.stderr.close()
		s.watchdog.Stop()
		forget()
		streams.Close()
	}
	s.tell("mark=" + mark + "\n" + functions)
}

func (s *shell) step(ctx context.Context, step engine.Step, second, last bool) (engine.Result, error) {
	if err := s.upload(step); err != nil {
		return engine.Result{}, err
	}
	result, err := s.run(ctx, step, second, last)
	if err != nil {
		return result, err
	}
	for _, path := range step.Collect {
		if err := s.collect(path, &result); err != nil {
			return result, err
		}
	}
	return result, nil
}

// tell sends a line. If that fails, so does the reading of its answer.
func (s *shell) tell(line string) { _, _ = io.WriteString(s.Stdin, line+"\n") }

func (s *shell) upload(step engine.Step) error {
	files := map[string][]byte{scriptPath: []byte(step.Script)}
	maps.Copy(files, step.Files)
	packed, err := archive(files)
	if err != nil {
		return err
	}
	s.watchdog.Reset(patience)
	s.tell(fmt.Sprint("receive ", len(packed)))
	// If tar fails, the rest is never read, and the write ends with the streams.
	go func() { _, _ = s.Stdin.Write(packed) }()
	complaint := newCappedLog(400)
	code, err := s.stderr.await(complaint)
	if err == nil && code != "0" {
		text, _ := complaint.Bytes()
		return fmt.Errorf("cannot put files in the container: %s; its image needs head and tar", strings.Join(strings.Fields(string(text)), " "))
	}
	return err
}

func (s *shell) run(ctx context.Context, step engine.Step, second, last bool) (result engine.Result, err error) {
	command, output := fmt.Sprint("run ", scriptPath, " ", last), s.stdout
	for name, value := range step.Secrets {
		command += " " + bash.Quote(name+"="+value)
	}
	if second {
		command, output = command+" >&2", s.stderr
	}
	s.watchdog.Reset(step.Time + patience)
	s.tell(command)
	start := time.Now()
	told := make(chan struct{})
	limit := time.AfterFunc(step.Time, func() {
		// bash can lose a line that comes just as its read times out. Spare ones do nothing.
		s.tell("\n\n")
		close(told)
	})

	log := newCappedLog(s.limits.LogBytes)
	masked := &masker{to: log, secrets: s.secrets}
	answer, err := output.await(masked)
	if !limit.Stop() {
		<-told
	}
	masked.flush()
	result.Elapsed = time.Since(start)
	result.Log, result.LogCut = log.Bytes()
	if err != nil {
		if answer, err = s.succeed(ctx, last); err != nil {
			return result, err
		}
	}
	var oomKills int
	if _, err := fmt.Sscan(answer, &result.ExitCode, &result.TimedOut, &oomKills); err != nil {
		return result, ErrLost
	}
	result.OutOfMemory, s.oomKills = oomKills > 0, s.oomKills+oomKills
	return result, nil
}

// succeed gets a script's answer from a new shell, if it killed the one that ran it.
func (s *shell) succeed(ctx context.Context, last bool) (string, error) {
	if s.Replace == nil {
		return "", ErrLost
	}
	streams, replaced := s.Replace()
	if !replaced {
		return "", ErrLost
	}
	s.disconnect()
	s.connect(ctx, streams)
	s.tell(fmt.Sprint("succeed ", last, " ", s.oomKills))
	return s.stderr.await(io.Discard)
}

func (s *shell) collect(path string, result *engine.Result) error {
	s.watchdog.Reset(patience)
	s.tell(fmt.Sprint("send ", bash.Quote(path), " ", s.limits.FileBytes+1))
	// Only a broken head sends more than it is asked for, but memory stays bounded.
	sent := newCappedLog(s.limits.FileBytes + 1)
	code, err := s.stderr.await(sent)
	content, _ := sent.Bytes()
	switch {
	case err != nil || code == "absent":
		return err
	case code != "0":
		return fmt.Errorf("cannot read %s in the container: head ended with code %s", path, code)
	case len(content) > s.limits.FileBytes:
		result.TooLarge = append(result.TooLarge, path)
	default:
		if result.Files == nil {
			result.Files = map[string][]byte{}
		}
		result.Files[path] = mask(content, s.secrets)
	}
	return nil
}

func archive(files map[string][]byte) ([]byte, error) {
	var buffer bytes.Buffer
	writer := tar.NewWriter(&buffer)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		header := tar.Header{Name: strings.TrimPrefix(path, "/"), Mode: 0o644, Size: int64(len(files[path]))}
		if err := writer.WriteHeader(&header); err != nil {
			return nil, err
		}
		if _, err := writer.Write(files[path]); err != nil {
			return nil, err
		}
	}
	err := writer.Close()
	return buffer.Bytes(), err
}
