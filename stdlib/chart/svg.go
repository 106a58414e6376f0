package chart

import (
	"html"
	"regexp"
	"strings"

	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/assay-kernel/assay/stdlib/words"
)

// Coordinates need no more than two decimals, and the rest doubles the file.
var (
	pathData     = regexp.MustCompile(` d="[^"]*"`)
	spareDecimal = regexp.MustCompile(`(\.\d\d)\d+([^\de])`)
)

// SVG draws the chart. The same chart always gives the same bytes.
func (c *Chart) SVG() string {
	canvas := vgsvg.New(c.size())
	c.draw(draw.New(canvas))
	var out strings.Builder
	_, _ = canvas.WriteTo(&out) // a strings.Builder cannot fail

	svg := out.String()
	svg = svg[max(0, strings.Index(svg, "<svg")):]
	svg = strings.Replace(svg, ">", ` role="img"><title>`+html.EscapeString(words.OneLine(c.heading()))+"</title>", 1)
	// Arial and Helvetica have the widths that the layout was measured with.
	svg = strings.ReplaceAll(svg, `style="font-family:Liberation Sans;`, `style="font-family:Liberation Sans,Arial,Helvetica,sans-serif;`)
	return pathData.ReplaceAllStringFunc(svg, func(path string) string {
		return spareDecimal.ReplaceAllString(path, "$1$2")
	})
}
