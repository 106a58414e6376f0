// Package task reads what the harness runs: tasks, as SWE-bench version 5
// or Harbor writes them, and the patches that systems predicted for them.
package task

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/assay-kernel/assay/harness/grade"
)

// Task is one item of a benchmark, with all that it takes to grade a patch.
type Task struct {
	ID   string // the item's id
	Repo string // the repository that it is from
	// Date is when the problem was posed, if that is known.
	Date time.Time
	// Problem is the text that a system is given.
	Problem string
	// Gold is the reference solution, and TestPatch adds the deciding tests.
	Gold, TestPatch string
	// Image holds the repository in /testbed.
	Image string
	// BaseImage is what Image is built on by default, if it is built.
	BaseImage string
	// BuildFiles, if any, build Image where an engine lacks it: a Dockerfile,
	// and then the files that it copies.
	BuildFiles []string
	// Script puts the tests in place and runs them between two markers.
	Script string
	// Parser names the reader of the script's output.
	Parser string
	// Rubric lists the tests that decide.
	Rubric grade.Rubric
	// Network says whether the script needs one.
	Network bool
	// Assets says whether the tests need files that neither the image nor the
	// script holds.
	Assets bool
	// Harbor is set for a task in that format. Gold is then its solve.sh and Script
	// its test.sh, and it has no test patch, parser or rubric.
	Harbor *Harbor
}

// installs finds a command that fetches packages. A line that starts with a
// sign or a blank is taken for part of the test patch.
var installs = regexp.MustCompile(`(?m)^([^-+#\s].*)?\b(pip3?|setup\.py|conda|apt-get|npm|yarn) install\b`)

func newTask(r *row) (Task, error) {
	t := Task{
		ID:        r.name("instance_id"),
		Repo:      r.name("repo"),
		Date:      r.time("created_at"),
		Problem:   r.text("problem_statement"),
		Gold:      r.text("patch"),
		TestPatch: r.text("test_patch"),
		Image:     r.name("image"),
		BaseImage: r.name("base_image"),
		Script:    r.text("eval_script"),
		Parser:    r.name("log_parser"),
		Rubric:    grade.Rubric{FailToPass: r.list("FAIL_TO_PASS"), PassToPass: r.list("PASS_TO_PASS")},
	}
	t.BuildFiles = r.paths("build_files")
	t.Assets = r.filled("image_assets")
	t.Network = r.flag("network", installs.MatchString(t.Script))
	switch kind := cmp.Or(r.name("eval_type"), "pass_and_fail"); kind {
	case "pass_and_fail":
	case "fail_only":
		t.Rubric.FailOnly = true
	default:
		return t, fmt.Errorf("eval_type is %q; it must be pass_and_fail or fail_only", kind)
	}
	if r.err != nil {
		return t, r.err
	}
	return t, t.check(r)
}

func (t Task) check(r *row) error {
	_, hasPassToPass := r.fields["PASS_TO_PASS"]
	version4 := t.Script == "" && t.Parser == "" && r.name("base_commit") != ""
	switch {
	case t.ID == "":
		return errors.New("no instance_id; tasks are rows of a SWE-bench data set")
	case !version4 && (t.Image == "" || t.Script == "" || t.Parser == ""):
		return fmt.Errorf("%s lacks image, eval_script or log_parser; use the data set's SWE-bench version 5 rows, which have them", t.ID)
	case !version4 && (!strings.Contains(t.Script, grade.StartMarker) || !strings.Contains(t.Script, grade.EndMarker)):
		return fmt.Errorf("the eval_script of %s must run its tests between the lines `: '%s'` and `: '%s'`", t.ID, grade.StartMarker, grade.EndMarker)
	case len(t.Rubric.FailToPass) == 0:
		return fmt.Errorf("%s lists no FAIL_TO_PASS test, so it would be resolved without a fix; list one, or drop the row", t.ID)
	case !hasPassToPass:
		return fmt.Errorf("%s has no PASS_TO_PASS; write [] if no other test matters", t.ID)
	}
	return nil
}

// Runnable is false for a version 4 row that no version 5 row has completed.
func (t Task) Runnable() bool { return t.Script != "" || t.Harbor != nil }

// GoldPrediction returns the reference solution as a system's prediction.
func (t Task) GoldPrediction() Prediction {
	return Prediction{System: GoldSystem, Item: t.ID, Patch: t.Gold}
}
