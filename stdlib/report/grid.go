package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/words"
)

// grid is a table as a reader gets it, in whichever format: cut to size, with
// its values written out.
type grid struct {
	Title   string
	Header  []gridCell
	Rows    [][]gridCell
	Omitted string // says what was cut, if anything
}

type gridCell struct {
	Text    string
	Numeric bool // aligned right
}

// Long says whether the cell may have to break inside a word.
func (c gridCell) Long() bool { return len(c.Text) > 20 }

const (
	mostColumns = 24
	longestCell = 200
)

// HeaderParts returns the pieces of a header between which a line may break,
// which only a crowded table allows.
func (g grid) HeaderParts(header gridCell) []string {
	const crowded = 9
	if len(g.Header) < crowded {
		return []string{header.Text}
	}
	return strings.SplitAfter(header.Text, "_")
}

func (t Table) grid() grid {
	g := grid{Title: t.Title}
	columns := t.Rows.Columns()
	g.Rows = make([][]gridCell, min(t.Rows.Len(), cmp.Or(t.Shown, DefaultShown)))
	for _, column := range columns[:min(len(columns), mostColumns)] {
		numeric := column.Kind() == table.Number || column.Kind() == table.Integer
		g.Header = append(g.Header, gridCell{words.OneLine(column.Name()), numeric})
		for row := range g.Rows {
			g.Rows[row] = append(g.Rows[row], gridCell{words.Shorten(column.Display(row), longestCell), numeric})
		}
	}

	var cut []string
	if more := t.Rows.Len() - len(g.Rows); more > 0 {
		cut = append(cut, words.Count(more, "more row"))
	}
	if more := len(columns) - len(g.Header); more > 0 {
		cut = append(cut, words.Count(more, "more column"))
	}
	switch {
	case len(cut) > 0:
		g.Omitted = fmt.Sprintf("… and %s", words.List(cut, 2))
	case t.Rows.Len() == 0:
		g.Omitted = "(no rows)"
	}
	return g
}

func (r *Report) grids() []grid {
	grids := make([]grid, len(r.Tables))
	for i, t := range r.Tables {
		grids[i] = t.grid()
	}
	return grids
}
