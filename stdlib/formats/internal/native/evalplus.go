package native

import (
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/assay-kernel/assay/stdlib/formats/internal/jsonfile"
	"github.com/assay-kernel/assay/stdlib/responses"
)

// evalPlus is EvalPlus's eval_results.json. Each of a task's samples is a run.
type evalPlus struct{}

func (evalPlus) String() string { return "EvalPlus results" }

func (evalPlus) recognises(f *File) bool {
	task := jsonfile.First(f.root().Get("eval"))
	return task.Get("0.base_status").Exists() || task.Get("base").IsArray()
}

func (evalPlus) read(f *File, r *results) error {
	if r.Score != "" && r.Score != "base" && r.Score != "plus" {
		return fmt.Errorf(`LoadOptions.Score is %q; for EvalPlus it must be "base" or "plus"`, r.Score)
	}
	system := SystemName(f.Path)
	if r.summarised[system] && !r.RepeatsAsRuns {
		return fmt.Errorf("system %q is %w; rename one file, or set LoadOptions.RepeatsAsRuns", system, responses.ErrDuplicate)
	}
	r.summarised[system] = true
	for item, task := range f.root().Get("eval").ForEach {
		base, plus := task.Get("#.base_status").Array(), task.Get("#.plus_status").Array()
		if task.IsObject() { // the older layout
			base, plus = task.Get("base.#.0").Array(), task.Get("plus.#.0").Array()
		}
		for sample, status := range base {
			statuses := []gjson.Result{status}
			switch {
			case r.Score == "base":
			case sample < len(plus) && plus[sample].Type != gjson.Null:
				statuses = append(statuses, plus[sample])
				r.notef(`A pass needs both the base and the plus tests; LoadOptions{Score: "base"} counts the base tests alone.`)
			default:
				r.notef("%s has samples on which only the base tests were run.", system)
			}
			passed, err := allPass(statuses)
			if err != nil {
				return fmt.Errorf("item %q: %w", item.Str, err)
			}
			if err := r.addRun(system, item.Str, responses.Outcome(passed)); err != nil {
				return err
			}
		}
	}
	return nil
}

func allPass(statuses []gjson.Result) (bool, error) {
	for _, status := range statuses {
		switch status.Str {
		case "pass", "success":
		case "fail", "failed", "timeout", "timed out":
			return false, nil
		default:
			return false, fmt.Errorf("%.40q is not one of EvalPlus's statuses; evaluate the samples again", jsonfile.Text(status))
		}
	}
	return true, nil
}
