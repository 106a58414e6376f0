// Package testlog reads the status of each test from a test runner's output.
//
// The parsers go by SWE-bench's names and read what its version 5 reads, quirks
// included: a task's lists of tests were made by those parsers, so a tidier
// reading would no longer match them.
package testlog

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
)

// Status is what a runner said of one test.
type Status string

// The statuses that are read. XPASS is not among them.
const (
	Passed  Status = "PASSED"
	Failed  Status = "FAILED"
	Errored Status = "ERROR"
	Skipped Status = "SKIPPED"
	XFailed Status = "XFAIL"
)

// Passes reports whether the test did what was expected of it.
func (s Status) Passes() bool { return s == Passed || s == XFailed }

// Fails reports whether the runner counts the test as a failure.
func (s Status) Fails() bool { return s == Failed || s == Errored }

func (s Status) known() bool { return s.Passes() || s.Fails() || s == Skipped }

// Statuses maps the id of each test to the last status that the log gives it.
type Statuses map[string]Status

// Parser reads a log, which need not be UTF-8.
type Parser func(log []byte) Statuses

const namePrefix = "parse_log_"

var parsers = map[string]Parser{
	"astroid":        parsePytest,
	"astropy":        parsePytestV2,
	"cargo":          parseCargo,
	"gotest":         parseGoTest,
	"jest":           parseJest,
	"junit":          parseJUnit,
	"django":         parseDjango,
	"flask":          parsePytest,
	"marshmallow":    parsePytest,
	"matplotlib":     parseMatplotlib,
	"pvlib":          parsePytest,
	"pydicom":        parsePytestOptions,
	"pylint":         parsePytestOptions,
	"pytest":         parsePytest,
	"pytest_options": parsePytestOptions,
	"pytest_v2":      parsePytestV2,
	"pyvista":        parsePytest,
	"requests":       parsePytestOptions,
	"scikit":         parsePytestV2,
	"seaborn":        parseSeaborn,
	"sphinx":         parsePytestV2,
	"sqlfluff":       parsePytest,
	"sympy":          parseSympy,
	"xarray":         parsePytest,
}

// Family is a parser's name without its prefix, such as "django".
func Family(name string) string { return strings.TrimPrefix(name, namePrefix) }

// Lookup returns the parser with a name such as "parse_log_django".
func Lookup(name string) (Parser, error) {
	if parser, ok := parsers[Family(name)]; ok {
		return parser, nil
	}
	known := strings.Join(slices.Sorted(maps.Keys(parsers)), ", ")
	return nil, fmt.Errorf("no log parser %q; use %s followed by one of %s", name, namePrefix, known)
}

// lines yields the lines that are not empty. A carriage return ends one too.
func lines(log []byte) iter.Seq[string] {
	return strings.FieldsFuncSeq(string(log), func(r rune) bool { return r == '\n' || r == '\r' })
}
