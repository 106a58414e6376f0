package main

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/table"
)

// A near-copy repeats its original's outcome on this share of the items.
const copiedShare = 0.9

func simulate() (*responses.Responses, error) {
	random := rand.New(rand.NewPCG(2026, 1))
	systems, items := newSystems(random), newItems(random)

	b := responses.NewBuilder()
	passed := map[*system][]bool{}
	for _, s := range systems {
		for i, it := range items {
			pass := random.Float64() < it.chance(s)
			if s.copies != nil && random.Float64() < copiedShare {
				pass = passed[s.copies][i]
			}
			passed[s] = append(passed[s], pass)
			cell := responses.Outcome(pass)
			cell.Cost = math.Ceil(100*s.price*math.Exp(0.4*random.NormFloat64())) / 100
			if err := b.Add(s.name, it.id, 1, cell); err != nil {
				return nil, err
			}
		}
	}
	m, err := b.Build(responses.Provenance{
		Source:    "sample",
		Simulated: true,
		Credit:    "Simulated by assay's own generator (MIT). Every name is invented.",
	})
	if err != nil {
		return nil, err
	}
	if m, _, err = m.JoinSystems(systemTable(systems)); err != nil {
		return nil, err
	}
	m, _, err = m.JoinItems(itemTable(items))
	return m, err
}

func systemTable(systems []*system) *table.Table {
	return table.Of(
		table.Texts(responses.SystemColumn, table.Each(systems, func(s *system) string { return s.name })),
		table.Texts("model", table.Each(systems, func(s *system) string { return s.model })),
		table.Texts("agent", table.Each(systems, func(s *system) string { return s.agent })),
		table.Texts("effort", table.Each(systems, func(s *system) string { return s.effort })),
		table.Times("date", table.Each(systems, func(s *system) time.Time { return s.date })),
		table.Texts("measured_by", table.Each(systems, func(*system) string { return "simulation" })),
	)
}

func itemTable(items []item) *table.Table {
	repos := table.Texts("repo", table.Each(items, func(i item) string { return i.repo }))
	return table.Of(
		table.Texts(responses.ItemColumn, table.Each(items, func(i item) string { return i.id })),
		repos,
		repos.Named(responses.ClusterColumn),
		table.Times("date", table.Each(items, func(i item) time.Time { return i.date })),
		table.Texts("planted", table.Each(items, func(i item) string { return i.flaw })),
	)
}
