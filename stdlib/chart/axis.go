package chart

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"gonum.org/v1/plot/vg"

	"github.com/assay-kernel/assay/stdlib/words"
)

// A scale is an axis with its range settled, and then its place in the drawing.
type scale struct {
	Axis
	low, high float64 // logarithms, on a Log axis
	whole     bool    // the values are counts, so ticks between them would mislead
	overhang  float64 // of the range at each end, where there are no values to mark
	from, to  vg.Length
}

type tick struct {
	value float64
	text  string
}

func newScale(a Axis, values []float64) scale {
	s := scale{Axis: a, whole: !a.Percent && a.Min == a.Max}
	s.low, s.high = math.Inf(1), math.Inf(-1)
	for _, value := range values {
		if at := s.spaced(value); finite(at) {
			s.low, s.high, s.whole = min(s.low, at), max(s.high, at), s.whole && value == math.Round(value)
		}
	}
	switch spare := (s.high - s.low) * 0.04; {
	case len(a.Names) > 0:
		s.low, s.high = -0.5, float64(len(a.Names))-0.5
	case a.Min != a.Max:
		s.low, s.high = s.spaced(a.Min), s.spaced(a.Max)
	case spare == 0:
		spare = max(0.1*math.Abs(s.low), 0.1)
		s.low, s.high = s.low-spare, s.high+spare
	default:
		s.low, s.high = s.low-spare, s.high+spare
	}
	if span := s.high - s.low; !finite(span) || span <= 0 {
		s.low, s.high = 0, 1
	}
	return s
}

func (s scale) spaced(value float64) float64 {
	if s.Log {
		return math.Log10(value)
	}
	return value
}

// at is NaN or infinite for a value that cannot be drawn.
func (s scale) at(value float64) vg.Length {
	return s.from + (s.to-s.from)*vg.Length((s.spaced(value)-s.low)/(s.high-s.low))
}

// ticks marks round values, at most one more than the steps allowed.
func (s scale) ticks(steps int) (ticks []tick) {
	switch {
	case len(s.Names) > 0:
		for position, name := range s.Names {
			ticks = append(ticks, tick{float64(position), name})
		}
		return ticks
	case s.Dates:
		return dateTicks(s.low, s.high, steps)
	}
	values := roundValues(s.low+s.overhang, s.high-s.overhang, steps, s.whole || s.Log)
	if s.Log {
		values = s.roundRatios(values, steps)
	}
	for _, value := range values {
		ticks = append(ticks, tick{value, s.number(value)})
	}
	return ticks
}

// roundValues are multiples of 1, 2 or 5 times a power of ten.
func roundValues(low, high float64, steps int, whole bool) (values []float64) {
	const rounding = 1e-9
	power := math.Pow(10, math.Floor(math.Log10((high-low)/float64(steps))))
	step := 10 * power
	for _, multiple := range []float64{5, 2, 1} {
		if (high-low)/(multiple*power) <= float64(steps)+rounding {
			step = multiple * power
		}
	}
	if whole {
		step = max(step, 1)
	}
	first := math.Ceil(low/step - rounding)
	for i := range steps + 1 {
		if value := (first + float64(i)) * step; value <= high+step*rounding {
			values = append(values, value)
		}
	}
	return slices.Compact(values)
}

// roundRatios turns exponents into powers of ten, with more between if they are few.
func (s scale) roundRatios(exponents []float64, steps int) (values []float64) {
	low, high := math.Pow(10, s.low), math.Pow(10, s.high)
	if high < 10*low {
		return roundValues(low, high, steps, false)
	}
	for _, multiples := range [][]float64{{1, 2, 5}, {1, 3}} {
		values = nil
		for exponent := math.Floor(s.low); exponent <= s.high; exponent++ {
			for _, multiple := range multiples {
				if value := multiple * math.Pow(10, exponent); value >= low && value <= high {
					values = append(values, value)
				}
			}
		}
		if len(values) <= steps+1 {
			return values
		}
	}
	values = nil
	for _, exponent := range exponents {
		values = append(values, math.Pow(10, exponent))
	}
	return values
}

// dateTicks marks days, months or years.
func dateTicks(low, high float64, steps int) (ticks []tick) {
	from, to := time.UnixMicro(int64(low)).UTC(), time.UnixMicro(int64(high)).UTC()
	days := (high - low) / float64((24 * time.Hour).Microseconds())
	date, layout := time.Date(from.Year(), 1, 1, 0, 0, 0, 0, time.UTC), "Jan 2006"
	var years, months, step int
	switch perTick := days / float64(steps); {
	case perTick <= 14:
		date, layout, step = from.Truncate(24*time.Hour), time.DateOnly, max(1, int(math.Ceil(perTick)))
	case perTick <= 180:
		months = []int{1, 2, 3, 4, 6, 6, 6}[int(perTick/30)]
	default:
		layout, years = "2006", int(math.Ceil(perTick/365))
	}
	for ; !date.After(to) && len(ticks) <= steps; date = date.AddDate(years, months, step) {
		if !date.Before(from) {
			ticks = append(ticks, tick{float64(date.UnixMicro()), date.Format(layout)})
		}
	}
	return ticks
}

func (a Axis) number(value float64) string {
	unit := ""
	if a.Percent {
		value, unit = 100*value, "%"
	}
	text := strconv.FormatFloat(value, 'g', 8, 64)
	// Four digits may be a year, which takes no comma.
	if n, err := strconv.Atoi(text); err == nil && (n == 0 || math.Abs(value) >= 1e4) {
		text = words.Int(n)
	}
	return strings.ReplaceAll(text, "-", "−") + unit
}
