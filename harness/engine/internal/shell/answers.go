package shell

import (
	"bufio"
	"bytes"
	"io"
	"strings"
)

// answers reads a stream on which each answer is a marked line, any bytes, and
// another marked line. It never stops reading, since the streams share one
// connection and what is left on one would hold up the other.
type answers struct {
	reader *bufio.Reader
	mark   []byte
	bodies chan io.Writer
	lines  chan string
}

func listen(stream io.Reader, mark string) *answers {
	a := &answers{bufio.NewReaderSize(stream, 64<<10), []byte(mark), make(chan io.Writer, 1), make(chan string, 1)}
	go func() {
		defer close(a.lines)
		for {
			if _, ok := a.next(io.Discard); !ok {
				return
			}
			body, ok := <-a.bodies
			if !ok {
				return
			}
			line, ok := a.next(body)
			if !ok {
				return
			}
			a.lines <- line
		}
	}()
	return a
}

// await copies the next answer's bytes, and returns the words that end it.
func (a *answers) await(body io.Writer) (string, error) {
	a.bodies <- body
	if line, ok := <-a.lines; ok {
		return line, nil
	}
	return "", ErrLost
}

func (a *answers) close() { close(a.bodies) }

// next copies what comes before the mark, and returns the line after it.
func (a *answers) next(body io.Writer) (string, bool) {
	for {
		_, err := a.reader.Peek(len(a.mark))
		held, _ := a.reader.Peek(a.reader.Buffered())
		if err != nil {
			_, _ = body.Write(held)
			return "", false
		}
		before, _, found := bytes.Cut(held, a.mark)
		if !found {
			// The last bytes may be the mark's first.
			before = held[:len(held)-len(a.mark)+1]
		}
		_, _ = body.Write(before)
		_, _ = a.reader.Discard(len(before))
		if found {
			line, err := a.reader.ReadSlice('\n')
			if err != nil {
				return "", false
			}
			return strings.TrimSpace(string(line[len(a.mark):])), true
		}
	}
}
