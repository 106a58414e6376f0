package formats

import (
	"fmt"
	"slices"

	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/words"
)

// A grouping is a table's rows by system or by item, with the metadata
// found for those.
type grouping struct {
	noun     string
	ids      []string
	ofRow    []int32
	metadata []table.Column
}

func newGrouping(noun string, rows int) *grouping {
	return &grouping{noun: noun, ofRow: make([]int32, 0, rows)}
}

// add puts the next row in a group.
func (g *grouping) add(group int, id string) {
	if group == len(g.ids) {
		g.ids = append(g.ids, id)
	}
	g.ofRow = append(g.ofRow, int32(group))
}

// collapse returns the column's one value for each group, or else the first
// row that gives its group a second value. An empty cell counts as a value: a
// label on a few items would otherwise look constant for every system.
func (g *grouping) collapse(column table.Column) (collapsed table.Column, conflict int) {
	rows := slices.Repeat([]int{-1}, len(g.ids))
	for row, group := range g.ofRow {
		switch first := rows[group]; {
		case first < 0:
			rows[group] = row
		case column.Missing(row) && column.Missing(first):
		case column.Kind() == table.Text && column.Text(row) != column.Text(first),
			column.Kind() != table.Text && column.Number(row) != column.Number(first):
			return table.Column{}, row
		}
	}
	return column.Take(rows), -1
}

func (g *grouping) table() (*table.Table, error) {
	return table.New(append([]table.Column{table.Texts(g.noun, g.ids)}, g.metadata...)...)
}

// sortMetadata gives each spare column to the systems or the items, according
// to its prefix or to which of them it is constant for.
func (l *long) sortMetadata(bySystem, byItem *grouping) error {
	used := []string{l.system.Name(), l.item.Name(), l.score.Name()}
	for _, column := range []*table.Column{l.run, l.trials, l.status, l.cost} {
		if column != nil {
			used = append(used, column.Name())
		}
	}
	var unused []string
	for _, column := range l.Columns() {
		name := column.Name()
		if slices.Contains(used, name) || isRowNumber(column) {
			continue
		}
		owners, insisted := []*grouping{bySystem, byItem}, true
		switch {
		case hasPrefix(name, systemPrefix):
			owners = owners[:1]
		case hasPrefix(name, itemPrefix) || plain(name) == responses.ClusterColumn:
			owners = owners[1:]
		default:
			insisted = false
		}
		conflict := l.offer(column, owners)
		switch owner := owners[0]; {
		case conflict < 0:
		case insisted:
			return l.cellError(conflict, column, fmt.Errorf("%s %q has another value on an earlier row; give it one value throughout",
				owner.noun, owner.ids[owner.ofRow[conflict]]))
		default:
			unused = append(unused, name)
		}
	}
	l.noteUnused(unused)
	return nil
}

func (s *sheet) noteUnused(names []string) {
	if n := len(names); n > 0 {
		s.notef("%s %s set aside: not the same throughout a system or an item.", quotedList(names), words.Agree(n, "was", "were"))
	}
}

// offer hands the column to the first owner that it is constant for and returns
// -1, or else a row in conflict.
func (s *sheet) offer(column table.Column, owners []*grouping) (conflict int) {
	for _, owner := range owners {
		var collapsed table.Column
		if collapsed, conflict = owner.collapse(column); conflict < 0 {
			owner.metadata = append(owner.metadata, s.typed(collapsed.Named(s.metadataName(column.Name(), owner.noun+"."))))
			break
		}
	}
	return conflict
}
