package chart

import (
	"fmt"
	"math"
	"slices"

	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/words"
)

const mostNames = 60

// Of plots a table's column y against its column x, a point for each row. If x
// is text, its values are listed down the side and y runs across.
func Of(t *table.Table, x, y string) (*Chart, error) {
	across, err := t.Column(x)
	if err != nil {
		return nil, err
	}
	up, err := t.Column(y)
	if err != nil {
		return nil, err
	}
	c := &Chart{Title: y + " by " + x}
	switch {
	case up.Kind() == table.Text:
		return nil, fmt.Errorf("column %q is text, so it cannot be plotted as a value; give the column of numbers last", y)
	case across.Kind() == table.Text && len(across.Levels()) > mostNames:
		return nil, fmt.Errorf("column %q has %d names, and a chart has room for %d; keep fewer rows with Head or Where", x, len(across.Levels()), mostNames)
	case across.Kind() == table.Text:
		across, up = up, across
	}
	var points Series
	c.X, points.X = positions(across)
	c.Y, points.Y = positions(up)
	c.Series = []Series{points}
	if left := slices.DeleteFunc(table.Sequence(t.Len()), func(row int) bool { return !across.Missing(row) && !up.Missing(row) }); len(left) > 0 {
		c.Caption = fmt.Sprintf("%s with a missing value %s left out.", words.Count(len(left), "row"), words.Agree(len(left), "is", "are"))
	}
	return c, nil
}

func positions(column table.Column) (Axis, []float64) {
	axis, values := Axis{Label: column.Name(), Percent: column.Style() == table.Percent, Dates: column.Kind() == table.Time}, column.Numbers()
	if column.Kind() == table.Text {
		axis = Axis{Names: column.Levels()}
	}
	for row := range values {
		switch {
		case column.Missing(row):
			values[row] = math.NaN()
		case column.Kind() == table.Text:
			values[row] = float64(slices.Index(axis.Names, column.Text(row)))
		}
	}
	return axis, values
}
