// Package server is the Jupyter kernel: it answers a front end's requests with
// a REPL.
package server

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/assay-kernel/assay/kernel/internal/capture"
	"github.com/assay-kernel/assay/kernel/internal/repl"
	"github.com/assay-kernel/assay/kernel/internal/wire"
)

// shutdownGrace is how long a running cell gets to clean up, such as removing
// its containers. Jupyter kills a kernel five seconds after asking it to stop.
const shutdownGrace = 4 * time.Second

// object is the content of a message.
type object = map[string]any

type server struct {
	endpoint  *wire.Endpoint
	log       *log.Logger
	repl      *repl.REPL
	publisher *publisher
	running   runningCell
	shutDown  context.CancelFunc

	// These belong to the goroutine that serves the shell socket.
	input          capture.Input
	executionCount int
	// behindFailure are the requests that were waiting when a cell failed.
	behindFailure []*wire.Message
}

// Serve runs a kernel on the sockets that a connection file names, until a
// client shuts it down. It takes over the process's standard streams and its
// interrupt signal.
func Serve(ctx context.Context, connectionFile string) error {
	connection, err := wire.ReadConnection(connectionFile)
	if err != nil {
		return err
	}
	ctx, shutDown := signal.NotifyContext(ctx, syscall.SIGTERM)
	defer shutDown()
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)

	s := &server{log: log.New(os.Stderr, "assay kernel: ", 0), shutDown: shutDown}
	if s.endpoint, err = wire.Listen(connection, s.log); err != nil {
		return err
	}
	defer s.endpoint.Close()
	s.publisher = &publisher{publish: s.publish}
	if s.repl, err = repl.Start(s.publisher, repl.NotebookLimits); err != nil {
		return err
	}
	defer s.repl.Close()
	s.publish(nil, "status", object{"execution_state": "starting"})

	shellDone := make(chan struct{})
	go func() {
		defer close(shellDone)
		s.serveShell(ctx)
	}()
	go s.stopWhenOrphaned(ctx)
	s.serveControl(ctx, interrupts)
	select {
	case <-shellDone:
	case <-time.After(shutdownGrace):
	}
	return nil
}

func (s *server) serveShell(ctx context.Context) {
	s.repl.Prepare() // while the client waits to connect again
	awaitSubscriber := sync.OnceFunc(s.awaitSubscriber)
	for ctx.Err() == nil {
		if len(s.behindFailure) > 0 {
			request := s.behindFailure[0]
			s.behindFailure = s.behindFailure[1:]
			s.handle(ctx, request, s.answerBehindFailure)
			continue
		}
		select {
		case <-ctx.Done():
		case request := <-s.endpoint.Shell:
			awaitSubscriber()
			s.handle(ctx, request, s.answerShell)
		}
	}
}

// awaitSubscriber holds the first request until the client, whose sockets
// connect one by one, can see its output.
func (s *server) awaitSubscriber() {
	select {
	case <-s.endpoint.Subscribed():
	case <-time.After(time.Second):
	}
}

func (s *server) serveControl(ctx context.Context, interrupts <-chan os.Signal) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-interrupts:
			s.running.interrupt()
		case request := <-s.endpoint.Control:
			s.handle(ctx, request, s.answerControl)
		}
	}
}

// An answerer returns the content of the reply, or nil for none.
type answerer func(context.Context, *wire.Message) (object, error)

func (s *server) handle(ctx context.Context, request *wire.Message, answer answerer) {
	s.publish(request, "status", object{"execution_state": "busy"})
	defer s.publish(request, "status", object{"execution_state": "idle"})

	content, err := answerSafely(ctx, request, answer)
	if err != nil {
		s.log.Printf("dropped a message of type %s: %v", request.Type, err)
		return
	}
	if content == nil {
		return
	}
	if _, ok := content["status"]; !ok {
		content["status"] = "ok"
	}
	if err := s.endpoint.Reply(request, strings.TrimSuffix(request.Type, "_request")+"_reply", content); err != nil {
		s.log.Print(err)
	}
}

// answerSafely keeps a fault in the kernel from costing users their variables.
func answerSafely(ctx context.Context, request *wire.Message, answer answerer) (content object, err error) {
	defer func() {
		if reason := recover(); reason != nil {
			failure := repl.Failure{Name: "InternalError", Message: fmt.Sprint(reason), Trace: []string{string(debug.Stack())}}
			content = failure.Fields()
			content["status"] = "error"
		}
	}()
	return answer(ctx, request)
}

func (s *server) publish(parent *wire.Message, messageType string, content object) {
	if err := s.endpoint.Publish(parent, messageType, content); err != nil {
		s.log.Print(err)
	}
}

// stopWhenOrphaned ends a kernel whose Jupyter died without shutting it down.
func (s *server) stopWhenOrphaned(ctx context.Context) {
	if os.Getenv("JPY_PARENT_PID") == "" {
		return
	}
	for parent := os.Getppid(); os.Getppid() == parent; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
	}
	s.shutDown()
}

// withContent calls answer if the request's content has the right shape.
func withContent[Content any](request *wire.Message, answer func(Content) object) (object, error) {
	var content Content
	if err := json.Unmarshal(request.Content, &content); err != nil {
		return nil, err
	}
	return answer(content), nil
}
