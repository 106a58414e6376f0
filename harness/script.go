package harness

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/assay-kernel/assay/harness/engine"
	"github.com/assay-kernel/assay/harness/grade"
	"github.com/assay-kernel/assay/harness/task"
)

//go:embed run.sh
var runScript string

// The exit codes of run.sh. Once the patch is in, it exits 0 whatever the
// tests do, so any other code means that something outside went wrong.
const (
	exitPatchRejected = 80
	exitNoTestbed     = 81
)

func newJob(t task.Task, p task.Prediction, image string, options Options) engine.Job {
	return engine.Job{
		Image:  image,
		Script: runScript,
		Files: map[string][]byte{
			"/tmp/patch.diff": []byte(p.Patch),
			"/eval.sh":        []byte(recordExitCode(t.Script)),
		},
		Labels:  map[string]string{"system": p.System, "item": p.Item},
		Network: options.hasNetwork(t),
		Limits:  options.limits(),
	}
}

// recordExitCode makes a task's script print the exit code of the command
// before its end marker. It also turns on the shell's trace, the only place
// where the markers show.
func recordExitCode(script string) string {
	lines := strings.Split(script, "\n")
	end := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, grade.EndMarker) })
	if end >= 0 && !strings.Contains(script, grade.ExitCodeMarker) {
		lines[end] = "test_exit_code=$?\n" + lines[end] + "\necho \"" + grade.ExitCodeMarker + " $test_exit_code\""
	}
	return "set -uxo pipefail\n" + strings.Join(lines, "\n")
}
