// Package tasks holds the items of the simulated sample that can really be
// run: small bugs in invented Python and Go projects. A task with a planted
// flaw names it in the column "planted".
//
// Each folder of items/ is one task. The projects that they patch are in
// image/, beside the Dockerfile that makes an image of each.
package tasks

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"strings"
)

//go:embed image items
var files embed.FS

const script = `#!/bin/bash
set -uxo pipefail
cd /testbed
git checkout HEAD -- %s
git apply --verbose - <<'END_OF_TEST_PATCH'
%sEND_OF_TEST_PATCH
: '>>>>> Start Test Output'
%s
: '>>>>> End Test Output'
`

// runners gives, for each parser, where the tests are and how to run them.
var runners = map[any]struct{ tests, command string }{
	"parse_log_pytest": {"tests", "python3 -m pytest -rA -p no:cacheprovider tests"},
	"parse_log_junit":  {"tests", "python3 -m pytest -p no:cacheprovider --junitxml=/tmp/junit.xml tests; cat /tmp/junit.xml"},
	"parse_log_gotest": {"'*_test.go'", "go test -v -count=1 ./..."},
}

// BuildContext returns the Dockerfile and the projects. The Dockerfile's
// arguments are REPO, a task's repository, and optionally BASE_IMAGE.
func BuildContext() (fs.FS, error) { return fs.Sub(files, "image") }

// Rows returns the tasks as a JSON array of SWE-bench version 5 rows.
func Rows() ([]byte, error) {
	items, err := files.ReadDir("items")
	if err != nil {
		return nil, err
	}
	rows := make([]map[string]any, len(items))
	for i, item := range items {
		if rows[i], err = row(item.Name()); err != nil {
			return nil, fmt.Errorf("sample task %s: %w", item.Name(), err)
		}
	}
	return json.Marshal(rows)
}

func row(id string) (map[string]any, error) {
	fields := map[string]any{"instance_id": id, "log_parser": "parse_log_pytest", "eval_type": "pass_and_fail"}
	for field, name := range map[string]string{"patch": "gold.patch", "test_patch": "test.patch"} {
		patch, err := files.ReadFile(path.Join("items", id, name))
		if err != nil {
			return nil, err
		}
		fields[field] = string(patch)
	}
	description, err := files.ReadFile(path.Join("items", id, "task.json"))
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(description, &fields); err != nil {
		return nil, err
	}
	runner := runners[fields["log_parser"]]
	fields["eval_script"] = fmt.Sprintf(script, runner.tests, fields["test_patch"], runner.command)
	fields["image"] = "assay-sample-" + strings.ReplaceAll(fmt.Sprint(fields["repo"]), "/", "-")
	return fields, nil
}
