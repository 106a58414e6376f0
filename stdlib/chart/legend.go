package chart

import (
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/assay-kernel/assay/stdlib/words"
)

// The legend runs above the plot, where it cannot hide data.

const (
	swatchWidth vg.Length = 16
	swatchGap   vg.Length = 4
	entryGap    vg.Length = 14
)

type legendEntry struct {
	name   string
	swatch func(canvas draw.Canvas, left vg.Point)
}

func (e legendEntry) width() vg.Length {
	return swatchWidth + swatchGap + lettering(9).Width(e.name) + entryGap
}

// legendLines wraps the entries to the chart's width. Panels share one legend.
func (c *Chart) legendLines() [][]legendEntry {
	var lines [][]legendEntry
	var room vg.Length
	seen := map[string]bool{"": true}
	add := func(name string, swatch func(draw.Canvas, vg.Point)) {
		if seen[name] {
			return
		}
		seen[name] = true
		entry := legendEntry{words.Shorten(words.OneLine(name), 2*longestName), swatch}
		if entry.width() > room {
			lines, room = append(lines, nil), width-2*margin
		}
		lines[len(lines)-1] = append(lines[len(lines)-1], entry)
		room -= entry.width()
	}
	for _, part := range append([]*Chart{c}, c.Panels...) {
		for _, series := range part.Series {
			add(series.Name, marks{series}.swatch)
		}
		for _, r := range part.Rules {
			add(r.Name, rule{r}.swatch)
		}
	}
	return lines
}

func drawLegend(canvas draw.Canvas, line []legendEntry) {
	style := lettering(9)
	style.YAlign = text.YCenter
	at := vg.Point{X: canvas.Min.X, Y: canvas.Max.Y - lineHeight/3}
	for _, entry := range line {
		entry.swatch(canvas, at)
		canvas.FillText(style, vg.Point{X: at.X + swatchWidth + swatchGap, Y: at.Y + 1}, entry.name)
		at.X += entry.width()
	}
}

func (m marks) swatch(canvas draw.Canvas, left vg.Point) {
	switch m.Mark {
	case Line:
		canvas.StrokeLine2(stroke(m.Colour, 1.6), left.X, left.Y, left.X+swatchWidth, left.Y)
	case Bars, Band:
		canvas.StrokeLine2(draw.LineStyle{Color: m.fill(), Width: 8}, left.X, left.Y, left.X+swatchWidth, left.Y)
	default:
		canvas.DrawGlyphNoClip(marks{Series{Colour: m.Colour}}.glyph(), vg.Point{X: left.X + swatchWidth/2, Y: left.Y})
	}
}

func (r rule) swatch(canvas draw.Canvas, left vg.Point) {
	canvas.StrokeLine2(r.style(), left.X, left.Y, left.X+swatchWidth, left.Y)
}
