// Package capture stands between cells and the process's standard streams.
//
// It replaces the variables os.Stdout, os.Stderr and os.Stdin and leaves the
// descriptors alone. That works on every system, and a fatal error of the Go
// runtime still reaches the real stderr.
package capture

import (
	"bytes"
	"crypto/rand"
	"log"
	"os"
	"sync"
	"unicode/utf8"
)

// The names of the streams, as Jupyter spells them.
const (
	Stdout = "stdout"
	Stderr = "stderr"
)

// Output passes on what is written to os.Stdout and os.Stderr.
type Output struct {
	mu      sync.Mutex
	streams []*stream
}

// RedirectOutput sends the streams' text to emit, which is called from other
// goroutines and never with part of a character.
func RedirectOutput(emit func(stream, text string)) (*Output, error) {
	o := &Output{}
	for _, s := range []*stream{{name: Stdout, variable: &os.Stdout}, {name: Stderr, variable: &os.Stderr}} {
		s.original, s.emit, s.marker = *s.variable, emit, []byte("\xff"+rand.Text())
		if err := s.open(); err != nil {
			o.Restore()
			return nil, err
		}
		o.streams = append(o.streams, s)
	}
	return o, nil
}

// Flush returns once everything written so far has been emitted.
func (o *Output) Flush() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, s := range o.streams {
		if _, err := s.pipe.Write(s.marker); err != nil {
			<-s.flushed // a cell closed the stream, so its pump is ending
			_ = s.open()
			continue
		}
		<-s.flushed
	}
}

// Restore flushes the streams and puts the original ones back.
func (o *Output) Restore() {
	o.Flush()
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, s := range o.streams {
		s.point(s.original)
		s.pipe.Close()
	}
	o.streams = nil
}

type stream struct {
	name     string
	variable **os.File
	original *os.File
	emit     func(stream, text string)

	pipe *os.File
	// A flush writes the marker behind the text, and waits for it to come out.
	marker  []byte
	flushed chan struct{}
}

func (s *stream) open() error {
	reader, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	s.pipe, s.flushed = writer, make(chan struct{}, 1)
	s.point(writer)
	go s.pump(reader, s.flushed)
	return nil
}

func (s *stream) point(file *os.File) {
	*s.variable = file
	if s.name == Stderr {
		log.SetOutput(file)
	}
}

func (s *stream) pump(reader *os.File, flushed chan<- struct{}) {
	defer reader.Close()
	defer close(flushed)
	buffer := make([]byte, 64<<10)
	held := 0
	for {
		n, err := reader.Read(buffer[held:])
		text := buffer[:held+n]
		if before, after, found := bytes.Cut(text, s.marker); found {
			s.send(before)
			flushed <- struct{}{}
			text = after
		}
		if err != nil {
			s.send(text)
			return
		}
		whole := s.wholeLength(text)
		s.send(text[:whole])
		held = copy(buffer, text[whole:])
	}
}

func (s *stream) send(text []byte) {
	if len(text) > 0 {
		s.emit(s.name, string(text))
	}
}

// wholeLength is the length of text without the start of a marker or of a
// character at its end.
func (s *stream) wholeLength(text []byte) int {
	for i := max(0, len(text)-len(s.marker)); i < len(text); i++ {
		if bytes.HasPrefix(s.marker, text[i:]) || !utf8.FullRune(text[i:]) {
			return i
		}
	}
	return len(text)
}
