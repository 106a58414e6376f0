package chart

import "image/color"

// The colours of everything that is not data.
const (
	ink Colour = Secondary + 1 + iota
	softInk
	axisInk
	gridInk
	paper
)

// shades holds each colour on light paper and on dark. Those of the data are
// from Okabe and Ito's palette.
var shades = [...]struct{ light, dark uint32 }{
	Primary:   {0x0072b2, 0x56b4e9},
	Highlight: {0xd55e00, 0xf59342},
	Muted:     {0x80878f, 0x949ca5},
	Secondary: {0x008a65, 0x3cc79f},
	ink:       {0x1b2127, 0xe8ebee},
	softInk:   {0x555f6a, 0xaab2bb},
	axisInk:   {0x9aa2ab, 0x69717a},
	gridInk:   {0xe7eaed, 0x2a2e33},
	paper:     {0xffffff, 0x111111},
}

// known maps a number that is no colour to the first.
func (c Colour) known() Colour {
	if c > Secondary {
		return Primary
	}
	return c
}

func (c Colour) onLightPaper(opacity float64) color.Color {
	rgb := shades[c].light
	return color.NRGBA{R: uint8(rgb >> 16), G: uint8(rgb >> 8), B: uint8(rgb), A: uint8(0xff * opacity)}
}
