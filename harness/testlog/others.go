package testlog

import (
	"regexp"
	"strings"
)

// The runners that print a test's name and its result on one line.
var (
	parseGoTest = lineParser(`^--- (?P<result>PASS|FAIL|SKIP): (?P<id>.+) \(.+\)$`,
		map[string]Status{"PASS": Passed, "FAIL": Failed, "SKIP": Skipped})
	parseCargo = lineParser(`^test\s+(?P<id>\S+)\s+\.\.\.\s+(?P<result>ok|FAILED)$`,
		map[string]Status{"ok": Passed, "FAILED": Failed})
	parseJest = lineParser(`^(?P<result>[✓✕○])\s(?P<id>.+?)(\s\(\d+\s*m?s\))?$`,
		map[string]Status{"✓": Passed, "✕": Failed, "○": Skipped})
)

// lineParser reads the lines that match a pattern with the groups id and result.
func lineParser(pattern string, results map[string]Status) Parser {
	expression := regexp.MustCompile(pattern)
	id, result := expression.SubexpIndex("id"), expression.SubexpIndex("result")
	return func(log []byte) Statuses {
		statuses := Statuses{}
		for line := range lines(log) {
			if match := expression.FindStringSubmatch(strings.TrimSpace(line)); match != nil {
				statuses[match[id]] = results[match[result]]
			}
		}
		return statuses
	}
}
