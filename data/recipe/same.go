package recipe

import (
	"math"
	"slices"

	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/table"
)

// same reports whether two sets of responses have the same cells and metadata,
// wherever they came from.
func same(a, b *responses.Responses) bool {
	if !sameTable(a.SystemTable(), b.SystemTable()) || !sameTable(a.ItemTable(), b.ItemTable()) {
		return false
	}
	for system := range a.NumSystems() {
		if !slices.Equal(a.Runs(system), b.Runs(system)) {
			return false
		}
		for _, run := range a.Runs(system) {
			for item := range a.NumItems() {
				x, y := a.Cell(system, item, run), b.Cell(system, item, run)
				if x.Status != y.Status || x.Trials != y.Trials || !sameNumber(x.Score, y.Score) || !sameNumber(x.Cost, y.Cost) {
					return false
				}
			}
		}
	}
	return true
}

func sameNumber(x, y float64) bool { return x == y || math.IsNaN(x) && math.IsNaN(y) }

func sameTable(a, b *table.Table) bool {
	return slices.EqualFunc(a.Columns(), b.Columns(), func(x, y table.Column) bool {
		return x.Name() == y.Name() && slices.Equal(x.Texts(), y.Texts())
	})
}
