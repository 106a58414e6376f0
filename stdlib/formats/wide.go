package formats

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/words"
)

// wide is a table with a row for each system and a column for each item, or
// the other way round.
type wide struct {
	*sheet
	rowNoun  string // "system" or "item"
	ids      table.Column
	run      *table.Column // nil unless rows repeat by run
	scores   []table.Column
	metadata []table.Column
}

// wide lays the sheet out as the user said.
func (s *sheet) wide(options Options) (layout, error) {
	noun := strings.TrimSuffix(strings.ToLower(options.Rows), "s")
	names, ok := map[string][]string{responses.SystemColumn: systemNames, responses.ItemColumn: itemNames}[noun]
	if !ok {
		return nil, fmt.Errorf(`LoadOptions.Rows is %q; it must be "systems" or "items"`, options.Rows)
	}
	if ids := s.first(names...); ids != nil {
		return s.wideBy(*ids, noun, options)
	}
	// pandas puts an index without a name last.
	columns := s.Columns()
	if last := columns[len(columns)-1]; isIndexName(last.Name()) && !isRowNumber(last) {
		return s.wideBy(last, noun, options)
	}
	return s.wideBy(columns[0], noun, options)
}

func (s *sheet) wideBy(ids table.Column, noun string, options Options) (layout, error) {
	if _, err := s.Select(options.Metadata...); err != nil {
		return nil, fmt.Errorf("LoadOptions.Metadata: %w", err)
	}
	w := &wide{sheet: s, rowNoun: noun, ids: ids}
	if s.stamp == nil {
		w.run = s.first(runNames...)
	}
	for _, column := range s.Columns() {
		switch name := column.Name(); {
		case name == ids.Name() || w.run != nil && name == w.run.Name() || s.stamp == nil && isRowNumber(column):
		case hasPrefix(name, noun+".") || slices.Contains(options.Metadata, name) || s.stamp == nil && describesRow(column):
			w.metadata = append(w.metadata, column)
		default:
			w.scores = append(w.scores, column)
		}
	}
	totalsOnly := len(w.scores) == 1 && s.stamp == nil && isNamed(w.scores[0].Name(), scoreNames)
	if len(w.scores) == 0 || totalsOnly {
		return nil, fmt.Errorf("no result for each %s among the columns %s; give a column of 0 and 1 for each, or the columns system, item and score",
			w.columnNoun(), s.quotedNames())
	}
	return w, nil
}

// describesRow tells metadata from scores. A few bad values do not make a
// column metadata: they are errors to report.
func describesRow(column table.Column) bool {
	if isNamed(column.Name(), describingNames) || isNamed(column.Name(), summaryNames) {
		return true
	}
	scores, others := 0, 0
	for row := range column.Len() {
		switch cell, err := cellAt(column, row); {
		case err != nil:
			others++
		case cell.Status != responses.NotRun:
			scores++
		}
	}
	return others > scores
}

func (w *wide) columnNoun() string {
	if w.rowNoun == responses.SystemColumn {
		return responses.ItemColumn
	}
	return responses.SystemColumn
}

func (w *wide) String() string {
	return fmt.Sprintf("a wide table, with a row for each %s and a column for each %s", w.rowNoun, w.columnNoun())
}

func (w *wide) fill(ctx context.Context, b *responses.Builder) (systems, items *table.Table, err error) {
	rowPosition, columnPosition := b.System, b.Item
	if w.rowNoun == responses.ItemColumn {
		rowPosition, columnPosition = b.Item, b.System
	}
	w.dropSummaryRows()
	positions := make([]int, len(w.scores))
	for i, column := range w.scores {
		positions[i] = columnPosition(column.Name())
	}

	rows, runOf := newGrouping(w.rowNoun, w.ids.Len()), runNumbers(w.run)
	for row := range w.ids.Len() {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		id, err := w.idAt(w.ids, row)
		if err != nil {
			return nil, nil, err
		}
		position := rowPosition(id)
		rows.add(position, id)
		for i, column := range w.scores {
			system, item := position, positions[i]
			if w.rowNoun == responses.ItemColumn {
				system, item = item, system
			}
			cell, err := cellAt(column, row)
			if err == nil {
				err = b.Set(system, item, runOf(row, system), cell)
			}
			if err != nil {
				return nil, nil, w.cellError(row, column, err)
			}
		}
	}

	w.keepMetadata(rows)
	described, err := rows.table()
	bare := table.Of(table.Texts(w.columnNoun(), nil))
	if w.rowNoun == responses.ItemColumn {
		return bare, described, err
	}
	return described, bare, err
}

// dropSummaryRows sets aside the totals that a spreadsheet ends with.
func (w *wide) dropSummaryRows() {
	rows := w.ids.Len()
	for w.stamp == nil && rows > 1 && isNamed(strings.TrimSuffix(w.ids.Text(rows-1), ":"), summaryNames) {
		rows--
		w.notef("%q (%s) was set aside as a summary of the rows above it.", w.ids.Text(rows), w.place(rows))
	}
	w.ids = w.ids.Take(table.Sequence(rows))
}

func (w *wide) keepMetadata(rows *grouping) {
	var guessed, varying []string
	for _, column := range w.metadata {
		if w.offer(column, []*grouping{rows}) >= 0 {
			varying = append(varying, column.Name())
		} else if !hasPrefix(column.Name(), w.rowNoun+".") {
			guessed = append(guessed, column.Name())
		}
	}
	if n := len(guessed); n > 0 {
		w.notef("%s %s read as describing each %s, not as scores.", quotedList(guessed), words.Agree(n, "was", "were"), w.rowNoun)
	}
	w.noteUnused(varying)
}
