package data

import (
	"context"
	"math"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"github.com/assay-kernel/assay/stdlib/formats"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/table"
)

func loadAnnotations(ctx context.Context) (*table.Table, error) {
	columns, err := readColumns(ctx, "annotations", "instance_id", "underspecified", "false_negative", "other_major_issues", "difficulty", "filter_out")
	if err != nil {
		return nil, err
	}
	rating := func(c table.Column) table.Column { return table.Encoded(c.Name(), table.Integer, c.Infer().Numbers()) }
	return table.Of(columns[0].Named(responses.ItemColumn), rating(columns[1]), rating(columns[2]), rating(columns[3]), columns[4], columns[5].Infer()), nil
}

func loadUTBoost(ctx context.Context) (*table.Table, error) {
	ids, err := readRecords(ctx, "utboost", "@keys")
	return table.Of(ids.texts(responses.ItemColumn, "@this"), constant("insufficient_tests", "true", len(ids)).Infer()), err
}

// loadFit reads one of py-irt's files: an id, an estimate and its standard
// deviation.
func loadFit(group, id, estimate string) func(context.Context) (*table.Table, error) {
	return func(ctx context.Context) (*table.Table, error) {
		path, err := pinned(group).fetch(ctx)
		if err != nil {
			return nil, err
		}
		rows, err := formats.ReadTable(ctx, path)
		if err != nil {
			return nil, err
		}
		columns := rows.Columns()
		return table.Of(columns[0].Named(id), columns[1].Infer().Named(estimate), columns[2].Infer().Named("std_error")), nil
	}
}

func loadTerminalCorrections(ctx context.Context) (*table.Table, error) {
	items, err := readRecords(ctx, "terminal-corrections", "pr_tasks")
	return table.Of(items.texts(responses.ItemColumn, "task_id"), constant("corrected", "true", len(items)).Infer(), items.texts("summary", "summary")), err
}

func loadTerminalGold(ctx context.Context) (*table.Table, error) {
	checks, err := readLines(ctx, "terminal-gold")
	checks = slices.DeleteFunc(checks, func(check gjson.Result) bool { return check.Get("mut").Str != "baseline" })
	return goldTable(checks, "task"), err
}

func loadDeepSWEGold(ctx context.Context) (*table.Table, error) {
	checks, err := readLines(ctx, "deepswe-gold")
	return goldTable(checks, "task_id"), err
}

func goldTable(checks records, id string) *table.Table {
	passes := table.Each(checks, func(check gjson.Result) bool { return check.Get("reward").Float() == 1 })
	return table.Of(checks.texts(responses.ItemColumn, id), table.Bools("gold_passes", passes))
}

func loadDeepSWETotals(ctx context.Context) (*table.Table, error) {
	rows, err := readRecords(ctx, "deepswe-totals", "rows")
	count := func(name, path string) table.Column { return rows.texts(name, path).Infer() }
	return table.Of(
		rows.texts(responses.SystemColumn, "config"), rows.texts("model", "model"), rows.texts("agent", "harness"), rows.texts("effort", "reasoning_effort"),
		count("passed", "n_passed"), count("trials", "n_attempted"), count("items", "n_tasks_attempted"),
		rows.published("pass_at_1"), rows.numbers("cost", "mean_cost_usd"),
	), err
}

type aiderRun struct {
	Dirname, Model, Date string
	EditFormat           string  `yaml:"edit_format"`
	Effort               string  `yaml:"reasoning_effort"`
	Cases                int     `yaml:"test_cases"`
	Passed               int     `yaml:"pass_num_2"`
	Percent              float64 `yaml:"pass_rate_2"`
	Cost                 float64 `yaml:"total_cost"`
}

var effortAfterModel = regexp.MustCompile(`^(.*) \((low|medium|high)\)$`)

func loadAiderTotals(ctx context.Context) (*table.Table, error) {
	content, err := pinned("aider-totals").read(ctx)
	if err != nil {
		return nil, err
	}
	var runs []aiderRun
	if err := yaml.Unmarshal(content, &runs); err != nil {
		return nil, err
	}
	for i, run := range runs {
		if match := effortAfterModel.FindStringSubmatch(run.Model); match != nil {
			runs[i].Model, runs[i].Effort = match[1], match[2]
		}
		if run.Cost == 0 { // stands for unknown
			runs[i].Cost = math.NaN()
		}
	}
	text := func(name string, of func(aiderRun) string) table.Column {
		return table.Texts(name, table.Each(runs, of))
	}
	cases := table.Integers("trials", table.Each(runs, func(r aiderRun) int { return r.Cases }))
	return table.Of(
		text(responses.SystemColumn, func(r aiderRun) string { return r.Dirname }),
		text("model", func(r aiderRun) string { return r.Model }),
		constant("agent", "aider", len(runs)),
		text("effort", func(r aiderRun) string { return r.Effort }),
		text("edit_format", func(r aiderRun) string { return r.EditFormat }),
		text("date", func(r aiderRun) string { return r.Date }).Infer(),
		table.Integers("passed", table.Each(runs, func(r aiderRun) int { return r.Passed })),
		cases, cases.Named("items"),
		table.Numbers(responses.PublishedColumn, table.Each(runs, func(r aiderRun) float64 { return math.Round(r.Percent*10) / 1000 })).As(table.Percent),
		table.Numbers("cost", table.Each(runs, func(r aiderRun) float64 { return r.Cost / float64(r.Cases) })),
	), nil
}
