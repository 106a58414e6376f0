package latent

import (
	"cmp"
	"slices"

	"github.com/assay-kernel/assay/stdlib/table"
)

// Grouping sorts the rows of a column of metadata into named groups.
type Grouping struct {
	Names []string
	Sizes []int
	Of    []int // each row's group, or -1 if its value is missing
}

// GroupBy makes a group of each value, in order. Numbers and dates with more
// values than parts are cut into that many ranges of about equal size.
func GroupBy(c table.Column, parts int) Grouping {
	g := Grouping{Of: slices.Repeat([]int{-1}, c.Len())}
	rows := slices.DeleteFunc(table.Sequence(c.Len()), c.Missing)
	ordered := c.Kind() != table.Text
	slices.SortStableFunc(rows, func(a, b int) int {
		if ordered {
			return cmp.Compare(c.Number(a), c.Number(b))
		}
		return cmp.Compare(c.Text(a), c.Text(b))
	})
	ranges, part, first := ordered && len(c.Levels()) > parts, -1, ""
	for rank, row := range rows {
		if own := rank * parts / len(rows); rank == 0 || c.Text(row) != c.Text(rows[rank-1]) && (!ranges || own > part) {
			part, first = own, c.Display(row)
			g.Names, g.Sizes = append(g.Names, first), append(g.Sizes, 0)
		}
		group := len(g.Names) - 1
		if last := c.Display(row); last != first {
			g.Names[group] = first + " to " + last
		}
		g.Of[row] = group
		g.Sizes[group]++
	}
	return g
}
