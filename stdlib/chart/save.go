package chart

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	xfont "golang.org/x/image/font"
	"golang.org/x/text/encoding/charmap"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"

	"github.com/assay-kernel/assay/stdlib/atomicfile"
)

const (
	resolution = 200 // dots per inch of a PNG, which is enough for print
	pixel      = vg.Inch / 96
)

// Save writes the chart as SVG, PDF or PNG, by the path's extension.
func (c *Chart) Save(path string) error {
	var picture io.WriterTo
	var err error
	switch strings.ToLower(filepath.Ext(path)) {
	case ".svg":
		picture = strings.NewReader(c.SVG())
	case ".pdf":
		d := c.layOut(wide)
		canvas := vgpdf.New(d.width*pixel, d.height*pixel)
		picture, err = canvas, d.paint(canvas, forPDF)
	case ".png":
		d := c.layOut(wide)
		canvas := vgimg.NewWith(vgimg.UseWH(d.width*pixel, d.height*pixel), vgimg.UseDPI(resolution))
		picture, err = vgimg.PngCanvas{Canvas: canvas}, d.paint(canvas, forPNG)
	default:
		return fmt.Errorf("cannot write %s: a chart is saved as .svg, .pdf or .png; end the name with one of those", path)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w; save it as .svg", path, err)
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		if _, err := picture.WriteTo(w); err != nil {
			return fmt.Errorf("cannot write %s: %w; save it as .svg", path, err)
		}
		return nil
	})
}

// paint copies the drawing to a canvas, which counts points from the bottom left.
func (d *drawing) paint(canvas vg.Canvas, encode func(lettering, string) (string, bool)) error {
	place := func(x, y vg.Length) vg.Point { return vg.Point{X: x * pixel, Y: (d.height - y) * pixel} }
	for _, s := range d.shapes {
		path := slices.Clone(s.path)
		for i, step := range path {
			path[i].Pos, path[i].Radius = place(step.Pos.X, step.Pos.Y), step.Radius*pixel
		}
		if s.fill > 0 {
			canvas.SetColor(s.colour.onLightPaper(s.fill))
			canvas.Fill(path)
		}
		if s.outline > 0 {
			canvas.SetColor(s.colour.onLightPaper(1))
			canvas.SetLineWidth(s.outline * pixel)
			canvas.SetLineDash(s.dashes, 0)
			canvas.Stroke(path)
		}
	}
	for _, l := range d.labels {
		text, ok := encode(l.lettering, l.text)
		if !ok {
			return fmt.Errorf("its font cannot show %q", l.text)
		}
		face := l.face()
		face.Font.Size *= pixel
		if l.bold { // vgpdf finds a bold face only if it passes for a plain one
			face.Font.Variant, face.Font.Weight = "SansBold", xfont.WeightNormal
		}
		canvas.SetColor(l.colour.onLightPaper(1))
		canvas.FillString(face, place(l.box().Min.X, l.baseline()), text)
	}
	return nil
}

// forPDF encodes text in the one code page that vgpdf has.
func forPDF(_ lettering, text string) (string, bool) {
	encoded, err := charmap.Windows1252.NewEncoder().String(strings.ReplaceAll(text, "−", "–"))
	return encoded, err == nil
}

func forPNG(style lettering, text string) (string, bool) {
	face := style.face()
	return text, !strings.ContainsFunc(text, func(r rune) bool { return !has(face, r) })
}
