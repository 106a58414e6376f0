package session

import (
	"go/token"
	"slices"
)

// Completeness says whether text is ready to run. Its values are the statuses
// of Jupyter's is_complete reply.
type Completeness string

// The answers of [Complete].
const (
	IsComplete   Completeness = "complete"
	IsIncomplete Completeness = "incomplete"
	IsInvalid    Completeness = "invalid"
)

// Complete tells a console whether to run source or to ask for another line.
func Complete(source string) Completeness {
	if _, err := parseCell(token.NewFileSet(), "In", source); err == nil {
		return IsComplete
	}
	lexemes, complaints := scan(source)
	if slices.Contains(complaints, "raw string literal not terminated") || slices.Contains(complaints, "comment not terminated") {
		return IsIncomplete
	}
	if len(complaints) > 0 || len(lexemes) == 0 {
		return IsInvalid
	}
	depth := 0
	for _, l := range lexemes {
		if depth += nesting(l.token); depth < 0 {
			return IsInvalid
		}
	}
	// The scanner ends the text with a semicolon wherever a statement could end.
	if depth > 0 || lexemes[len(lexemes)-1].token != token.SEMICOLON {
		return IsIncomplete
	}
	return IsInvalid
}
