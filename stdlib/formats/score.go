package formats

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/words"
)

var countOfTrials = regexp.MustCompile(`^(\d+) ?(?:/|of) ?(\d+)$`)

// cellAt reads a score in any of its spellings.
func cellAt(column table.Column, row int) (responses.Cell, error) {
	switch {
	case column.Missing(row):
		return responses.Unscored(responses.NotRun), nil
	case column.Kind() == table.Text || column.Kind() == table.Time:
		return parseCell(column.Text(row))
	case column.Number(row) < 0 || column.Number(row) > 1:
		return responses.Cell{}, notAScore(column.Text(row))
	}
	return responses.Score(column.Number(row)), nil
}

func parseCell(text string) (responses.Cell, error) {
	word := strings.ToLower(strings.TrimSpace(text))
	switch word {
	case "1", "true", "yes", "y", "pass", "passed", "resolved", "solved", "success", "correct", "✓", "✔", "✅":
		return responses.Outcome(true), nil
	case "0", "false", "no", "n", "fail", "failed", "unresolved", "unsolved", "failure", "incorrect", "✗", "✘", "❌":
		return responses.Outcome(false), nil
	case responses.Errored.String():
		return responses.Unscored(responses.Errored), nil
	}
	if table.IsMissing(word) || plain(word) == responses.NotRun.String() {
		return responses.Unscored(responses.NotRun), nil
	}
	if match := countOfTrials.FindStringSubmatch(word); match != nil {
		successes, _ := strconv.Atoi(match[1])
		if trials, err := strconv.Atoi(match[2]); err == nil && trials > 0 && successes <= trials {
			return responses.Count(successes, trials), nil
		}
	}
	if percent, ok := strings.CutSuffix(word, "%"); ok {
		word = strings.TrimSpace(percent) + "e-2"
	}
	// No number from 0 to 1 has thousands, so a comma can only mark decimals.
	if score, err := strconv.ParseFloat(strings.Replace(word, ",", ".", 1), 64); err == nil && score >= 0 && score <= 1 {
		return responses.Score(score), nil
	}
	return responses.Cell{}, notAScore(text)
}

func notAScore(text string) error {
	return fmt.Errorf("%q is not a score; write 0 or 1, true or false, a fraction (0.6, 60%%, 3/5) or \"error\", and leave what was not run empty",
		words.Shorten(text, 60))
}

// numberAt reads a cost or a count from a column that has been through
// [sheet.typed]. A missing one is NaN.
func numberAt(column table.Column, row int) (float64, error) {
	if column.Kind() != table.Text {
		return column.Number(row), nil
	}
	// The column as a whole is not plain numbers: find out whether this value is.
	text := strings.Trim(column.Text(row), "$ ")
	if table.IsMissing(text) {
		return math.NaN(), nil
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return 0, fmt.Errorf("%q is not a number; write it like 1234.5, or leave it empty", words.Shorten(text, 60))
	}
	return number, nil
}
