package chart

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"

	"github.com/assay-kernel/assay/stdlib/atomicfile"
)

// Dots per inch of a PNG, which is enough for print.
const resolution = 200

// Save writes the chart as SVG, PDF or PNG, by the path's extension.
func (c *Chart) Save(path string) error {
	var picture io.WriterTo
	switch strings.ToLower(filepath.Ext(path)) {
	case ".svg":
		picture = strings.NewReader(c.SVG())
	case ".pdf":
		canvas := vgpdf.New(c.size())
		c.draw(draw.New(canvas))
		picture = canvas
	case ".png":
		canvas := vgimg.NewWith(vgimg.UseWH(c.size()), vgimg.UseDPI(resolution))
		c.draw(draw.New(canvas))
		picture = vgimg.PngCanvas{Canvas: canvas}
	default:
		return fmt.Errorf("cannot write %s: a chart is saved as .svg, .pdf or .png; end the name with one of those", path)
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		if _, err := picture.WriteTo(w); err != nil {
			return fmt.Errorf("cannot write %s: %w; save it as .svg", path, err)
		}
		return nil
	})
}
