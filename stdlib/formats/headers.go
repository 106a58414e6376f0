package formats

import (
	"slices"
	"strings"

	"github.com/assay-kernel/assay/stdlib/table"
)

// What columns are called, as [plain] writes it. The first name of each list
// is assay's own.
var (
	systemNames = []string{"system", "system_id", "system_name", "subject_id", "submission", "model", "model_name", "model_id", "model_name_or_path", "agent"}
	itemNames   = []string{"item", "item_id", "instance_id", "instance", "task_id", "task", "task_name", "question_id", "problem_id", "example_id"}
	scoreNames  = []string{"score", "resolved", "passed", "pass", "pass1", "solved", "success", "correct", "reward", "result", "outcome"}
	runNames    = []string{"run", "run_id", "epoch", "trial", "attempt", "repeat", "seed"}
	trialsNames = []string{"trials", "n_trials"}

	// In a wide table these describe a row, even when they hold numbers from 0 to 1.
	describingNames = []string{
		"cluster", "repo", "repository", "difficulty", "date", "cutoff", "cost", "effort", "simulated", "id", "index", "rank", "weight",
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

func isNamed(header string, names []string) bool { return slices.Contains(names, plain(header)) }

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
		return slices.Index(names, plain(a.Name())) - slices.Index(names, plain(b.Name()))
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
