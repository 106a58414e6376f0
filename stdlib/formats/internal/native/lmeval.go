package native

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/assay-kernel/assay/stdlib/formats/internal/jsonfile"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/words"
)

// lmEval is lm-evaluation-harness's samples_<task>_<time>.jsonl, with a line
// for each document and filter. results_<time>.json beside it names the model.
type lmEval struct{}

func (lmEval) String() string { return "lm-evaluation-harness samples" }

func (lmEval) recognises(f *File) bool {
	first := f.firstLine()
	return first.Get("doc_id").Exists() && first.Get("resps").Exists()
}

var samplesName = regexp.MustCompile(`^samples_(.+)_(\d{4}-\d\d-\d\dT[\d.-]*\d)\.json`)

func (lmEval) read(f *File, r *results) (err error) {
	task, system := "", SystemName(f.Path)
	var totals gjson.Result
	if match := samplesName.FindStringSubmatch(filepath.Base(f.Path)); match != nil {
		if totals, err = r.besideJSON(filepath.Join(filepath.Dir(f.Path), "results_"+match[2]+".json")); err != nil {
			return err
		}
		task, system = match[1], cmp.Or(totals.Get("model_name").Str, filepath.Base(f.folder(1)))
		r.systems.copy(system, totals, "model=model_name")
	}
	filter, err := chooseFilter(f, r)
	if err != nil {
		return err
	}
	before := r.cells
	err = f.each(func(line gjson.Result) error {
		if line.Get("filter").Str != filter {
			return nil
		}
		item := joined(task, jsonfile.Text(line.Get("doc_id")))
		r.items.set(item, "task", task)
		cell, err := lmEvalCell(item, line, r)
		if err != nil {
			return err
		}
		return r.add(system, item, cell)
	})
	if run := int(jsonfile.Member(totals.Get("n-samples"), task).Get("effective").Int()); run > r.cells-before {
		r.notef("%s has %d of the %s that were run, so its score is not the harness's own.", filepath.Base(f.Path), r.cells-before, words.Count(run, "sample"))
	}
	return err
}

func chooseFilter(f *File, r *results) (string, error) {
	var filters []string
	_ = f.each(func(line gjson.Result) error { // which never fails
		if filter := line.Get("filter").Str; !slices.Contains(filters, filter) {
			filters = append(filters, filter)
		}
		return nil
	})
	switch {
	case len(filters) == 1 && r.Part == "":
	case r.Part == "":
		r.notef("Of the filters %s, the first was read; LoadOptions.Part chooses another.", words.List(filters, 6))
	case !slices.Contains(filters, r.Part):
		return "", words.NotFound("filter", r.Part, filters)
	}
	return cmp.Or(r.Part, filters[0]), nil
}

func lmEvalCell(item string, line gjson.Result, r *results) (responses.Cell, error) {
	names := texts(line.Get("metrics"))
	if len(names) == 0 { // older versions do not list them
		names = []string{"acc", "acc_norm", "exact_match", "pass@1", "pass_at_1", r.Score}
	}
	var metrics []string
	for _, name := range names {
		if value := jsonfile.Member(line, name); value.Exists() {
			metrics = append(metrics, fmt.Sprintf("%q:%s", name, value.Raw))
		}
	}
	if len(metrics) == 0 {
		return responses.Cell{}, errors.New("no metric is given; name its key in LoadOptions.Score")
	}
	value, err := r.choose("metric", gjson.Parse("{"+strings.Join(metrics, ",")+"}"), "")
	if err != nil {
		return responses.Cell{}, err
	}
	return score(item, value)
}
