package repl

import (
	"fmt"
	"strings"
	"sync"

	"github.com/assay-kernel/assay/kernel/progressbar"
)

// Limits bound one cell's output; the cell fails when it passes one. A zero
// field sets no bound.
type Limits struct {
	Lines, TextBytes       int
	Displays, DisplayBytes int
	// ResultBytes cuts a value that only has a plain form, and fails nothing.
	ResultBytes int
}

// NotebookLimits keep a notebook small enough for a browser to open.
var NotebookLimits = Limits{Lines: 200_000, TextBytes: 16 << 20, Displays: 5_000, DisplayBytes: 128 << 20, ResultBytes: 100_000}

// outlet is the one way to the front end. It puts calls in order and holds a
// cell to its limits.
type outlet struct {
	frontend Frontend
	limits   Limits

	mu       sync.Mutex
	used     Limits
	shown    map[string]bool // the display ids of this cell
	stopCell func()
	flooded  error
}

func (o *outlet) begin(stopCell func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.used, o.shown, o.stopCell, o.flooded = Limits{}, map[string]bool{}, stopCell, nil
}

// flood returns the error of a cell that passed a limit.
func (o *outlet) flood() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.flooded
}

// allow adds to a count, and reports whether output may go on.
func (o *outlet) allow(used *int, more, limit int, unit string) bool {
	*used += more
	if o.flooded == nil && limit > 0 && *used > limit {
		o.flooded = &Failure{
			Name:    "OutputLimit",
			Message: fmt.Sprintf("the cell was stopped after %d %s; show less, or write to a file", limit, unit),
		}
		o.stopCell()
	}
	return o.flooded == nil
}

func (o *outlet) stream(name, text string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.allow(&o.used.Lines, strings.Count(text, "\n"), o.limits.Lines, "lines of output") &&
		o.allow(&o.used.TextBytes, len(text), o.limits.TextBytes, "bytes of text") {
		o.frontend.Stream(name, text)
	}
}

func (o *outlet) allowDisplay(output Output) bool {
	return o.allow(&o.used.Displays, 1, o.limits.Displays, "displays") &&
		o.allow(&o.used.DisplayBytes, output.size, o.limits.DisplayBytes, "bytes of displays")
}

func (o *outlet) display(output Output) {
	o.mu.Lock()
	defer o.mu.Unlock()
	output = output.cut(o.limits.ResultBytes)
	switch {
	case o.flooded != nil:
	case output.ID != "" && o.shown[output.ID]:
		o.frontend.Display(output, true)
	case o.allowDisplay(output):
		o.shown[output.ID] = true
		o.frontend.Display(output, false)
	}
}

func (o *outlet) result(output Output) {
	if output.ID != "" {
		o.display(output) // only a display can be updated
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if output = output.cut(o.limits.ResultBytes); o.allowDisplay(output) {
		o.frontend.Result(output)
	}
}

func (o *outlet) progress(bars progressbar.Bars) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.frontend.Progress(bars)
}
