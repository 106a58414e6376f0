package mine

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/assay-kernel/assay/harness/grade"
	"github.com/assay-kernel/assay/harness/task"
	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/words"
)

// mined is a commit's task, and what is known of it.
type mined struct {
	// task lacks its lists of tests, which are in the evidence.
	task task.Task
	evidence
	base, setupCommit string
	fingerprint       string
	lines             int
	quotesFix         bool
}

func newMined(repo string, s *split, p project, built image) *mined {
	return &mined{
		task: task.Task{
			ID: strings.ReplaceAll(repo, "/", "__") + "-" + short(s.commit.ID), Repo: repo,
			Problem: s.statement, Gold: s.gold, TestPatch: s.testPatch,
			Image: built.name, BuildFiles: built.files, Script: evalScript(s, p), Parser: p.parser,
		},
		base: s.base, setupCommit: built.setupCommit, fingerprint: s.fingerprint(), lines: s.lines, quotesFix: s.quotesFix(),
	}
}

// evalScript puts the tests in place, whatever a patch did to them, and runs them.
func evalScript(s *split, p project) string {
	lines := []string{"#!/bin/bash", "set -uxo pipefail", "cd /testbed"}
	if p.owned != "" {
		lines = append(lines, p.owned)
	}
	lines = append(lines, "rm -rf -- "+quote(s.testPaths()...))
	restored := slices.DeleteFunc(slices.Concat(s.testPaths(), p.restored), func(file string) bool { return !s.before.Has(file) })
	if slices.Sort(restored); len(restored) > 0 {
		lines = append(lines, "git checkout "+s.base+" -- "+quote(table.Each(slices.Compact(restored), literal)...))
	}
	// No line of a diff starts with these words.
	return strings.Join(append(lines,
		"git apply --verbose --whitespace=nowarn - <<'END_OF_TEST_PATCH'\n"+s.testPatch+"END_OF_TEST_PATCH",
		"cd "+quote(path.Join("/testbed", p.folder)),
		": '"+grade.StartMarker+"'", p.test, ": '"+grade.EndMarker+"'", "",
	), "\n")
}

// literal keeps git from reading a path as a pattern.
func literal(file string) string {
	if strings.ContainsAny(file, `*?[\:`) {
		return ":(literal)" + file
	}
	return file
}

func (m *mined) remarks() string {
	var remarks []string
	if len(m.newNames) > 0 {
		remarks = append(remarks, "the tests use new names: "+words.List(m.newNames, 3))
	} else if m.usesNewNames {
		remarks = append(remarks, "the tests do not build or load before the fix")
	}
	if m.quotesFix {
		remarks = append(remarks, "the message quotes a line of the fix")
	}
	if len(m.flaky) > 0 {
		remarks = append(remarks, "left out as flaky: "+words.List(m.flaky, 1))
	}
	if len(m.failing) > 0 {
		remarks = append(remarks, "left out as failing with the fix: "+words.List(m.failing, 1))
	}
	return strings.Join(remarks, "; ")
}

func (m *mined) hints() string {
	if len(m.newNames) == 0 {
		return ""
	}
	return fmt.Sprintf("The tests use names that do not exist yet, among them %s.", words.List(m.newNames, len(m.newNames)))
}
