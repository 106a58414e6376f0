package testlog

import (
	"regexp"
	"strings"
)

var (
	sympyResults = map[string]Status{"ok": Passed, "F": Failed, "E": Errored}
	// The heading of a traceback: "____ sympy/core/tests/test_basic.py:test_x ____".
	sympyHeading = regexp.MustCompile(` (.*\.py:.*) `)
)

// parseSympy reads "test_x ok". The last test of a file is followed by the
// file's own result, and so is not read.
func parseSympy(log []byte) Statuses {
	statuses := Statuses{}
	for line := range lines(log) {
		if heading := sympyHeading.FindStringSubmatch(line); heading != nil {
			statuses[heading[1]] = Failed
		}
		words := strings.Fields(line)
		if len(words) < 2 || !strings.HasPrefix(words[0], "test_") {
			continue
		}
		if status, ok := sympyResults[words[len(words)-1]]; ok {
			statuses[words[0]] = status
		}
	}
	return statuses
}
