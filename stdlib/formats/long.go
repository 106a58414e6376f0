package formats

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/table"
)

// long is a table with a row for each run of a system on an item.
type long struct {
	*sheet
	system, item, score       table.Column
	run, trials, status, cost *table.Column // nil where absent
}

func (s *sheet) long(system *table.Column, item, score table.Column) *long {
	l := &long{sheet: s, item: item, score: score, run: s.first(runNames...), status: s.first("status")}
	if system != nil {
		l.system = *system
	} else {
		l.system = table.Texts(s.name, slices.Repeat([]string{strings.TrimSuffix(s.name, filepath.Ext(s.name))}, s.Len()))
	}
	if l.trials = s.first(trialsNames...); l.trials != nil {
		*l.trials = s.typed(*l.trials)
	}
	if l.cost = s.first("cost"); l.cost != nil {
		*l.cost = s.typed(*l.cost)
	}
	if l.status != nil && (l.status.Name() == score.Name() || !isOwnStatus(*l.status)) {
		l.status = nil
	}
	return l
}

func (l *long) String() string {
	return fmt.Sprintf("a long table, with systems in %q, items in %q and scores in %q", l.system.Name(), l.item.Name(), l.score.Name())
}

var statuses = []responses.Status{responses.NotRun, responses.Failed, responses.Passed, responses.Partial, responses.Errored}

func parseStatus(text string) (responses.Status, bool) {
	index := slices.IndexFunc(statuses, func(status responses.Status) bool { return strings.EqualFold(status.String(), text) })
	return responses.Status(max(0, index)), index >= 0
}

// isOwnStatus tells assay's statuses from another tool's, which mean something else.
func isOwnStatus(column table.Column) bool {
	return !slices.ContainsFunc(column.Levels(), func(level string) bool {
		_, known := parseStatus(level)
		return !known
	})
}

func (l *long) fill(ctx context.Context, b *responses.Builder) (systems, items *table.Table, err error) {
	bySystem, byItem := newGrouping(responses.SystemColumn, l.Len()), newGrouping(responses.ItemColumn, l.Len())
	runOf := runNumbers(l.run)
	for row := range l.Len() {
		if err := interrupted(ctx, row); err != nil {
			return nil, nil, err
		}
		system, err := l.idAt(l.system, row)
		if err != nil {
			return nil, nil, err
		}
		item, err := l.idAt(l.item, row)
		if err != nil {
			return nil, nil, err
		}
		cell, err := l.cell(row)
		if err != nil {
			return nil, nil, err
		}
		s, i := b.System(system), b.Item(item)
		bySystem.add(s, system)
		byItem.add(i, item)
		if err := b.Set(s, i, runOf(row, s), cell); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", l.place(row), err)
		}
	}
	if err := l.sortMetadata(bySystem, byItem); err != nil {
		return nil, nil, err
	}
	systems, systemsErr := bySystem.table()
	items, itemsErr := byItem.table()
	return systems, items, errors.Join(systemsErr, itemsErr)
}

func (l *long) cell(row int) (responses.Cell, error) {
	cell, err := cellAt(l.score, row)
	if err != nil {
		return cell, l.cellError(row, l.score, err)
	}
	if l.status != nil && !l.status.Missing(row) {
		status, _ := parseStatus(l.status.Text(row))
		switch {
		case cell.Status == responses.NotRun && status == responses.Errored:
			cell = responses.Unscored(status)
		case cell.Status != status:
			return cell, l.cellError(row, *l.status, fmt.Errorf("%q contradicts the score %q; correct one, or drop the column", status, l.score.Text(row)))
		}
	}
	if l.trials != nil && cell.Status.Scored() && !l.trials.Missing(row) {
		trials, err := numberAt(*l.trials, row)
		if err == nil && trials != math.Trunc(trials) {
			err = fmt.Errorf("%v is not a whole number; give the number of tries that the score is the mean of", trials)
		}
		if err != nil {
			return cell, l.cellError(row, *l.trials, err)
		}
		cell.Trials = int(min(trials, table.LargestInteger))
	}
	if l.cost != nil {
		if cell.Cost, err = numberAt(*l.cost, row); err != nil {
			return cell, l.cellError(row, *l.cost, err)
		}
	}
	return cell, nil
}

// runNumbers keeps a file's run numbers. Other labels are numbered within each
// system, in order of appearance.
func runNumbers(run *table.Column) func(row, system int) int {
	if run == nil {
		return func(int, int) int { return 1 }
	}
	numbers := run.Infer().Numbers()
	if !slices.ContainsFunc(numbers, func(n float64) bool { return n != math.Trunc(n) || n < 0 || n > responses.MaxRun }) {
		return func(row, _ int) int { return int(numbers[row]) }
	}
	labels := map[int]map[string]int{}
	return func(row, system int) int {
		if labels[system] == nil {
			labels[system] = map[string]int{}
		}
		label := run.Text(row)
		if labels[system][label] == 0 {
			labels[system][label] = len(labels[system]) + 1
		}
		return labels[system][label]
	}
}
