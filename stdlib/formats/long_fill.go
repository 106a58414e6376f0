package formats

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/assay-kernel/assay/stdlib/formats/internal/naming"
	"github.com/assay-kernel/assay/stdlib/formats/internal/native"
	"github.com/assay-kernel/assay/stdlib/internal/parallel"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/words"
)

func (l *long) fill(ctx context.Context, b *responses.Builder) (systems, items *table.Table, err error) {
	if l.counts && l.mayBeVerdict() {
		return nil, nil, advise(fmt.Errorf(`%q is only 0 or 1, so it may be a verdict or a count out of %q; set LoadOptions.OutOf to 1 for a verdict, or rename it "successes"`,
			l.score.Name(), l.trials.Name()), Options{OutOf: 1})
	}
	bySystem, byItem := &grouping{noun: responses.SystemColumn}, &grouping{noun: responses.ItemColumn}
	spares := l.spares(bySystem, byItem)
	err = l.eachBatch(ctx, func() error {
		if err := l.bind(); err != nil {
			return err
		}
		if err := l.fillBatch(ctx, b, bySystem, byItem); err != nil {
			return err
		}
		for _, spare := range spares {
			if err := spare.update(l.sheet); err != nil {
				return err
			}
		}
		if err := l.gatherDetails(spares, bySystem, byItem); err != nil {
			return err
		}
		if l.rest == nil {
			l.checkStated(l.scores, bySystem.ofRow)
			l.checkRuns()
		}
		bySystem.nextBatch()
		byItem.nextBatch()
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	if l.mayHideSettings(spares) {
		return nil, nil, errNeedsAllRows
	}
	l.settle(spares) // the rest are details of the runs
	if l.scoredFaults > 0 {
		l.notef(`%q marks an error in %s with a score, which was kept; if the harness was at fault, leave those scores empty.`,
			l.fault.Name(), words.Count(l.scoredFaults, "row"))
	}
	systems, systemsErr := bySystem.table()
	items, itemsErr := byItem.table()
	return systems, items, cmp.Or(systemsErr, itemsErr)
}

// bind points the columns at the current batch.
func (l *long) bind() error {
	for _, column := range l.columns() {
		*column, _ = l.Lookup(column.Name())
	}
	if l.stamp == nil {
		var failures []string
		if *l.score, failures = relabel(*l.score, l.outcomes); len(failures) > 0 {
			l.notef("Labels that name a fault, %s, count as failed; LoadOptions.Outcomes gives them other meanings.", quotedList(failures))
		}
	}
	if l.fault != nil { // which may be metadata too, and so is not among the columns
		*l.fault, _ = l.Lookup(l.fault.Name())
	}
	for _, amounts := range []*table.Column{l.trials, l.cost} {
		if amounts != nil {
			*amounts = amounts.Infer()
		}
	}
	if !l.runs.bind() || l.status != nil && !isOwnStatus(*l.status) {
		return errNeedsAllRows
	}
	return nil
}

func (l *long) fillBatch(ctx context.Context, b *responses.Builder, bySystem, byItem *grouping) error {
	const together = 1 << 15
	l.scores, l.details.runs = l.scores[:0], l.details.runs[:0]
	for first := 0; first < l.Len(); first += together {
		named, unnamed := l.nameRows(b, bySystem, byItem, min(first+together, l.Len()))
		// The fault that is reported is the one in the earliest row.
		if err := cmp.Or(l.store(b, bySystem.ofRow[:named], byItem.ofRow, first), unnamed, ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// nameRows finds the systems of the rows before end on one core, and their items on
// another. It returns how many of the batch's rows have both.
func (l *long) nameRows(b *responses.Builder, bySystem, byItem *grouping, end int) (named int, err error) {
	var systemErr, itemErr error
	onlySystem := native.SystemName(l.path)
	parallel.Both(
		func() {
			systemErr = bySystem.addUntil(end, func(row int) (string, error) { return l.systemAt(row, onlySystem) }, b.System)
		},
		func() { itemErr = byItem.addUntil(end, l.itemAt, b.Item) },
	)
	if len(byItem.ofRow) < len(bySystem.ofRow) {
		return len(byItem.ofRow), itemErr
	}
	return len(bySystem.ofRow), systemErr
}

// store records the cells of the rows from first on. Shuffled rows are stored all over
// memory, and a loop that does little else lets the processor fetch several places at once.
func (l *long) store(b *responses.Builder, systems, items []int32, first int) error {
	const ahead = 512
	for row := first; row < len(systems); row++ {
		if row%ahead == 0 {
			for later := row; later < min(row+ahead, len(systems)); later++ {
				b.NextRun(int(systems[later]), int(items[later])) // only to bring the place into the cache
			}
		}
		cell, err := l.cell(row)
		if err != nil {
			return err
		}
		if l.scores = append(l.scores, cell.Score); !cell.Status.Scored() {
			l.scores[row] = math.NaN()
		}
		s, i := int(systems[row]), int(items[row])
		l.details.runs = append(l.details.runs, l.runs.number(b, row, s, i))
		if err := b.Set(s, i, l.details.runs[row], cell); errors.Is(err, responses.ErrDuplicate) {
			return l.refuseRepeat(row, err)
		} else if err != nil {
			return fmt.Errorf("%s: %w", l.place(row), err)
		}
	}
	return nil
}

func (l *long) systemAt(row int, name string) (_ string, err error) {
	for i, column := range l.system {
		if i == 0 {
			name, err = l.idAt(column, row)
		} else if !column.Missing(row) {
			name += "/" + l.cleanID(column.Text(row))
		}
	}
	for _, setting := range l.settings {
		name += "/" + naming.Label(plain(lastKey(setting.Name())), naming.Clean(setting.Text(row)))
	}
	return name, err
}

func (l *long) itemAt(row int) (string, error) {
	last := len(l.item) - 1
	id, err := l.idAt(l.item[last], row)
	for _, within := range slices.Backward(l.item[:last]) {
		if !within.Missing(row) {
			id = l.cleanID(within.Text(row)) + "/" + id
		}
	}
	return id, err
}

func (l *long) cell(row int) (cell responses.Cell, err error) {
	trials := math.NaN()
	if l.trials != nil {
		if trials, err = numberAt(l.trials, row); err == nil && trials != math.Trunc(trials) && !math.IsNaN(trials) {
			err = fmt.Errorf("%v is not a whole number; give the number of tries that the score is the mean of", trials)
		}
		if err != nil {
			return cell, l.cellError(row, *l.trials, err)
		}
	}
	if l.counts {
		cell, err = countAt(l.score, row, trials)
	} else {
		cell, err = l.scale.cellAt(l.score, row)
	}
	if err != nil {
		return cell, adviseOnScores(l.cellError(row, *l.score, err), *l.score)
	}
	if cell.Status.Scored() && !math.IsNaN(trials) {
		// A spreadsheet cuts 2/7 to 15 digits, but it is still 2 of 7.
		if successes := math.Round(cell.Score * trials); l.stamp == nil && trials > 1 && responses.Tied(successes/trials, cell.Score) {
			cell = responses.Score(successes / trials)
		}
		cell.Trials = int(max(-1, min(trials, table.LargestInteger)))
	}
	if l.status == nil || l.status.Missing(row) {
		cell = l.runs.keepBlank(cell, l.score, row)
	} else {
		status, _ := parseStatus(l.status.Text(row))
		switch {
		case cell.Status == responses.NotRun && !status.Scored():
			cell = responses.Unscored(status)
		case cell.Status != status:
			return cell, l.cellError(row, *l.status, fmt.Errorf("%q contradicts the score %q; correct one, or drop the column", status, l.score.Text(row)))
		}
	}
	if l.fault != nil && marksError(l.fault, row) {
		if cell.Status.Scored() {
			l.scoredFaults++
		} else {
			cell = responses.Unscored(responses.Errored)
		}
	}
	if l.cost != nil {
		if cell.Cost, err = numberAt(l.cost, row); err != nil {
			return cell, l.cellError(row, *l.cost, err)
		}
	}
	return cell, nil
}

// marksError reads a column of statuses, of error messages or of flags.
func marksError(column *table.Column, row int) bool {
	text := strings.ToLower(column.Text(row))
	if strings.HasSuffix(strings.ToLower(column.Name()), "status") {
		return strings.Contains(text, "error")
	}
	if number, ok := plainNumber(text); ok {
		return number == 1
	}
	return !table.IsMissing(text) && text != "false" && text != "no"
}
