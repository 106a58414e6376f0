package main

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/table"
)

const (
	runs = 5
	// A near-copy repeats its original's runs on this share of the items.
	copiedShare = 0.9
	// The SD, in log odds, of a system's lasting luck with an item. It makes its
	// runs agree more than independent tries would.
	affinity = 0.8
	credit   = "Simulated by assay's generator (MIT). Every name is invented."
)

// A simulation is the sample and its companions.
type simulation struct {
	sample, second *responses.Responses
	audit, reviews *table.Table
}

func simulate() (made simulation, err error) {
	random := rand.New(rand.NewPCG(2026, 1))
	systems, items := newSystems(random), newItems(random)
	if made.sample, err = drawSample(random, systems, items); err != nil {
		return made, err
	}
	made.audit, made.reviews = drawAudit(random, items), drawReviews(random, made.sample)
	made.second, err = drawSecond(random, systems)
	return made, err
}

func drawSample(random *rand.Rand, systems []*system, items []item) (*responses.Responses, error) {
	b := responses.NewBuilder()
	passed := map[*system][][runs]bool{}
	for _, s := range systems {
		for i, it := range items {
			var outcomes [runs]bool
			chance := it.chance(s, affinity*random.NormFloat64())
			for run := range outcomes {
				outcomes[run] = random.Float64() < chance
			}
			if s.copies != nil && random.Float64() < copiedShare {
				outcomes = passed[s.copies][i]
			}
			passed[s] = append(passed[s], outcomes)
			for run, pass := range outcomes {
				cell := responses.Outcome(pass)
				cell.Cost = math.Ceil(100*s.price*math.Exp(0.4*random.NormFloat64())) / 100
				if err := b.Add(s.name, it.id, run+1, cell); err != nil {
					return nil, err
				}
			}
		}
	}
	m, err := b.Build(responses.Provenance{Source: "sample", Simulated: true, Credit: credit})
	if err != nil {
		return nil, err
	}
	for _, metadata := range []*table.Table{systemTable(systems), publishedScores(m)} {
		if m, _, err = m.JoinSystems(metadata); err != nil {
			return nil, err
		}
	}
	m, _, err = m.JoinItems(itemTable(items))
	return m, err
}

// publishedScores are rounded to a tenth of a point, as leaderboards give them.
func publishedScores(m *responses.Responses) *table.Table {
	names := m.SystemIDs()
	return table.Of(table.Texts(responses.SystemColumn, names), table.Numbers(responses.PublishedColumn, table.Each(table.Sequence(len(names)), func(s int) float64 {
		score, _ := m.Score(s)
		if names[s] == overstated {
			score += overstatement
		}
		return math.Round(1000*score) / 1000
	})).As(table.Percent))
}

func systemTable(systems []*system) *table.Table {
	return table.Of(
		table.Texts(responses.SystemColumn, table.Each(systems, func(s *system) string { return s.name })),
		table.Texts("model", table.Each(systems, func(s *system) string { return s.model })),
		table.Texts("agent", table.Each(systems, func(s *system) string { return s.agent })),
		table.Texts("effort", table.Each(systems, func(s *system) string { return s.effort })),
		table.Times("date", table.Each(systems, func(s *system) time.Time { return s.date })),
		table.Times("cutoff", table.Each(systems, func(s *system) time.Time { return s.cutoff })),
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
