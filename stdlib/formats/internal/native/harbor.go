package native

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/words"
)

// harborTrial is the result.json of one trial, in a folder of its job's.
type harborTrial struct{}

func (harborTrial) String() string { return "Harbor trials" }

func (harborTrial) recognises(f *File) bool { return f.has("task_name", "trial_name", "agent_info") }

func (harborTrial) read(f *File, r *results) (err error) {
	trial := f.root()
	if err := r.once(f, trial.Get("id").Str); err != nil {
		return err
	}
	r.trialsIn[f.folder(2)]++
	effort := cmp.Or(trial.Get("config.agent.kwargs.reasoning_effort").Str, trial.Get("config.agent.kwargs.reasoning").Str)
	system := cmp.Or(joined(trial.Get("agent_info.name").Str, trial.Get("agent_info.model_info.name").Str, effort), filepath.Base(f.folder(2)))
	r.systems.copy(system, trial, "model=agent_info.model_info.name", "agent=agent_info.name")
	r.systems.set(system, "effort", effort)

	item := trial.Get("task_name").Str
	reward, err := r.choose("reward", trial.Get("verifier_result.rewards"), "reward")
	if err != nil {
		return err
	}
	var cell responses.Cell
	if !reward.Exists() {
		cell = r.noVerdict()
	} else if cell, err = r.verdict(item, reward); err != nil {
		return err
	}
	return r.addRun(system, item, withCost(cell, trial.Get("agent_result.cost_usd")))
}

// harborJob is the result.json of a job, which lists trials by their reward.
type harborJob struct{}

func (harborJob) String() string { return "a Harbor job" }

func (harborJob) recognises(f *File) bool { return f.has("n_total_trials", "stats.evals") }

func (harborJob) read(f *File, r *results) error {
	planned, found := int(f.root().Get("n_total_trials").Int()), r.trialsIn[f.folder(1)]
	if found == 0 {
		if err := r.once(f, f.root().Get("id").Str); err != nil {
			return err
		}
		before := r.cells
		for name, eval := range f.root().Get("stats.evals").ForEach {
			if err := readHarborEval(name.Str, eval, r); err != nil {
				return err
			}
		}
		found = r.cells - before
		r.notef("Items are named after the job's trials, which shorten long names; load the job's folder for the full names and the costs.")
	}
	if found < planned {
		r.notef("Job %s planned %s, of which %s a result.", filepath.Base(f.folder(1)), words.Count(planned, "trial"), words.Int(found)+words.Agree(found, " has", " have"))
	}
	return nil
}

// readHarborEval reads the trials under a name of the form agent__model__dataset.
func readHarborEval(name string, eval gjson.Result, r *results) error {
	system := strings.ReplaceAll(beforeLast(name, "__"), "__", "/")
	rewards, err := r.choose("reward", eval.Get("reward_stats"), "reward")
	if err != nil {
		return err
	}
	graded := map[string]bool{}
	for reward, trials := range rewards.ForEach {
		for _, trial := range texts(trials) {
			graded[trial] = true
			cell, err := score(trial, gjson.Parse(reward.Str))
			if err == nil {
				err = r.addRun(system, beforeLast(trial, "__"), cell)
			}
			if err != nil {
				return err
			}
		}
	}
	// A trial that timed out may have been graded all the same.
	for _, trial := range texts(eval.Get("exception_stats.@values.@flatten")) {
		if !graded[trial] {
			if err := r.addRun(system, beforeLast(trial, "__"), r.noVerdict()); err != nil {
				return err
			}
		}
	}
	return nil
}

func beforeLast(text, separator string) string {
	if at := strings.LastIndex(text, separator); at > 0 {
		return text[:at]
	}
	return text
}
