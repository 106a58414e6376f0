package shell

import (
	"fmt"
	"slices"
)

// cappedLog collects output of any length in bounded memory. Past its limit it
// keeps the start, where set-up goes wrong, and a longer end, where runners
// print their results.
type cappedLog struct {
	headLimit, tailLimit int
	head, tail           []byte
	written              int64
}

// newCappedLog returns a log that keeps limit bytes.
func newCappedLog(limit int) *cappedLog {
	return &cappedLog{headLimit: limit / 4, tailLimit: limit - limit/4}
}

// Write never fails.
func (l *cappedLog) Write(p []byte) (int, error) {
	l.written += int64(len(p))
	toHead := min(len(p), l.headLimit-len(l.head))
	l.head = append(l.head, p[:toHead]...)
	l.tail = append(l.tail, p[toHead:]...)
	// Letting the tail double before each shift keeps the copying linear.
	if len(l.tail) > 2*l.tailLimit {
		l.tail = append(l.tail[:0], l.keptTail()...)
	}
	return len(p), nil
}

// Bytes returns what was kept, with a line in place of what was cut.
func (l *cappedLog) Bytes() (log []byte, cut bool) {
	lost := l.written - int64(l.headLimit+l.tailLimit)
	if lost <= 0 {
		return slices.Concat(l.head, l.tail), false
	}
	return slices.Concat(l.head, fmt.Appendf(nil, "\n[%d bytes cut]\n", lost), l.keptTail()), true
}

func (l *cappedLog) keptTail() []byte { return l.tail[len(l.tail)-l.tailLimit:] }
