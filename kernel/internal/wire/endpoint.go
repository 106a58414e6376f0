package wire

import (
	"errors"
	"fmt"
	"log"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"
)

// Endpoint is a kernel's five sockets. Its methods may be called from several
// goroutines, and never wait for a client to read.
type Endpoint struct {
	// The messages that arrive on each socket. Malformed and badly signed ones
	// are dropped.
	Shell, Control, Stdin <-chan *Message

	codec        codec
	log          *log.Logger
	sockets      []*socket
	stdin, iopub *socket
	subscribed   chan struct{}
}

// Listen opens the sockets. Dropped messages are reported to the log.
func Listen(c Connection, log *log.Logger) (*Endpoint, error) {
	const backlog = 4096
	shell, control, stdin := make(chan *Message, backlog), make(chan *Message, backlog), make(chan *Message, backlog)
	e := &Endpoint{Shell: shell, Control: control, Stdin: stdin, codec: newCodec(c), log: log, subscribed: make(chan struct{})}

	var failure error
	open := func(port int, kind zmq4.SocketType, receive func(*peer, [][]byte)) *socket {
		listener, err := c.listen(port)
		if err != nil {
			failure = err
			return nil
		}
		s := &socket{listener: listener, kind: kind, receive: receive}
		e.sockets = append(e.sockets, s)
		go s.accept()
		return s
	}
	// Jupyter's clients subscribe to everything, so topics are not kept.
	subscribe := sync.OnceFunc(func() { close(e.subscribed) })
	e.iopub = open(c.IOPubPort, zmq4.Pub, func(*peer, [][]byte) { subscribe() })
	e.stdin = open(c.StdinPort, zmq4.Router, e.deliverTo(stdin))
	open(c.ShellPort, zmq4.Router, e.deliverTo(shell))
	open(c.ControlPort, zmq4.Router, e.deliverTo(control))
	open(c.HeartbeatPort, zmq4.Router, func(from *peer, ping [][]byte) { from.socket.send(from, ping) })
	if failure != nil {
		e.Close()
		return nil, fmt.Errorf("open the kernel's sockets: %w", failure)
	}
	return e, nil
}

func (e *Endpoint) deliverTo(messages chan<- *Message) func(*peer, [][]byte) {
	return func(from *peer, frames [][]byte) {
		message, err := e.codec.decode(frames)
		if err != nil {
			e.log.Printf("dropped a message: %v", err)
			return
		}
		message.from = from
		messages <- message
	}
}

// Subscribed is closed once a client listens to what is published.
func (e *Endpoint) Subscribed() <-chan struct{} { return e.subscribed }

// Reply answers a request on the socket where it arrived.
func (e *Endpoint) Reply(request *Message, messageType string, content any) error {
	frames, err := e.codec.encode(request.route, request, messageType, content)
	if err == nil {
		request.from.socket.send(request.from, frames)
	}
	return err
}

// Ask sends a message to the stdin socket of the client that made a request.
func (e *Endpoint) Ask(request *Message, messageType string, content any) error {
	frames, err := e.codec.encode(request.route, request, messageType, content)
	if err == nil && !e.stdin.send(request.from, frames) {
		return errors.New("the client has no stdin socket")
	}
	return err
}

// Publish tells every client about an effect of the parent, which may be nil.
func (e *Endpoint) Publish(parent *Message, messageType string, content any) error {
	topic := [][]byte{[]byte("kernel." + messageType)}
	frames, err := e.codec.encode(topic, parent, messageType, content)
	if err == nil {
		e.iopub.broadcast(frames)
	}
	return err
}

// Close sends what is queued, for a second at most, and closes the sockets.
func (e *Endpoint) Close() {
	deadline := time.Now().Add(time.Second)
	for _, s := range e.sockets {
		s.close(deadline)
	}
}
