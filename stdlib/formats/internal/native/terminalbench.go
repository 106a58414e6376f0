package native

import (
	"cmp"
	"path/filepath"
	"regexp"
)

// terminalBench is the results.json of a run of Terminal-Bench 1.
type terminalBench struct{}

func (terminalBench) String() string { return "Terminal-Bench results" }

func (terminalBench) recognises(f *File) bool {
	return f.has("results.0.task_id", "results.0.is_resolved")
}

// A submission to the leaderboard is a dated folder that holds one run or a
// folder for each.
var datedFolder = regexp.MustCompile(`^\d{8}_\D`)

func (terminalBench) read(f *File, r *results) error {
	metadata, err := r.besideJSON(filepath.Join(f.folder(1), "run_metadata.json"))
	if err != nil {
		return err
	}
	system := cmp.Or(joined(metadata.Get("agent_name").Str, metadata.Get("model_name").Str), SystemName(f.Path))
	for _, folder := range []string{f.folder(2), f.folder(1)} {
		if datedFolder.MatchString(filepath.Base(folder)) {
			system = filepath.Base(folder)
		}
	}
	r.systems.copy(system, metadata, "model=model_name", "agent=agent_name")
	r.systems.set(system, "date", day(metadata.Get("start_time")))

	for _, trial := range f.root().Get("results").Array() {
		item := trial.Get("task_id").Str
		if err := r.once(f, cmp.Or(trial.Get("id").Str, trial.Get("uuid").Str)); err != nil {
			return err
		}
		cell, err := r.verdict(item, trial.Get("is_resolved"))
		if err == nil {
			err = r.addRun(system, item, cell)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
