package runner

import (
	"fmt"
	"maps"
	"os"
	"strings"
	"sync"

	"github.com/assay-kernel/assay/kernel/internal/capture"
	"github.com/assay-kernel/assay/kernel/internal/repl"
	"github.com/assay-kernel/assay/kernel/notebook"
	"github.com/assay-kernel/assay/kernel/progressbar"
)

// frontend prints output to the real streams, and may record it in the cells.
type frontend struct {
	stdout, stderr *os.File
	records        bool

	mu      sync.Mutex
	bar     *progressbar.Line
	midLine bool // stdout does not end with a newline
	failed  error

	cell *notebook.Cell // nil unless output is being recorded
	// The streams are read apart, so their order is chance. Holding their text
	// until the next other output makes each run give the same file.
	texts    map[string]*strings.Builder
	displays map[string][]notebook.Object // by display id
}

func newFrontend(records bool) *frontend {
	return &frontend{
		stdout:   os.Stdout,
		stderr:   os.Stderr,
		records:  records,
		bar:      progressbar.NewLine(os.Stderr),
		texts:    map[string]*strings.Builder{capture.Stdout: {}, capture.Stderr: {}},
		displays: map[string][]notebook.Object{},
	}
}

func (f *frontend) begin(cell *notebook.Cell) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.records {
		f.cell = cell
	}
}

func (f *frontend) end(failure *repl.Failure) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.recordTexts()
	if failure != nil {
		f.record("error", failure.Fields())
	}
	f.cell = nil
}

func (f *frontend) warn(err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	fmt.Fprintln(f.stderr, err)
}

// writeError is the first failure to print, such as a full disk.
func (f *frontend) writeError() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.failed
}

func (f *frontend) Stream(name, text string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.bar.Draw(nil)
	if name == capture.Stderr {
		fmt.Fprint(f.stderr, text)
	} else {
		f.print(text)
	}
	if f.cell != nil {
		f.texts[name].WriteString(text)
	}
}

func (f *frontend) Display(output repl.Output, update bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.printOutput(output)
	for _, earlier := range f.displays[output.ID] {
		maps.Copy(earlier, output.Fields())
	}
	if update || f.cell == nil {
		return
	}
	fields := output.Fields()
	f.record("display_data", fields)
	if output.ID != "" {
		f.displays[output.ID] = append(f.displays[output.ID], fields)
	}
}

func (f *frontend) Result(output repl.Output) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.printOutput(output)
	if f.cell != nil {
		fields := output.Fields()
		fields["execution_count"] = f.cell.ExecutionCount
		f.record("execute_result", fields)
	}
}

func (f *frontend) Progress(bars progressbar.Bars) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.bar.Draw(bars)
}

func (f *frontend) printOutput(output repl.Output) {
	f.bar.Draw(nil)
	if f.midLine {
		f.print("\n")
	}
	f.print(strings.TrimSuffix(output.Text(), "\n") + "\n")
}

func (f *frontend) print(text string) {
	if _, err := f.stdout.WriteString(text); err != nil && f.failed == nil {
		f.failed = err
	}
	f.midLine = !strings.HasSuffix(text, "\n")
}

func (f *frontend) record(outputType string, fields notebook.Object) {
	if f.cell != nil {
		f.recordTexts()
		fields["output_type"] = outputType
		f.cell.Outputs = append(f.cell.Outputs, fields)
	}
}

func (f *frontend) recordTexts() {
	for _, name := range []string{capture.Stdout, capture.Stderr} {
		if text := f.texts[name]; text.Len() > 0 {
			f.cell.Outputs = append(f.cell.Outputs, notebook.Object{"output_type": "stream", "name": name, "text": text.String()})
			text.Reset()
		}
	}
}
