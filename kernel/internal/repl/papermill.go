package repl

import (
	"regexp"
	"strconv"
	"strings"
)

// papermill has no translator for Go. With "-l python" it injects this header
// and one assignment for each parameter, which black may then reformat.
const papermillHeader = "# Parameters"

var pythonAssignment = regexp.MustCompile(`(?m)^(\w+) = \(?\s*(True|False|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')(?:\s*\))?$`)

// fromPapermill turns papermill's cell of Python into Go, and leaves any other
// cell alone.
func fromPapermill(source string) string {
	assignments, ok := strings.CutPrefix(source, papermillHeader)
	if !ok {
		return source
	}
	return "// Parameters" + pythonAssignment.ReplaceAllStringFunc(assignments, func(assignment string) string {
		parts := pythonAssignment.FindStringSubmatch(assignment)
		return parts[1] + " = " + goLiteral(parts[2])
	})
}

// goLiteral rewrites a boolean or a string. In Python \xe9 is the letter é,
// where in Go it would be one byte.
func goLiteral(python string) string {
	if python == "True" || python == "False" {
		return strings.ToLower(python)
	}
	var text strings.Builder
	for rest := python[1 : len(python)-1]; rest != ""; {
		letter, _, tail, err := strconv.UnquoteChar(rest, python[0])
		if err != nil {
			return python // for the compiler to report
		}
		text.WriteRune(letter)
		rest = tail
	}
	return strconv.Quote(text.String())
}
