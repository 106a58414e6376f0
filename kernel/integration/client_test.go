package integration

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"
)

type object = map[string]any

// kernel is a running kernel. The tests' client shares no code with it.
type kernel struct {
	*workspace
	process       *exec.Cmd
	transport, ip string
	ports         map[string]int
	key           string
}

func startKernel(t *testing.T, transport string) *kernel {
	k := &kernel{workspace: newWorkspace(t), transport: transport, ip: "127.0.0.1", ports: map[string]int{}, key: rand.Text()}
	if transport == "ipc" {
		k.ip = scratch + "/" + rand.Text()[:4] // a socket's path must be short
	}
	connection := object{"transport": transport, "ip": k.ip, "key": k.key, "signature_scheme": "hmac-sha256"}
	channels := []string{"shell", "control", "stdin", "iopub", "hb"}
	for i, port := range freePorts(t, len(channels)) {
		k.ports[channels[i]], connection[channels[i]+"_port"] = port, port
	}
	k.write("connection.json", string(encode(connection)))
	k.start()
	return k
}

func (k *kernel) start() {
	process := k.command(assay(k.t), "kernel", "connection.json")
	var log bytes.Buffer
	process.Stderr = &log
	check(k.t, process.Start())
	k.process = process
	k.t.Cleanup(func() {
		if _ = process.Wait(); k.t.Failed() {
			k.t.Log(log.String())
		}
	})
}

// freePorts stays below the range from which the system picks ports, where another
// program could be given one before the kernel listens on it.
func freePorts(t testing.TB, n int) (ports []int) {
	const first, count = 10_000, 10_000
	for range count {
		port := first + (os.Getpid()*97+int(portsTried.Add(1)))%count
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			listener.Close()
			if ports = append(ports, port); len(ports) == n {
				return ports
			}
		}
	}
	t.Fatal("no port is free")
	return nil
}

var portsTried atomic.Int32

func (k *kernel) dial(channel string, socket zmq4.Socket) zmq4.Socket {
	address := fmt.Sprintf("tcp://%s:%d", k.ip, k.ports[channel])
	if k.transport == "ipc" {
		address = fmt.Sprintf("ipc://%s-%d", k.ip, k.ports[channel])
	}
	check(k.t, socket.Dial(address))
	k.t.Cleanup(func() { socket.Close() })
	return socket
}

func socketOptions(identity string) []zmq4.Option {
	return []zmq4.Option{
		zmq4.WithID(zmq4.SocketIdentity(identity)), zmq4.WithLogger(log.New(io.Discard, "", 0)),
		zmq4.WithDialerRetry(10 * time.Millisecond), zmq4.WithDialerMaxRetries(int(patience / (10 * time.Millisecond))),
	}
}

func (k *kernel) subscribe() zmq4.Socket {
	socket := zmq4.NewSub(k.t.Context(), socketOptions("")...)
	check(k.t, socket.SetOption(zmq4.OptionSubscribe, ""))
	return k.dial("iopub", socket)
}

type client struct {
	*kernel
	sockets  map[string]zmq4.Socket
	incoming map[string]chan message
}

type message struct {
	kind, parent string
	content      object
}

func (k *kernel) connect() *client {
	c := &client{kernel: k, sockets: map[string]zmq4.Socket{"iopub": k.subscribe()}, incoming: map[string]chan message{}}
	identity := rand.Text()
	for _, channel := range []string{"stdin", "control", "shell"} {
		c.sockets[channel] = k.dial(channel, zmq4.NewDealer(k.t.Context(), socketOptions(identity)...))
	}
	for channel, socket := range c.sockets {
		c.incoming[channel] = make(chan message, 1<<16)
		go c.receive(socket, c.incoming[channel])
	}
	return c
}

func (c *client) receive(socket zmq4.Socket, incoming chan<- message) {
	defer close(incoming)
	for {
		received, err := socket.Recv()
		if err != nil || len(received.Frames) < 6 {
			return
		}
		frames := received.Frames[len(received.Frames)-5:]
		var header, parent, content object
		for i, part := range map[int]*object{1: &header, 2: &parent, 4: &content} {
			if json.Unmarshal(frames[i], part) != nil || string(frames[0]) != sign(c.key, frames[1:]) {
				return
			}
		}
		incoming <- message{kind: fmt.Sprint(header["msg_type"]), parent: fmt.Sprint(parent["msg_id"]), content: content}
	}
}

func sign(key string, frames [][]byte) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write(slices.Concat(frames...))
	return hex.EncodeToString(mac.Sum(nil))
}

func encode(value any) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}

func signedFrames(key string, header, content []byte) [][]byte {
	frames := [][]byte{header, []byte("{}"), []byte("{}"), content}
	return append([][]byte{[]byte("<IDS|MSG>"), []byte(sign(key, frames))}, frames...)
}

// send returns the message's id.
func (c *client) send(channel, kind string, content object) string {
	id := rand.Text()
	header := encode(object{"msg_id": id, "msg_type": kind, "session": "test", "version": "5.3"})
	check(c.t, c.sockets[channel].Send(zmq4.NewMsgFrom(signedFrames(c.key, header, encode(content))...)))
	return id
}

func (c *client) next(channel string) message {
	c.t.Helper()
	select {
	case received, open := <-c.incoming[channel]:
		if !open {
			c.t.Fatalf("%s closed, or carried a bad message", channel)
		}
		return received
	case <-time.After(patience):
		c.t.Fatalf("nothing came on %s", channel)
		return message{}
	}
}

// await skips what is published until a message of the kind comes.
func (c *client) await(kind string) message {
	c.t.Helper()
	for {
		if received := c.next("iopub"); received.kind == kind {
			return received
		}
	}
}

func (c *client) ask(channel, kind string, content object) object {
	c.t.Helper()
	id := c.send(channel, kind, content)
	reply := c.next(channel)
	wantEqual(c.t, "the parent of "+reply.kind, reply.parent, id)
	return reply.content
}

// execution is all that came of a request.
type execution struct {
	reply     object
	published []message
}

func (c *client) begin(code string) string {
	return c.send("shell", "execute_request", object{"code": code, "allow_stdin": true})
}

func (c *client) finish(id string) execution {
	c.t.Helper()
	reply := c.next("shell")
	wantEqual(c.t, "the reply's parent", reply.parent, id)
	return execution{reply: reply.content, published: c.publishedFor(id)}
}

func (c *client) publishedFor(id string) (published []message) {
	c.t.Helper()
	for {
		switch received := c.next("iopub"); {
		case received.parent != id:
		case received.content["execution_state"] == "idle":
			return published
		default:
			published = append(published, received)
		}
	}
}

func (c *client) try(code string) execution {
	c.t.Helper()
	return c.finish(c.begin(code))
}

// execute returns the text of a cell that must succeed.
func (c *client) execute(code string) string {
	c.t.Helper()
	done := c.try(code)
	if done.reply["status"] != "ok" {
		c.t.Fatalf("%s\nfailed: %v", code, done.reply)
	}
	return done.text()
}

// text is the plain form of the outputs.
func (e execution) text() string {
	var text strings.Builder
	for _, output := range e.published {
		switch output.kind {
		case "stream":
			text.WriteString(output.content["text"].(string))
		case "display_data", "execute_result":
			fmt.Fprint(&text, output.content["data"].(object)["text/plain"])
		case "clear_output":
			text.Reset()
		}
	}
	return text.String()
}

func (e execution) kinds() string {
	var kinds []string
	for _, output := range e.published {
		kinds = append(kinds, output.kind)
	}
	return strings.Join(kinds, " ")
}
