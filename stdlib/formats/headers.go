package formats

import (
	"regexp"
	"slices"
	"strings"

	"github.com/assay-kernel/assay/stdlib/table"
)

// What columns are called, as [plain] writes it. The first name of each list
// is assay's own.
var (
	systemNames = slices.Concat([]string{"system", "system_id", "system_name", "subject_id", "submission"}, modelNames, []string{"agent", "agent_name"})
	modelNames  = []string{"model", "model_name", "model_id", "model_name_or_path", "llm"}
	setupNames  = []string{"agent", "agent_name", "scaffold", "harness", "effort", "reasoning_effort", "alias", "model_version", "checkpoint"}
	itemNames   = []string{
		"item", "item_id", "instance_id", "task_id", "question_id", "problem_id", "example_id", "sample_id", "instance", "task", "task_name",
	}
	scoreNames = []string{
		"score", "resolved", "is_resolved", "passed", "pass", "pass1", "pass@1", "pass_at_1", "solved", "success", "correct", "is_correct",
		"reward", "result", "outcome",
	}
	successNames = []string{"successes", "n_success", "n_successes", "n_passed", "num_passed", "n_correct", "num_correct", "n_solved", "passes", "k"}
	runNames     = []string{"run", "run_id", "epoch", "trial", "attempt", "repeat", "seed"}
	trialsNames  = []string{"trials", "n_trials", "n_attempted", "n_attempts", "n_samples", "num_samples", "n_runs"}
	faultNames   = []string{"error", "errored", "harness_error", "exception", "error_message", "status"}
	costNames    = []string{"cost", "cost_usd", "cost_(usd)", "cost_($)"}

	// These are tried only where none of the above is there.
	vagueItemNames   = []string{"id", "problem", "question", "exercise", "testcase", "doc_id"}
	vagueScoreNames  = []string{"pass_rate", "accuracy", "acc", "exact_match", "verdict", "status"}
	vagueTrialsNames = []string{"n", "attempts", "count", "runs", "total"}

	// In a wide table these describe a row, even when they hold numbers from 0 to 1.
	describingNames = []string{
		"cluster", "repo", "repository", "difficulty", "date", "cutoff", "cost", "effort", "simulated", "id", "index", "rank", "weight", "public", "broken",
		"open_weights", "open_source", "open_model", "open_system", "os_model", "os_system", "checked", "verified", "reasoning", "temperature", "price",
	}
	// These sum up a wide table's other rows or columns.
	summaryNames = []string{
		"total", "totals", "grand_total", "sum", "mean", "average", "avg", "overall", "accuracy", "score", "published_score", "pass_rate",
	}
)

const (
	systemPrefix = "system."
	itemPrefix   = "item."
)

// plain makes "Instance ID" and "instance_id" the same header.
func plain(header string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(header), func(r rune) bool {
		return r == ' ' || r == '_' || r == '-' || r == '\u00a0'
	}), "_")
}

var (
	// Exports of nested records put these before a column's name, and people a unit after it.
	trimmings = regexp.MustCompile(`^(metadata|meta|results?|report|test_result\.report)\.|_?(\(%\)|%|pct|percent)$`)
	// The ids of SWE-bench and its kin, and of EvalPlus.
	benchmarkID = regexp.MustCompile(`^([\w.-]+__[\w.-]+-(\d+|[0-9a-f]{40}.*)|(HumanEval|Mbpp|BigCodeBench)/\d+)$`)
	flagName    = regexp.MustCompile(`^(is|has|uses|needs)_`)
	dateName    = regexp.MustCompile(`(^|_)(date|cutoff|released?|created|timestamp)(_|$)|_at$`)
)

// nameIndex returns the position of a header among the names, or -1.
// "InstanceID" and "metadata.instance_id" are both "instance_id".
func nameIndex(header string, names []string) int {
	name := plain(header)
	if strings.ContainsAny(name, ".%") || strings.HasSuffix(name, "pct") || strings.HasSuffix(name, "percent") {
		name = trimmings.ReplaceAllString(name, "")
	}
	return slices.IndexFunc(names, func(known string) bool {
		return known == name || len(known) > len(name) && name != "" && known[0] == name[0] && strings.ReplaceAll(known, "_", "") == name
	})
}

func isNamed(header string, names []string) bool { return nameIndex(header, names) >= 0 }

func isDateName(header string) bool { return dateName.MatchString(plain(header)) }

// Headers such as "mean_score", "solve rate" and "ci_low" are made of these
// words alone, and have one of the first kind. An item's name, such as
// "mean_absolute_deviation", has others.
var (
	statisticWords = []string{
		"all", "total", "sum", "mean", "average", "avg", "median", "overall", "accuracy", "acc", "rate", "pct", "percent", "%",
		"std", "stdev", "stddev", "sd", "se", "sem", "stderr", "variance", "ci", "ci95", "lower", "upper",
	}
	qualifyingWords = []string{
		"grand", "score", "pass", "passed", "solve", "solved", "resolve", "resolved", "success", "correct", "win",
		"dev", "err", "error", "low", "lo", "high", "hi", "bound", "95",
	}
)

// isStatistic reports whether a name is that of a figure about other rows or columns.
func isStatistic(name string) bool {
	parts := strings.FieldsFunc(plain(name), func(r rune) bool { return strings.ContainsRune("_.:()", r) })
	parts = slices.DeleteFunc(parts, func(part string) bool { return slices.Contains(qualifyingWords, part) })
	return isNamed(strings.TrimSuffix(name, ":"), summaryNames) ||
		len(parts) > 0 && !slices.ContainsFunc(parts, func(part string) bool { return !slices.Contains(statisticWords, part) })
}

// namesIDs reports whether any of the headers is that of systems or items.
func namesIDs(headers []string) bool {
	return slices.ContainsFunc(headers, func(name string) bool { return isNamed(name, systemNames) || isNamed(name, itemNames) })
}

// shareOfBenchmarkIDs is how many of the texts are ids of a known benchmark.
func shareOfBenchmarkIDs(texts []string) float64 {
	return float64(len(slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return !benchmarkID.MatchString(text) }))) / float64(max(1, len(texts)))
}

// named returns the columns that have one of the names, in the names' order.
func (s *sheet) named(names []string) []table.Column {
	var found []table.Column
	columns := s.Columns()
	for _, column := range columns {
		if isNamed(column.Name(), names) {
			found = append(found, column)
		}
	}
	slices.SortStableFunc(found, func(a, b table.Column) int {
		return nameIndex(a.Name(), names) - nameIndex(b.Name(), names)
	})
	return found
}

// find returns the column that the user chose, or else the best named, or nil.
func (s *sheet) find(chosen string, names ...string) (*table.Column, error) {
	if chosen != "" {
		column, err := s.Column(chosen)
		return &column, err
	}
	return s.first(names...), nil
}

func (s *sheet) first(names ...string) *table.Column {
	if found := s.named(names); len(found) > 0 {
		return &found[0]
	}
	return nil
}

// metadataName is what a column is called among the metadata. Analyses look
// some names up, so "Cluster" must become "cluster".
func (s *sheet) metadataName(header, prefix string) string {
	if len(header) >= len(prefix) && strings.EqualFold(header[:len(prefix)], prefix) {
		header = header[len(prefix):]
	}
	if s.stamp != nil {
		return header
	}
	return plain(header)
}

func hasPrefix(header, prefix string) bool { return strings.HasPrefix(strings.ToLower(header), prefix) }

// isRowNumber recognises the index that pandas and R write unasked.
func isRowNumber(column table.Column) bool {
	if !isIndexName(column.Name()) {
		return false
	}
	return column.Infer().Kind() == table.Integer
}

func isIndexName(header string) bool {
	return header == "" || header == "#" || header == "Unnamed: 0" || strings.HasPrefix(header, "__index_level_")
}
