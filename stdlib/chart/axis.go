package chart

import (
	"math"
	"strconv"
	"time"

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
	if a.Dates {
		return dateTicks(low, high)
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

// dateTicks marks days, months or years, whichever make at most seven marks.
func dateTicks(low, high float64) (ticks []plot.Tick) {
	const most = 7
	from, to := time.UnixMicro(int64(low)).UTC(), time.UnixMicro(int64(high)).UTC()
	days := (high - low) / float64((24 * time.Hour).Microseconds())
	date, layout := time.Date(from.Year(), 1, 1, 0, 0, 0, 0, time.UTC), "Jan 2006"
	var years, months, step int
	switch perTick := days / most; {
	case perTick <= 14:
		date, layout, step = from.Truncate(24*time.Hour), time.DateOnly, max(1, int(math.Ceil(perTick)))
	case perTick <= 180:
		months = []int{1, 2, 3, 4, 6, 6, 6}[int(perTick/30)]
	default:
		layout, years = "2006", int(math.Ceil(perTick/365))
	}
	for ; !date.After(to) && len(ticks) <= most; date = date.AddDate(years, months, step) {
		if !date.Before(from) {
			ticks = append(ticks, plot.Tick{Value: min(max(float64(date.UnixMicro()), low), high), Label: date.Format(layout)})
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
