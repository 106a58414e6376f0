package progressbar

import (
	"context"
	"fmt"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"

	"github.com/assay-kernel/assay/stdlib/progress"
)

// OnTerminal returns a context whose work shows a bar on the file, if that is
// a terminal. Call stop before printing the result.
func OnTerminal(ctx context.Context, file *os.File) (_ context.Context, stop func()) {
	tracker := New(NewLine(file).Draw)
	return progress.With(ctx, tracker.Listen), tracker.Close
}

// Line is the last line of a terminal. Its methods are for one goroutine at a
// time.
type Line struct {
	file  *os.File
	drawn int
}

// NewLine returns a line that draws nothing unless the file is a terminal.
func NewLine(file *os.File) *Line { return &Line{file: file} }

// Draw replaces the line with the bars. It uses no escape codes, which older
// Windows consoles would print.
func (l *Line) Draw(bars Bars) {
	if len(bars) == 0 && l.drawn == 0 {
		return
	}
	columns, _, err := term.GetSize(int(l.file.Fd()))
	if err != nil {
		return
	}
	if columns == 0 {
		columns = 80
	}
	text := []rune(strings.Map(printable, bars.String()))
	text = text[:min(len(text), columns-1)]
	fmt.Fprintf(l.file, "\r%-*s\r", l.drawn, string(text))
	l.drawn = len(text)
}

func printable(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}
