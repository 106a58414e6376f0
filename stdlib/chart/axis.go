package chart

import (
	"math"
	"strconv"

	"gonum.org/v1/plot"

	"github.com/assay-kernel/assay/stdlib/words"
)

const longestName = 46

func (a Axis) apply(to *plot.Axis) {
	to.Label.Text = words.OneLine(a.Label)
	to.Label.TextStyle.Font, to.Label.TextStyle.Color, to.Label.Padding = lettering(10).Font, ink, 4
	to.Tick.Label.Font, to.Tick.Label.Color = lettering(9).Font, ink
	to.Color, to.Tick.Color, to.Tick.Length, to.Padding = axisInk, axisInk, 3, 0
	to.Tick.Marker = plot.TickerFunc(a.ticks)

	switch spare := (to.Max - to.Min) * 0.03; {
	case len(a.Names) > 0:
		to.Min, to.Max = -0.7, float64(len(a.Names))-0.3
	case a.Min != a.Max:
		to.Min, to.Max = a.Min, a.Max
	case !finite(spare):
		to.Min, to.Max = 0, 1
	case to.Min == 0: // bars stand on the axis
		to.Max += spare
	default:
		to.Min, to.Max = to.Min-spare, to.Max+spare
	}
}

// ticks marks about five multiples of 1, 2 or 5 times a power of ten.
func (a Axis) ticks(low, high float64) []plot.Tick {
	var ticks []plot.Tick
	if len(a.Names) > 0 {
		for position, name := range a.Names {
			ticks = append(ticks, plot.Tick{Value: float64(position), Label: words.Shorten(words.OneLine(name), longestName)})
		}
		return ticks
	}
	power := math.Pow(10, math.Floor(math.Log10((high-low)/7)))
	step := 10 * power
	for _, multiple := range []float64{5, 2, 1} {
		if (high-low)/(multiple*power) <= 7 {
			step = multiple * power
		}
	}
	const rounding = 1e-9
	first := math.Ceil(low/step - rounding)
	for i := range 9 {
		if value := (first + float64(i)) * step; value <= high+step*rounding {
			ticks = append(ticks, plot.Tick{Value: min(max(value, low), high), Label: a.label(value)})
		}
	}
	return ticks
}

func (a Axis) label(value float64) string {
	if a.Percent {
		return strconv.FormatFloat(100*value, 'g', 8, 64) + "%"
	}
	return strconv.FormatFloat(value, 'g', 8, 64)
}
