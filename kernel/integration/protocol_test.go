package integration

import (
	"fmt"
	"net"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/go-zeromq/zmq4"

	"github.com/assay-kernel/assay/stdlib/testenv"
)

func TestExecute(t *testing.T) {
	c := startKernel(t, "tcp").connect()
	done := c.try(`import "fmt"
fmt.Println("before")
Display(display.HTML("<b>rich</b>"))
fmt.Println("after")
6 * 7`)
	wantEqual(t, "messages", done.kinds(), "status execute_input stream display_data stream execute_result")
	wantEqual(t, "text", done.text(), "before\n<b>rich</b>after\n42")
	wantEqual(t, "count", done.reply["execution_count"], any(1.0))

	failed := c.try("x := 1\nx + undefined")
	wantEqual(t, "messages of a failure", failed.kinds(), "status execute_input error")
	wantContains(t, fmt.Sprint(failed.reply["traceback"]), "In[2]:2:5", "undefined")

	raised := c.try(`Load("smaple")`).reply["traceback"].([]any)
	wantEqual(t, "lines of a verb's error", len(raised), 1)
	wantContains(t, raised[0].(string), `nearest: "sample"`, "In[3]:1")

	silent := c.finish(c.send("shell", "execute_request", object{
		"code": `fmt.Println("hidden"); y := 2; y`, "silent": true, "user_expressions": object{"twice": "2 * y", "bad": "z"},
	}))
	wantEqual(t, "messages when silent", silent.kinds(), "status")
	wantEqual(t, "count when silent", silent.reply["execution_count"], any(3.0))
	wantContains(t, string(encode(silent.reply["user_expressions"])), `"twice":{"data":{"text/plain":"4"}`, `"status":"error"`)

	long := c.finish(c.send("shell", "execute_request", object{"code": `import "strings"`, "user_expressions": object{"s": `strings.Repeat("a<b ", 30)`}}))
	wantContains(t, fmt.Sprint(long.reply["user_expressions"]), "text/plain:a<b a<b", "pre-wrap", "a&lt;b a&lt;b")
}

func TestFailureAbortsTheQueue(t *testing.T) {
	c := startKernel(t, "tcp").connect()
	c.execute(`import "fmt"; n := 0`)
	failing, queued := c.begin(`fmt.Scanln(); panic("no")`), c.begin("n++")
	c.next("stdin")
	c.send("stdin", "input_reply", object{"value": ""})
	wantEqual(t, "first", c.finish(failing).reply["status"], "error")
	aborted := c.finish(queued).reply
	wantEqual(t, "second", aborted["status"], "aborted")
	wantEqual(t, "the count, which every reply to a cell carries", aborted["execution_count"], any(2.0))
	wantEqual(t, "n", c.execute("n"), "0")
}

func TestInterrupt(t *testing.T) {
	c := startKernel(t, "tcp").connect()
	c.execute(`import ("fmt"; "time"); kept := 7`)
	interrupts := map[string]func(){"message": func() { c.ask("control", "interrupt_request", object{}) }}
	cells := []string{"for {}", "time.Sleep(time.Hour)", "<-make(chan int)", "for { fmt.Scanln() }"}
	if runtime.GOOS != "windows" {
		interrupts["signal"] = func() { check(t, c.process.Process.Signal(os.Interrupt)) }
	}
	for mode, interrupt := range interrupts {
		for _, cell := range cells {
			id := c.begin(`fmt.Println("started"); ` + cell)
			c.await("stream")
			interrupt()
			wantEqual(t, mode+" to "+cell, c.finish(id).reply["ename"], "Interrupted")
			wantEqual(t, "the variable", c.execute("kept"), "7")
		}
	}
	c.ask("control", "interrupt_request", object{})
	wantEqual(t, "after an interrupt while idle", c.execute("kept"), "7")
}

func TestShowingAValueCanFail(t *testing.T) {
	c := startKernel(t, "tcp").connect()
	c.execute(`import "fmt"
type broken struct{}
func (broken) HTML() string { panic("no") }
type endless struct{}
func (endless) String() string { fmt.Println("started"); for {} }`)
	wantEqual(t, "a method that panics", c.try("broken{}").reply["ename"], "Panic")
	wantContains(t, c.try(`display.MakeData("text/html", 1)`).reply["evalue"].(string), "give a string or bytes")
	id := c.begin("endless{}")
	c.await("stream")
	c.ask("control", "interrupt_request", object{})
	wantEqual(t, "a method that never returns", c.finish(id).reply["ename"], "Interrupted")
	wantContains(t, c.execute("e := endless{}")+c.execute("%who"), "endless  ...")
}

func TestInterruptStopsAProgram(t *testing.T) {
	needsUnix(t)
	testenv.Program(t, "echo")
	testenv.Program(t, "sleep")
	c := startKernel(t, "tcp").connect()
	id := c.begin("$echo started\n$sleep 3600")
	c.await("stream")
	c.ask("control", "interrupt_request", object{})
	wantEqual(t, "error", c.finish(id).reply["ename"], "Interrupted")
}

func TestFloodsFailTheCell(t *testing.T) {
	c := startKernel(t, "tcp").connect()
	c.execute(`import ("fmt"; "strings"); kept := 7`)
	for _, cell := range []string{
		`for { fmt.Print(strings.Repeat("line\n", 100)) }`,
		`for { fmt.Print(strings.Repeat("x", 1<<16)) }`,
		`for { Display(1) }`,
	} {
		wantEqual(t, cell, c.try(cell).reply["ename"], "OutputLimit")
		wantEqual(t, "the variable", c.execute("kept"), "7")
	}
	wantEqual(t, "lines below the limit", strings.Count(c.execute(`for i := range 20000 { fmt.Println(i) }`), "\n"), 20000)
	wantContains(t, c.execute(`strings.Repeat("x", 100_005)`), "x\n... and 5 more bytes")
}

func TestStdin(t *testing.T) {
	c := startKernel(t, "tcp").connect()
	id := c.begin(`import "fmt"
var a, b int
fmt.Print("two numbers? ")
fmt.Scanln(&a)
fmt.Scanln(&b)
a * b`)
	for _, answer := range []string{"6", "7"} {
		wantEqual(t, "prompt", c.next("stdin").kind, "input_request")
		c.send("stdin", "input_reply", object{"value": answer})
	}
	wantEqual(t, "text", c.finish(id).text(), "two numbers? 42")

	refused := c.finish(c.send("shell", "execute_request", object{"code": "_, err := fmt.Scanln(&a); err", "allow_stdin": false}))
	wantEqual(t, "without stdin", refused.text(), "EOF")
}

func TestUpdatingDisplay(t *testing.T) {
	c := startKernel(t, "tcp").connect()
	done := c.try(`for i := range 1000 { Display(display.WithID("count", i)) }`)
	wantEqual(t, "new displays", done.text(), "0")
	last := done.published[len(done.published)-1]
	wantEqual(t, "last message", last.kind, "update_display_data")
	wantContains(t, string(encode(last.content)), `"text/plain":"999"`, `"display_id":"count"`)
}

func TestProgressLeavesNothingBehind(t *testing.T) {
	c := startKernel(t, "tcp").connect()
	id := c.begin(`Display("before"); m := Load("sample"); for { Dimensions(m) }`)
	c.await("display_data")
	wantContains(t, fmt.Sprint(c.await("display_data").content), "<progress")
	c.ask("control", "interrupt_request", object{})
	done := c.finish(id)
	_, afterClearing, _ := strings.Cut(done.kinds(), "clear_output ")
	wantEqual(t, "messages after clearing", afterClearing, "display_data error")
	wantEqual(t, "text", done.text(), "before")
	wantEqual(t, "error", done.reply["ename"], "Interrupted")
}

func TestCursorCountsCharacters(t *testing.T) {
	c := startKernel(t, "tcp").connect()
	c.execute("größe := 1")
	code := `_ = "😀"; grö`
	reply := c.ask("shell", "complete_request", object{"code": code, "cursor_pos": len([]rune(code))})
	wantEqual(t, "completion", fmt.Sprint(reply["matches"], reply["cursor_start"], reply["cursor_end"]), "[größe] 9 12")
	reply = c.ask("shell", "inspect_request", object{"code": "größe", "cursor_pos": 99})
	wantContains(t, fmt.Sprint(reply["data"]), "var größe int")
}

func TestSeveralClients(t *testing.T) {
	k := startKernel(t, "tcp")
	first, second := k.connect(), k.connect()
	second.ask("shell", "kernel_info_request", object{})
	id := first.begin("shared := 5; shared")
	first.finish(id)
	wantEqual(t, "what the other client sees", execution{published: second.publishedFor(id)}.text(), "5")
	wantEqual(t, "the other client's cell", second.execute("shared + 1"), "6")

	// Neither a subscriber that never reads nor a peer that never greets may
	// hold up the others.
	k.subscribe()
	mute, err := net.Dial("tcp", net.JoinHostPort(k.ip, fmt.Sprint(k.ports["shell"])))
	check(t, err)
	defer mute.Close()
	text := k.connect().execute(`import "strings"
for range 400 { Display(strings.Repeat("x", 50_000)) }`)
	wantEqual(t, "bytes shown", len(text), 400*50_000)
}

func TestBadMessagesAreDropped(t *testing.T) {
	c := startKernel(t, "tcp").connect()
	c.execute("n := 0")
	header, cell := encode(object{"msg_id": "bad", "msg_type": "execute_request"}), encode(object{"code": "n++"})
	unsigned := signedFrames(c.key, header, cell)
	unsigned[1] = nil
	for _, frames := range [][][]byte{
		signedFrames("another key", header, cell),
		unsigned,
		signedFrames(c.key, header, cell)[:4],
		{[]byte("no delimiter")},
		signedFrames(c.key, []byte("{"), cell),
		signedFrames(c.key, []byte("null"), cell),
		signedFrames(c.key, header, []byte(`{"code": "n++"`)),
		signedFrames(c.key, header, []byte(`{"code": 5}`)),
		signedFrames(c.key, encode(object{"msg_type": "unknown_request"}), cell),
	} {
		for _, channel := range []string{"shell", "control", "stdin"} {
			check(t, c.sockets[channel].Send(zmq4.NewMsgFrom(frames...)))
		}
	}
	wantEqual(t, "n", c.execute("n"), "0")
	wantEqual(t, "protocol", c.ask("control", "kernel_info_request", object{})["protocol_version"], "5.3")
}

func TestHeartbeatWhileBusy(t *testing.T) {
	c := startKernel(t, "tcp").connect()
	c.begin("for {}")
	c.await("execute_input")
	heart := c.dial("hb", zmq4.NewReq(t.Context(), socketOptions("")...))
	check(t, heart.Send(zmq4.NewMsgString("ping")))
	echo, err := heart.Recv()
	check(t, err)
	wantEqual(t, "echo", string(echo.Bytes()), "ping")
}

func TestShutdownWhileBusyAndRestart(t *testing.T) {
	k := startKernel(t, "tcp")
	c := k.connect()
	c.begin("x := 1; for {}")
	c.await("execute_input")
	wantEqual(t, "restart", c.ask("control", "shutdown_request", object{"restart": true})["restart"], any(true))
	check(t, k.process.Wait())
	k.start()
	wantEqual(t, "a variable from before", k.connect().try("x").reply["status"], "error")
}

func TestIPCAfterAKill(t *testing.T) {
	needsUnix(t)
	k := startKernel(t, "ipc")
	wantEqual(t, "first kernel", k.connect().execute("1 + 1"), "2")
	check(t, k.process.Process.Kill())
	_ = k.process.Wait()
	k.start()
	wantEqual(t, "second kernel", k.connect().execute("2 + 2"), "4")
}
