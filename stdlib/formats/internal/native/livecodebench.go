package native

import (
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/assay-kernel/assay/stdlib/formats/internal/jsonfile"
)

// liveCodeBench is the leaderboard's performances file, with pass@1 from 0 to 100.
type liveCodeBench struct{}

func (liveCodeBench) String() string { return "LiveCodeBench's leaderboard file" }

func (liveCodeBench) recognises(f *File) bool { return f.has("performances.0.question_id", "models") }

func (liveCodeBench) read(f *File, r *results) error {
	dates := map[string]string{}
	for _, row := range f.root().Get("performances").Array() {
		item, value := jsonfile.Text(row.Get("question_id")), jsonfile.Member(row, "pass@1")
		value.Num = hundredth(value.Num)
		cell, err := score(item, value)
		if err == nil {
			err = r.add(row.Get("model").Str, item, cell)
		}
		if err != nil {
			return err
		}
		date := dayOfMillis(row.Get("date"))
		if earlier, ok := dates[item]; ok && earlier != date {
			r.notef("Where rows disagree on an item's date, the earliest was kept.")
			date = min(date, earlier)
		}
		dates[item] = date
		r.items.copy(item, row, "difficulty", "platform")
	}
	for item, date := range dates {
		r.items.set(item, "date", date)
	}
	for _, model := range f.root().Get("models").Array() {
		system := model.Get("model_repr").Str
		r.systems.copy(system, model, "model=model_name")
		r.systems.set(system, "cutoff", dayOfMillis(model.Get("release_date")))
	}
	r.notef("A score is a mean over samples whose number the file does not give, so it counts as one trial.")
	r.notef("The cutoff is the date that LiveCodeBench's site uses, which is often a placeholder shared by many models.")
	return nil
}

func dayOfMillis(millis gjson.Result) string {
	if millis.Type != gjson.Number {
		return ""
	}
	return time.UnixMilli(millis.Int()).UTC().Format(time.DateOnly)
}

// liveCodeBenchRun is the eval_all.json that LiveCodeBench's runner writes in
// a folder named after the model. Each graded sample is a run.
type liveCodeBenchRun struct{}

func (liveCodeBenchRun) String() string { return "LiveCodeBench's graded samples" }

func (liveCodeBenchRun) recognises(f *File) bool {
	return f.root().IsArray() && f.root().Get("0.graded_list").IsArray()
}

func (liveCodeBenchRun) read(f *File, r *results) error {
	system := SystemName(f.Path)
	if strings.HasPrefix(system, "Scenario.") {
		system = filepath.Base(f.folder(1))
	}
	for _, question := range f.root().Array() {
		item := jsonfile.Text(question.Get("question_id"))
		r.items.set(item, "date", day(question.Get("contest_date")))
		r.items.copy(item, question, "difficulty", "platform")
		for _, grade := range question.Get("graded_list").Array() {
			cell, err := score(item, grade)
			if err == nil {
				err = r.addRun(system, item, cell)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
