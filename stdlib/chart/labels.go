package chart

import (
	"slices"

	"gonum.org/v1/plot/vg"
)

// labelPoints writes each label at the first side of its point where it covers
// no other point or label, and leaves it out if there is none.
func (f frame) labelPoints(series []Series) {
	const reach, offset = 3, 8
	var taken []vg.Rectangle
	for _, s := range series {
		if s.Mark == Line || s.Mark == Band {
			continue
		}
		for _, p := range f.points(s) {
			taken = append(taken, vg.Rectangle{Min: vg.Point{X: p.X - reach, Y: p.Y - reach}, Max: vg.Point{X: p.X + reach, Y: p.Y + reach}})
		}
	}
	inside := f.clipper()
	for _, s := range series {
		for i := range min(len(s.Labels), len(s.X), len(s.Y)) {
			at := f.points(Series{X: s.X[i : i+1], Y: s.Y[i : i+1]})
			if s.Labels[i] == "" || len(at) == 0 {
				continue
			}
			l := plainText.label(s.Labels[i], min(200, 0.55*(f.x.to-f.x.from)))
			l.overData = true
			for _, side := range []struct{ dx, dy, anchor vg.Length }{
				{offset, 0, start}, {-offset, 0, end}, {-reach, -11, end}, {reach, 11, start}, {reach, -11, start}, {-reach, 11, end},
			} {
				l.x, l.y, l.anchor = at[0].X+side.dx, at[0].Y+side.dy, side.anchor
				box := l.box()
				if inside.Contains(box.Min) && inside.Contains(box.Max) && !slices.ContainsFunc(taken, func(r vg.Rectangle) bool { return overlap(r, box) }) {
					f.labels, taken = append(f.labels, l), append(taken, box)
					break
				}
			}
		}
	}
}
