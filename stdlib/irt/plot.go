package irt

import (
	"math"
	"slices"

	"github.com/assay-kernel/assay/stdlib/chart"
)

// span returns the range of ability that charts show: the systems' and one SD
// to either side.
func (r *Result) span() (low, high float64) {
	return slices.MinFunc(r.Systems, byAbility).Ability.Value - r.unit(), slices.MaxFunc(r.Systems, byAbility).Ability.Value + r.unit()
}

// Plot draws the item-system map: where the systems and the items lie on the
// scale that they share.
func (r *Result) Plot() *chart.Chart {
	const bins = 22
	low, high := r.span()
	width := (high - low) / bins
	bin := func(x float64) int { return int(max(0, min(bins-1, (x-low)/width))) }
	centres, systems, items := make([]float64, bins), make([]float64, bins), make([]float64, bins)
	for k := range centres {
		centres[k] = low + (float64(k)+0.5)*width
	}
	for _, s := range r.Systems {
		systems[bin(s.Ability.Value)] += 1 / float64(len(r.Systems))
	}
	for _, i := range r.Items {
		if !math.IsNaN(i.Difficulty.Value) {
			items[bin(i.Difficulty.Value)] += 1 / float64(len(r.Items))
		}
	}
	return &chart.Chart{
		Title: "Systems and items on one scale",
		Caption: "A system has an even chance on an item at its own level. Where there are systems but few items, the benchmark " +
			"measures poorly. The two end points include all fitted items beyond them.",
		Simulated: r.fit.Matrix.Source.Simulated(),
		X:         chart.Axis{Label: "Ability of systems, difficulty of items"},
		Y:         chart.Axis{Label: "Share", Percent: true},
		Series: []chart.Series{
			{Name: "Systems", Mark: chart.Bars, Colour: chart.Muted, X: centres, Y: systems},
			{Name: "Items", Mark: chart.Line, X: centres, Y: items},
			{Mark: chart.Points, X: centres, Y: items},
		},
	}
}

// PlotInformation draws how precisely the items measure at each ability, with
// the systems on the curve.
func (r *Result) PlotInformation() *chart.Chart {
	const points = 120
	low, high := r.span()
	curve := chart.Series{Name: "Information", Mark: chart.Line}
	for k := range points + 1 {
		ability := low + (high-low)*float64(k)/points
		curve.X, curve.Y = append(curve.X, ability), append(curve.Y, r.Information(ability))
	}
	systems := chart.Series{Name: "Systems", Mark: chart.Points, Colour: chart.Highlight}
	for _, s := range r.Systems {
		systems.X, systems.Y = append(systems.X, s.Ability.Value), append(systems.Y, r.Information(s.Ability.Value))
	}
	return &chart.Chart{
		Title:     "Where the benchmark measures best",
		Caption:   "Higher is more precise: four times the information halves the margin of error.",
		Simulated: r.fit.Matrix.Source.Simulated(),
		X:         chart.Axis{Label: "Ability"},
		Y:         chart.Axis{Label: "Test information", Max: 1.05 * slices.Max(curve.Y)},
		Series:    []chart.Series{curve, systems},
	}
}
