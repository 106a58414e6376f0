package server

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/assay-kernel/assay/kernel/display"
	"github.com/assay-kernel/assay/kernel/internal/repl"
	"github.com/assay-kernel/assay/kernel/internal/wire"
	"github.com/assay-kernel/assay/kernel/progressbar"
)

// batchTime is how long text and updates gather into one message. Jupyter's
// server drops output that comes faster than 1,000 messages a second.
const batchTime = 50 * time.Millisecond

// publisher is the REPL's front end. What goroutines print between cells goes
// to the last cell.
type publisher struct {
	publish func(parent *wire.Message, messageType string, content object)

	mu             sync.Mutex
	parent         *wire.Message
	executionCount int
	silent         bool

	batch   *time.Timer
	texts   []*pendingText
	updates map[string]repl.Output

	outputs []output // of this cell, for end to publish again
	barsID  string   // empty until this cell shows a progress bar
}

type pendingText struct {
	stream string
	text   strings.Builder
}

type output struct {
	messageType string
	content     object
	displayID   string
}

func (p *publisher) begin(parent *wire.Message, executionCount int, silent bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sendBatch()
	p.parent, p.executionCount, p.silent, p.outputs = parent, executionCount, silent, nil
}

// end takes the progress bars' display out of the notebook. The protocol can
// only clear all of a cell's outputs, so the others are then published again.
func (p *publisher) end() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sendBatch()
	if p.barsID != "" {
		p.send("clear_output", object{"wait": false})
		for _, kept := range p.outputs {
			p.send(kept.messageType, kept.content)
		}
	}
	p.outputs, p.barsID = nil, ""
}

func (p *publisher) flush() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sendBatch()
}

func (p *publisher) Stream(name, text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	at := slices.IndexFunc(p.texts, func(pending *pendingText) bool { return pending.stream == name })
	if at < 0 {
		at, p.texts = len(p.texts), append(p.texts, &pendingText{stream: name})
	}
	p.texts[at].text.WriteString(text)
	p.startBatch()
}

func (p *publisher) Display(shown repl.Output, update bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !update {
		p.sendBatch()
		p.add(output{"display_data", displayContent(shown), shown.ID})
		return
	}
	if p.updates == nil {
		p.updates = map[string]repl.Output{}
	}
	p.updates[shown.ID] = shown
	p.startBatch()
}

func (p *publisher) Result(shown repl.Output) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sendBatch()
	content := shown.Fields()
	content["execution_count"] = p.executionCount
	p.add(output{messageType: "execute_result", content: content})
}

func (p *publisher) Progress(bars progressbar.Bars) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sendBatch()
	messageType := "update_display_data"
	if p.barsID == "" {
		messageType, p.barsID = "display_data", uuid.NewString()
	}
	forms := object{display.MIMETypeText: bars.String(), display.MIMETypeHTML: bars.HTML()}
	p.send(messageType, displayContent(repl.Output{Data: forms, Metadata: object{}, ID: p.barsID}))
}

func displayContent(shown repl.Output) object {
	content, transient := shown.Fields(), object{}
	if shown.ID != "" {
		transient["display_id"] = shown.ID
	}
	content["transient"] = transient
	return content
}

func (p *publisher) startBatch() {
	if p.batch == nil {
		p.batch = time.AfterFunc(batchTime, p.flush)
	}
}

func (p *publisher) sendBatch() {
	if p.batch == nil {
		return
	}
	p.batch.Stop()
	for _, pending := range p.texts {
		p.add(output{messageType: "stream", content: object{"name": pending.stream, "text": pending.text.String()}})
	}
	for id, shown := range p.updates {
		content := displayContent(shown)
		p.send("update_display_data", content)
		for i := range p.outputs {
			if p.outputs[i].displayID == id {
				p.outputs[i].content = content
			}
		}
	}
	p.batch, p.texts, p.updates = nil, nil, nil
}

func (p *publisher) add(o output) {
	p.outputs = append(p.outputs, o)
	p.send(o.messageType, o.content)
}

func (p *publisher) send(messageType string, content object) {
	if !p.silent {
		p.publish(p.parent, messageType, content)
	}
}
