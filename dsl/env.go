// Package dsl holds the verbs that a cell starts with.
//
// A verb is a method of [Env]. In a cell it is called bare, as Load("sample"),
// and this package's types need no qualifier. Verbs return one value, never
// change their arguments, and raise an [*Error] by panicking; a compiled
// program turns that back into an error with [Try].
package dsl

import "context"

// Env is what the verbs run in. Every exported method is a verb.
type Env struct {
	context func() context.Context
}

// NewEnv returns verbs that call current each time they start work. A value
// made in one cell is used in later ones, so it cannot hold a context of its
// own. The context carries cancellation and the progress listener.
func NewEnv(current func() context.Context) *Env {
	return &Env{context: current}
}
