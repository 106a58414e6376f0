package chart

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// marks draws a Series as a plot.Plotter.
type marks struct{ Series }

// DataRange implements plot.DataRanger.
func (m marks) DataRange() (xMin, xMax, yMin, yMax float64) {
	xs, ys := m.X, m.Y
	switch m.Mark {
	case XRanges:
		xs = slices.Concat(xs, m.Low, m.High)
	case YRanges, Band:
		ys = slices.Concat(ys, m.Low, m.High)
	case Bars:
		low, high := extent(xs)
		xs, ys = []float64{low - m.spacing()/2, high + m.spacing()/2}, slices.Concat(ys, []float64{0})
	}
	xMin, xMax = extent(xs)
	yMin, yMax = extent(ys)
	return xMin, xMax, yMin, yMax
}

func extent(values []float64) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, value := range values {
		if finite(value) {
			low, high = min(low, value), max(high, value)
		}
	}
	return low, high
}

// spacing is the smallest gap between the X values.
func (m marks) spacing() float64 {
	xs := slices.Compact(slices.Sorted(slices.Values(m.X)))
	var gaps []float64
	for i := 1; i < len(xs); i++ {
		gaps = append(gaps, xs[i]-xs[i-1])
	}
	if gap, _ := extent(gaps); finite(gap) {
		return gap
	}
	return 1
}

// Plot implements plot.Plotter.
func (m marks) Plot(canvas draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&canvas)
	place := func(xs, ys []float64) []vg.Point {
		var points []vg.Point
		for i := range min(len(xs), len(ys)) {
			if finite(xs[i]) && finite(ys[i]) {
				points = append(points, vg.Point{X: toX(xs[i]), Y: toY(ys[i])})
			}
		}
		return points
	}

	switch m.Mark {
	case Line:
		canvas.StrokeLines(stroke(m.Colour, 1.6), canvas.ClipLinesXY(place(m.X, m.Y))...)
	case Band:
		upper := place(m.X, m.High)
		slices.Reverse(upper)
		canvas.FillPolygon(m.fill(), canvas.ClipPolygonXY(append(place(m.X, m.Low), upper...)))
	case Bars:
		half := 0.45 * m.spacing()
		for i, x := range m.X {
			if y := m.Y[i]; y != 0 {
				bar := place([]float64{x - half, x - half, x + half, x + half}, []float64{0, y, y, 0})
				canvas.FillPolygon(m.fill(), canvas.ClipPolygonXY(bar))
			}
		}
	default:
		for i := range m.Low {
			xs, ys := []float64{m.Low[i], m.High[i]}, []float64{m.Y[i], m.Y[i]}
			if m.Mark == YRanges {
				xs, ys = []float64{m.X[i], m.X[i]}, xs
			}
			canvas.StrokeLines(stroke(m.Colour, m.glyph().Radius/2.5), canvas.ClipLinesXY(place(xs, ys))...)
		}
		for _, point := range place(m.X, m.Y) {
			canvas.DrawGlyph(m.glyph(), point)
		}
	}
}

// glyph shrinks and fades as points crowd. Highlighted points also differ in
// shape, for print.
func (m marks) glyph() draw.GlyphStyle {
	style := draw.GlyphStyle{Color: palette[m.Colour], Radius: 2.8, Shape: draw.CircleGlyph{}}
	if len(m.X) > 60 {
		style.Color, style.Radius = faded(m.Colour, 0xa0), 1.9
	}
	if m.Colour == Highlight {
		style.Shape = draw.BoxGlyph{}
	}
	return style
}

func (m marks) fill() color.Color {
	if m.Mark == Band {
		return faded(m.Colour, 0x40)
	}
	return faded(m.Colour, 0xb8)
}

func faded(colour Colour, opacity uint8) color.Color {
	c := palette[colour]
	c.A = opacity
	return c
}

func stroke(colour Colour, thickness vg.Length) draw.LineStyle {
	return draw.LineStyle{Color: palette[colour], Width: thickness}
}

// rule draws a Rule as a plot.Plotter.
type rule struct{ Rule }

// DataRange implements plot.DataRanger.
func (r rule) DataRange() (xMin, xMax, yMin, yMax float64) {
	if r.Vertical {
		return marks{Series{X: []float64{r.At}}}.DataRange()
	}
	return marks{Series{Y: []float64{r.At}}}.DataRange()
}

// Plot implements plot.Plotter.
func (r rule) Plot(canvas draw.Canvas, p *plot.Plot) {
	if finite(r.At) {
		across(canvas, p, r.style(), r.At, r.Vertical)
	}
}

func (r rule) style() draw.LineStyle {
	style := stroke(r.Colour, 1.1)
	style.Dashes = []vg.Length{4, 3}
	return style
}

// grid draws faint lines at the ticks of the X axis and, if asked, the Y axis.
type grid struct{ across bool }

// Plot implements plot.Plotter.
func (g grid) Plot(canvas draw.Canvas, p *plot.Plot) {
	style := draw.LineStyle{Color: gridInk, Width: 0.6}
	for _, tick := range p.X.Tick.Marker.Ticks(p.X.Min, p.X.Max) {
		across(canvas, p, style, tick.Value, true)
	}
	if g.across {
		for _, tick := range p.Y.Tick.Marker.Ticks(p.Y.Min, p.Y.Max) {
			across(canvas, p, style, tick.Value, false)
		}
	}
}

func across(canvas draw.Canvas, p *plot.Plot, style draw.LineStyle, at float64, vertical bool) {
	toX, toY := p.Transforms(&canvas)
	line := []vg.Point{{X: canvas.Min.X, Y: toY(at)}, {X: canvas.Max.X, Y: toY(at)}}
	if vertical {
		line = []vg.Point{{X: toX(at), Y: canvas.Min.Y}, {X: toX(at), Y: canvas.Max.Y}}
	}
	canvas.StrokeLines(style, canvas.ClipLinesXY(line)...)
}
