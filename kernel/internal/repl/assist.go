package repl

import (
	"regexp"
	"strings"

	"github.com/assay-kernel/assay/kernel/internal/assist"
	"github.com/assay-kernel/assay/kernel/internal/session"
)

var (
	helpRequest    = regexp.MustCompile(`^\s*(?:\?+\s*(.*?)|([\pL\pN_.]+)\?+)\s*$`)
	partialCommand = regexp.MustCompile(`(?:^|\n)[ \t]*(%\w*)$`)
	partialFolder  = regexp.MustCompile(`(?:^|\n)[ \t]*%cd +(.*)$`)
)

// helpTopic recognises "?", "?Name" and "Name?".
func helpTopic(source string) (topic string, ok bool) {
	parts := helpRequest.FindStringSubmatch(source)
	if parts == nil {
		return "", false
	}
	return parts[1] + parts[2], true
}

func (r *REPL) help(topic string) (page string, err error) {
	switch {
	case topic == "":
		return assist.Verbs(), nil
	case strings.HasPrefix(topic, "%"):
		return helpText, nil
	}
	return assist.Explain(r.session, strings.TrimSuffix(topic, "()"))
}

// Complete returns what could be typed at the cursor, a byte offset.
func (r *REPL) Complete(source string, cursor int) assist.Completion {
	code := goCode(source)
	if strings.TrimSpace(code[:cursor]) == "" {
		if typed := partialFolder.FindStringSubmatchIndex(source[:cursor]); typed != nil {
			return assist.Choose(assist.Paths(source[typed[2]:cursor]), source, typed[2], cursor)
		}
		if typed := partialCommand.FindStringSubmatchIndex(source[:cursor]); typed != nil {
			return assist.Choose(commands, source, typed[2], cursor)
		}
	}
	return assist.Complete(r.session, code, cursor)
}

// Inspect explains what is at the cursor, a byte offset.
func (r *REPL) Inspect(source string, cursor int) (text string, found bool) {
	return assist.Inspect(r.session, goCode(source), cursor)
}

// Completeness tells a console whether to run source or ask for another line.
func Completeness(source string) session.Completeness {
	if _, ok := helpTopic(source); ok {
		return session.IsComplete
	}
	return session.Complete(goCode(source))
}

// goCode blanks out what is not Go, and keeps every offset.
func goCode(source string) string {
	if _, ok := helpTopic(source); ok {
		return strings.ReplaceAll(source, "?", " ")
	}
	return splitCommands(source).code
}
