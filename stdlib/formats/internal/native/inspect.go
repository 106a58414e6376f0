package native

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/assay-kernel/assay/stdlib/formats/internal/jsonfile"
	"github.com/assay-kernel/assay/stdlib/responses"
)

// inspect is a log of Inspect: JSON, or an archive that [Unpack] made into that.
type inspect struct{}

func (inspect) String() string { return "Inspect logs" }

func (inspect) recognises(f *File) bool { return f.has("eval.task", "eval.model") }

func (inspect) read(f *File, r *results) error {
	eval, samples := f.root().Get("eval"), f.root().Get("samples").Array()
	// A retry keeps the task's id, and carries over the samples that were done.
	if err := r.once(f, eval.Get("task_id").Str); err != nil {
		return err
	}
	if !slices.ContainsFunc(samples, func(s gjson.Result) bool {
		return jsonfile.First(s.Get("scores")).Exists() || s.Get("error").IsObject()
	}) {
		return errors.New("the log has no scored samples; run `inspect score` on it, or leave it out")
	}
	task, effort := eval.Get("task").Str, eval.Get("model_generate_config.reasoning_effort").Str
	system := joined(eval.Get("model").Str, eval.Get("solver").Str, effort)
	r.systems.copy(system, eval, "model", "agent=solver")
	r.systems.set(system, "effort", effort)
	r.systems.set(system, "date", day(eval.Get("created")))
	if status := f.root().Get("status").Str; status != "success" {
		r.notef("The run of %s by %s did not end in success (%s), so samples may be missing.", task, system, cmp.Or(status, "no status"))
	}
	if reducer := eval.Get("config.epochs_reducer.0").Str; reducer != "" && reducer != "mean" {
		r.notef("Epochs are averaged, whereas Inspect's own score reduces them by %s.", reducer)
	}

	manyTasks := slices.ContainsFunc(r.files, func(other *File) bool {
		return inspect{}.recognises(other) && other.root().Get("eval.task").Str != task
	})
	pair := [2]string{system, task}
	earlier := r.epochs[pair]
	for _, sample := range samples {
		// Numbers recur in every task, even those written as text.
		item := jsonfile.Text(sample.Get("id"))
		if manyTasks || sample.Get("id").Type == gjson.Number || isDigits(item) {
			item = task + "/" + item
		}
		run := earlier + int(max(1, sample.Get("epoch").Int()))
		r.epochs[pair] = max(r.epochs[pair], run)
		r.items.set(item, "task", task)
		cell, err := inspectCell(item, sample, r)
		if err == nil {
			err = r.set(system, item, run, cell)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// inspectGrades are the words that Inspect's metrics turn into numbers.
var inspectGrades = map[string]float64{"c": 1, "p": 0.5, "i": 0, "n": 0, "yes": 1, "true": 1, "no": 0, "false": 0}

func inspectCell(item string, sample gjson.Result, r *results) (responses.Cell, error) {
	// A scorer may give several values, each under its own key.
	var values []string
	for scorer, result := range sample.Get("scores").ForEach {
		value := result.Get("value")
		if !value.IsObject() {
			values = append(values, scorer.Raw+":"+cmp.Or(value.Raw, "null"))
			continue
		}
		for key, part := range value.ForEach {
			values = append(values, fmt.Sprintf("%q:%s", scorer.Str+"."+key.Str, part.Raw))
		}
	}
	value, err := r.choose("score", gjson.Parse("{"+strings.Join(values, ",")+"}"), "")
	grade, isGrade := inspectGrades[strings.ToLower(value.Str)]
	switch {
	case !value.Exists() && sample.Get("error").IsObject():
		return responses.Unscored(responses.Errored), nil
	case err != nil || !value.Exists():
		return responses.Unscored(responses.NotRun), err
	case isGrade:
		return responses.Score(grade), nil
	case value.Type == gjson.String && gjson.Valid(value.Str):
		value = gjson.Parse(value.Str)
	}
	return score(item, value)
}
