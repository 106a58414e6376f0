package chart

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/assay-kernel/assay/stdlib/words"
)

// Sizes in points.
const (
	width        vg.Length = 540
	plotHeight   vg.Length = 250
	panelHeight  vg.Length = 150
	nameHeight   vg.Length = 13
	axisHeight   vg.Length = 45
	lineHeight   vg.Length = 18
	margin       vg.Length = 10
	panelsPerRow           = 3
)

var (
	ink     = color.Gray{Y: 0x22}
	axisInk = color.Gray{Y: 0x99}
	gridInk = color.Gray{Y: 0xe8}
	// From Okabe and Ito's palette.
	palette = [...]color.NRGBA{
		Primary:   {R: 0x00, G: 0x72, B: 0xb2, A: 0xff},
		Highlight: {R: 0xd5, G: 0x5e, B: 0x00, A: 0xff},
		Muted:     {R: 0x8c, G: 0x8c, B: 0x8c, A: 0xff},
		Secondary: {R: 0x00, G: 0x9e, B: 0x73, A: 0xff},
	}
)

func lettering(size vg.Length) text.Style {
	return text.Style{
		Color:   ink,
		Font:    font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		Handler: plot.DefaultTextHandler,
	}
}

func (c *Chart) size() (w, h vg.Length) {
	switch {
	case len(c.Panels) > 0:
		h = panelHeight * vg.Length(c.panelRows())
	case len(c.Y.Names) > 0:
		h = axisHeight + nameHeight*vg.Length(len(c.Y.Names)+1)
	default:
		h = plotHeight
	}
	return width, h + lineHeight*vg.Length(1+len(c.legendLines())) + 2*margin
}

func (c *Chart) panelRows() int { return (len(c.Panels) + panelsPerRow - 1) / panelsPerRow }

// draw fills the canvas: title, legend, then the plot or its panels. The
// background is white, so that the chart reads on a dark page too.
func (c *Chart) draw(canvas draw.Canvas) {
	canvas.SetColor(color.White)
	canvas.Fill(canvas.Path())
	canvas = draw.Crop(canvas, margin, -margin, margin, -margin)

	title := lettering(12)
	title.YAlign = text.YTop
	canvas.FillText(title, vg.Point{X: canvas.Min.X, Y: canvas.Max.Y}, words.Shorten(words.OneLine(c.heading()), 92))
	canvas.Max.Y -= lineHeight
	for _, line := range c.legendLines() {
		drawLegend(canvas, line)
		canvas.Max.Y -= lineHeight
	}

	if len(c.Panels) == 0 {
		c.plot().Draw(canvas)
		return
	}
	tiles := draw.Tiles{Rows: c.panelRows(), Cols: min(panelsPerRow, len(c.Panels)), PadX: margin, PadY: margin}
	for i, panel := range c.Panels {
		p := panel.plot()
		p.Title.Text = words.Shorten(words.OneLine(panel.Title), 34)
		p.Title.TextStyle.Font, p.Title.Padding = lettering(9).Font, 3
		p.Draw(tiles.At(canvas, i%panelsPerRow, i/panelsPerRow))
	}
}

func (c *Chart) plot() *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	p.Add(grid{across: len(c.Y.Names) == 0})
	for _, series := range c.Series {
		p.Add(marks{series})
	}
	for _, r := range c.Rules {
		p.Add(rule{r})
	}
	c.X.apply(&p.X)
	c.Y.apply(&p.Y)
	if len(c.Y.Names) > 0 {
		p.Y.Scale = plot.InvertedScale{Normalizer: plot.LinearScale{}}
		p.Y.Tick.Length, p.Y.Width, p.Y.Tick.Width = 0, 0, 0
	}
	return p
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
