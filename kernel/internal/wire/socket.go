package wire

import (
	"errors"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"
)

// A client that falls this far behind has stopped reading, and is disconnected.
const (
	maxQueuedMessages = 1 << 15
	maxQueuedBytes    = 1 << 29
)

// socket is the listening side of a ZeroMQ socket. zmq4's own sockets greet
// and write to their peers one at a time, so one that stalls holds up all the
// others. Here zmq4 speaks the protocol, and each peer has its own queue.
type socket struct {
	listener net.Listener
	kind     zmq4.SocketType
	receive  func(from *peer, frames [][]byte)

	mu      sync.Mutex
	peers   []*peer // oldest first
	closed  bool
	writers sync.WaitGroup
}

type peer struct {
	socket      *socket
	identity    string
	conn        net.Conn
	queue       chan [][]byte
	queuedBytes atomic.Int64
}

func (s *socket) accept() {
	for {
		conn, err := s.listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			time.Sleep(10 * time.Millisecond) // out of descriptors, perhaps
		default:
			go s.serve(conn)
		}
	}
}

func (s *socket) serve(conn net.Conn) {
	defer conn.Close()
	// zmq4 panics on some truncated greetings and impossible frame lengths.
	defer func() { _ = recover() }()

	link, err := zmq4.Open(conn, null.Security(), s.kind, nil, true, nil)
	if err != nil {
		return
	}
	p := &peer{socket: s, identity: link.Peer.Meta["Identity"], conn: conn, queue: make(chan [][]byte, maxQueuedMessages)}
	if !s.add(p, link) {
		return
	}
	defer s.remove(p)
	for {
		message, err := link.RecvMsg()
		if err != nil {
			return
		}
		if message.Type != zmq4.CmdMsg {
			s.receive(p, message.Frames)
		}
	}
}

// add reports false once the socket is closed.
func (s *socket) add(p *peer, link *zmq4.Conn) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return false
	}
	s.peers = append(s.peers, p)
	s.writers.Go(func() { p.write(link) })
	return true
}

func (s *socket) remove(p *peer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at := slices.Index(s.peers, p); at >= 0 {
		s.peers = slices.Delete(s.peers, at, at+1)
		close(p.queue)
	}
}

// send writes to a peer, or else to the newest one with its identity: the same
// client after it reconnected, or on another socket. It reports whether there
// was any.
func (s *socket) send(to *peer, frames [][]byte) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if slices.Contains(s.peers, to) {
		to.enqueue(frames)
		return true
	}
	for _, p := range slices.Backward(s.peers) {
		if p.identity != "" && p.identity == to.identity {
			p.enqueue(frames)
			return true
		}
	}
	return false
}

func (s *socket) broadcast(frames [][]byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.peers {
		p.enqueue(frames)
	}
}

// close gives the queued messages until the deadline to leave.
func (s *socket) close(deadline time.Time) {
	s.listener.Close()
	s.mu.Lock()
	for _, p := range s.peers {
		_ = p.conn.SetWriteDeadline(deadline)
		close(p.queue)
	}
	s.peers, s.closed = nil, true
	s.mu.Unlock()
	s.writers.Wait()
}

func (p *peer) enqueue(frames [][]byte) {
	if len(p.queue) == cap(p.queue) || p.queuedBytes.Load() > maxQueuedBytes {
		p.conn.Close()
		return
	}
	p.queuedBytes.Add(size(frames))
	p.queue <- frames
}

func (p *peer) write(link *zmq4.Conn) {
	defer p.conn.Close()
	for frames := range p.queue {
		if link.SendMsg(zmq4.NewMsgFrom(frames...)) != nil {
			return
		}
		p.queuedBytes.Add(-size(frames))
	}
}

func size(frames [][]byte) (bytes int64) {
	for _, frame := range frames {
		bytes += int64(len(frame))
	}
	return bytes
}
