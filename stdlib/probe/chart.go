package probe

import (
	"fmt"
	"math"

	"github.com/assay-kernel/assay/stdlib/chart"
	"github.com/assay-kernel/assay/stdlib/report"
	"github.com/assay-kernel/assay/stdlib/words"
)

// chart has a bar for each count of flawed items.
func (r *Result) chart(flaws []report.Figure) *chart.Chart {
	c := &chart.Chart{
		Title: "Flaws in the " + words.Count(len(r.Items), "item") + " probed", Caption: "An item can have several. The shares say nothing about items that were not probed.",
		X: chart.Axis{Label: "Share of the items probed", Percent: true, Max: 1},
	}
	bars := chart.Series{Mark: chart.Bars, Colour: chart.Highlight}
	for row, flaw := range flaws {
		count := flaw.Value()
		if math.IsNaN(flaw.Estimate) {
			count = "not checked"
		}
		c.Y.Names = append(c.Y.Names, fmt.Sprintf("%s (%s)", flaw.Label, count))
		bars.X, bars.Y = append(bars.X, flaw.Estimate/float64(len(r.Items))), append(bars.Y, float64(row))
	}
	c.Series = []chart.Series{bars}
	return c
}
