package formats

import (
	"fmt"
	"slices"

	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/table"
)

// A grouping is a table's rows by system or by item, with the metadata
// found for those.
type grouping struct {
	noun     string
	ids      []string
	metadata []table.Column

	// Of the current batch.
	ofRow  []int32
	last   string // the id of the last row
	firsts []int  // the rows that begin a group
}

// add puts the next row in its id's group, which position finds.
func (g *grouping) add(id string, position func(string) int) (group int) {
	if len(g.ofRow) > 0 && g.last == id {
		group = int(g.ofRow[len(g.ofRow)-1])
	} else if group = position(id); group == len(g.ids) {
		g.ids, g.firsts = append(g.ids, id), append(g.firsts, len(g.ofRow))
	}
	g.ofRow, g.last = append(g.ofRow, int32(group)), id
	return group
}

// addUntil adds the rows before end, or as many as have an id.
func (g *grouping) addUntil(end int, idAt func(row int) (string, error), position func(string) int) error {
	for row := len(g.ofRow); row < end; row++ {
		id, err := idAt(row)
		if err != nil {
			return err
		}
		g.add(id, position)
	}
	return nil
}

func (g *grouping) nextBatch() { g.ofRow, g.firsts = g.ofRow[:0], nil }

func (g *grouping) table() (*table.Table, error) {
	return table.New(append([]table.Column{table.Texts(g.noun, g.ids)}, g.metadata...)...)
}

// A claim is that a column has one value for each of a grouping's groups.
type claim struct {
	owner  *grouping
	values table.Column // so far
}

// extend takes in a batch, and returns the first row that gives its group a
// second value, or -1. An empty cell counts as a value: a label on a few items
// would otherwise look constant for every system.
func (c *claim) extend(column table.Column) (conflict int) {
	if added := column.Take(c.owner.firsts); c.values.Len() == 0 {
		c.values = added
	} else if added.Len() > 0 {
		c.values = table.Concat(c.values, added)
	}
	for row, group := range c.owner.ofRow {
		if !column.Same(row, c.values, int(group)) {
			return row
		}
	}
	return -1
}

// A spare is a column that makes no cell, with the claims on it that still stand.
type spare struct {
	name     string
	claims   []*claim
	insisted bool // its name says whose it is
}

// spares offers each other column to the systems or the items, according to
// its prefix, or else to both.
func (l *long) spares(bySystem, byItem *grouping) (spares []*spare) {
	// The parts of a name are also metadata.
	used := slices.DeleteFunc(l.columns(), func(c *table.Column) bool {
		isPart := len(l.system)+len(l.settings) > 1 && slices.Contains(l.system, c) || slices.Contains(l.item[:len(l.item)-1], c)
		return isPart && !isNamed(c.Name(), []string{responses.SystemColumn, responses.ItemColumn})
	})
	for _, column := range l.Columns() {
		name := column.Name()
		if slices.ContainsFunc(used, func(c *table.Column) bool { return c.Name() == name }) || isRowNumber(column) {
			continue
		}
		s := &spare{name: name, claims: []*claim{{owner: bySystem}, {owner: byItem}}, insisted: true}
		switch {
		case hasPrefix(name, systemPrefix):
			s.claims = s.claims[:1]
		case hasPrefix(name, itemPrefix) || plain(name) == responses.ClusterColumn:
			s.claims = s.claims[1:]
		case l.stamp != nil: // assay prefixes all metadata
			s.claims, s.insisted = nil, false
		default:
			s.insisted = false
		}
		spares = append(spares, s)
	}
	return spares
}

// update drops the claims that the sheet's current batch refutes.
func (s *spare) update(batch *sheet) (err error) {
	column, _ := batch.Lookup(s.name)
	s.claims = slices.DeleteFunc(s.claims, func(c *claim) bool {
		conflict := c.extend(column)
		if conflict >= 0 && s.insisted {
			err = batch.cellError(conflict, column, fmt.Errorf("%s %q has another value on an earlier row; give it one value throughout",
				c.owner.noun, c.owner.ids[c.owner.ofRow[conflict]]))
		}
		return conflict >= 0
	})
	return err
}

// settle gives each column to its first standing claim, and returns those that
// have none.
func (s *sheet) settle(spares []*spare) (unused []string) {
	for _, spare := range spares {
		if len(spare.claims) == 0 {
			unused = append(unused, spare.name)
			continue
		}
		owner := spare.claims[0].owner
		owner.metadata = append(owner.metadata, s.typed(spare.claims[0].values.Named(s.metadataName(spare.name, owner.noun+"."))))
	}
	return unused
}
