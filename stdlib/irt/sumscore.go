package irt

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/assay-kernel/assay/stdlib/internal/latent"
	"github.com/assay-kernel/assay/stdlib/table"
)

// scoreBands is the number of groups of total scores, where there are too many
// totals for each to be its own.
const scoreBands = 8

// sumScoreFit returns each item's S-X2 (Orlando and Thissen 2000),
//
//	Σ (O - E)² / (E·(1 - E/N))
//
// over groups of N systems, of which O pass and E are expected to. With few items
// a group is a total score. With many it is a band of them, and the total fixes
// ability so closely that E is read from the curve.
func sumScoreFit(f *latent.Fit) []float64 {
	m := f.Matrix
	systems, items := m.Size()
	if !m.Binary() {
		return slices.Repeat([]float64{math.NaN()}, items)
	}
	totals := totalScores(m)
	groups := equalBands(totals, scoreBands)
	chance := func(s, i int) float64 { return f.Curves[i].At(f.Abilities[s].Mean) }
	if items <= latent.FewItems {
		given := chancesGivenTotal(f.Curves)
		groups, chance = equalBands(totals, systems), func(s, i int) float64 { return given[i][int(totals[s])] }
	}
	statistics := make([]float64, items)
	for _, group := range groups {
		observed, expected := make([]float64, items), make([]float64, items)
		for _, s := range group {
			scores, _ := m.Row(s)
			for i, score := range scores {
				observed[i] += float64(score)
				expected[i] += chance(s, i)
			}
		}
		for i, e := range expected {
			if variance := e * (1 - e/float64(len(group))); variance > 1e-9 {
				statistics[i] += (observed[i] - e) * (observed[i] - e) / variance
			}
		}
	}
	return statistics
}

func totalScores(m *latent.Matrix) []float64 {
	totals := make([]float64, len(m.Systems))
	for cell, score := range m.Score {
		totals[cell/len(m.Items)] += float64(score)
	}
	return totals
}

// equalBands deals positions into at most so many groups of about equal size,
// lowest values first. Equal values stay together.
func equalBands(values []float64, count int) (bands [][]int) {
	order := table.Sequence(len(values))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	current := -1
	for rank, position := range order {
		if band := rank * count / len(order); band > current && (rank == 0 || values[position] > values[order[rank-1]]) {
			bands, current = append(bands, nil), band
		}
		bands[len(bands)-1] = append(bands[len(bands)-1], position)
	}
	return bands
}

// chancesGivenTotal returns, by item and total score, the chance that a system
// with that total passed the item.
func chancesGivenTotal(curves []latent.Curve) [][]float64 {
	joint, totals := make([][]float64, len(curves)), make([]float64, len(curves)+1)
	for i := range joint {
		joint[i] = make([]float64, len(totals))
	}
	for _, ability := range floats.Span(make([]float64, 61), -6, 6) {
		chances := table.Each(curves, func(c latent.Curve) float64 { return c.At(ability) })
		density := []float64{math.Exp(-ability * ability / 2)}
		floats.Add(totals, addItems(density, chances))
		leaveEachOut(density, chances, 0, func(item int, rest []float64) {
			floats.AddScaled(joint[item][1:], chances[item], rest)
		})
	}
	for _, row := range joint {
		floats.Div(row, totals)
	}
	return joint
}

// addItems extends a distribution of total scores (Lord and Wingersky 1984).
func addItems(totals, chances []float64) []float64 {
	totals = append(make([]float64, 0, len(totals)+len(chances)), totals...)
	for _, p := range chances {
		totals = append(totals, 0)
		for t := len(totals) - 1; t > 0; t-- {
			totals[t] = totals[t]*(1-p) + totals[t-1]*p
		}
		totals[0] *= 1 - p
	}
	return totals
}

// leaveEachOut visits the distribution of the total without each item in turn.
// Halving lets the items share most of the work.
func leaveEachOut(totals, chances []float64, first int, visit func(item int, rest []float64)) {
	if len(chances) == 1 {
		visit(first, totals)
		return
	}
	half := len(chances) / 2
	leaveEachOut(addItems(totals, chances[half:]), chances[:half], first, visit)
	leaveEachOut(addItems(totals, chances[:half]), chances[half:], first+half, visit)
}
