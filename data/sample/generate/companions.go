package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/table"
)

// These are planted in the runnable tasks, not in the responses.
var brokenTasks = []string{"acme__checker-101", "acme__checker-102"}

// drawAudit labels a simple random sample of the items, without error.
func drawAudit(random *rand.Rand, items []item) *table.Table {
	const reviewed = 100
	picks := random.Perm(len(items))[:reviewed]
	slices.Sort(picks)
	return table.Of(
		table.Texts(responses.ItemColumn, table.Each(items, func(i item) string { return i.id })),
		table.Bools("broken", table.Each(items, func(i item) bool { return i.flaw != "" || slices.Contains(brokenTasks, i.id) })),
	).Take(picks)
}

type review struct {
	system, item, reason  string
	passed, merged, human bool
}

// drawReviews has maintainers read first runs of the leaders, and human patches.
// They are harder on the systems' than on the human ones: the planted gap.
func drawReviews(random *rand.Rand, m *responses.Responses) *table.Table {
	const (
		patches, humanPatches    = 400, 150
		mergePassing, mergeHuman = 0.65, 0.85
	)
	reasons := []string{"no real fix", "collateral damage", "code quality", "code quality"}
	leaders, names, ids := m.Leaders(), m.SystemIDs(), m.ItemIDs()
	var reviews []review
	for _, pick := range random.Perm(len(leaders) * len(ids))[:patches] {
		system, item := leaders[pick/len(ids)], pick%len(ids)
		r := review{system: names[system], item: ids[item], passed: m.Cell(system, item, 1).Score == 1}
		if r.merged = r.passed && random.Float64() < mergePassing; r.passed && !r.merged {
			r.reason = reasons[random.IntN(len(reasons))]
		}
		reviews = append(reviews, r)
	}
	for _, item := range random.Perm(len(ids))[:humanPatches] {
		reviews = append(reviews, review{system: "human", item: ids[item], passed: true, merged: random.Float64() < mergeHuman, human: true})
	}
	return table.Of(
		table.Texts(responses.SystemColumn, table.Each(reviews, func(r review) string { return r.system })),
		table.Texts(responses.ItemColumn, table.Each(reviews, func(r review) string { return r.item })),
		table.Bools("passed", table.Each(reviews, func(r review) bool { return r.passed })),
		table.Bools("merged", table.Each(reviews, func(r review) bool { return r.merged })),
		table.Bools("human", table.Each(reviews, func(r review) bool { return r.human })),
		table.Texts("reason", table.Each(reviews, func(r review) string { return r.reason })),
	)
}

// drawSecond runs the systems once on sound items that none could have seen.
func drawSecond(random *rand.Rand, systems []*system) (*responses.Responses, error) {
	const items = 150
	b := responses.NewBuilder()
	for n := range items {
		slope, difficulty := math.Exp(0.7+0.3*random.NormFloat64()), 0.4+1.15*random.NormFloat64()
		for _, s := range systems {
			passed := random.Float64() < logistic(slope*(s.ability-difficulty))
			if err := b.Add(s.name, fmt.Sprint("zenith__puzzle-", 101+n), 1, responses.Outcome(passed)); err != nil {
				return nil, err
			}
		}
	}
	m, err := b.Build(responses.Provenance{Source: "sample-second", Simulated: true, Credit: credit})
	if err == nil {
		m, _, err = m.JoinSystems(systemTable(systems))
	}
	return m, err
}
