// Package progress lets long work say how far it has come without knowing who
// is watching. The listener travels in the context.
package progress

import "context"

// Update is the state of one piece of work, named by Label. The work is over
// when Done reaches Total.
type Update struct {
	Label       string
	Done, Total int
}

// Listener receives updates, possibly from several goroutines at once.
type Listener func(Update)

type listenerKey struct{}

// With returns a context whose progress goes to listen. A nil listener
// silences the work inside a larger piece that reports for itself.
func With(ctx context.Context, listen Listener) context.Context {
	return context.WithValue(ctx, listenerKey{}, listen)
}

// Report tells the context's listener, if it has one, that done of total
// steps are finished. Work that stops early reports done == total.
func Report(ctx context.Context, label string, done, total int) {
	if listen, _ := ctx.Value(listenerKey{}).(Listener); listen != nil {
		listen(Update{Label: label, Done: done, Total: total})
	}
}
