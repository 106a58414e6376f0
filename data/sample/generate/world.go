package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"
)

// The flaws planted in items, as the column "planted" names them.
const (
	reversed   = "reversed"   // weaker systems pass more often
	coinToss   = "coin toss"  // passing has nothing to do with ability
	unsolvable = "unsolvable" // the tests reject every patch
)

const itemsPerFlaw = 8

// The flaws planted in systems.
const (
	leakedModel   = "cedar-3" // gains leakGain log odds on the items before its cutoff
	leakGain      = 2.5
	overstated    = "birch-2/loom/high" // its published score is overstatement too high
	overstatement = 0.04
)

type system struct {
	name, model, agent, effort string
	date, cutoff               time.Time
	ability, price             float64
	copies                     *system // whose outcomes it nearly always repeats
}

type item struct {
	id, repo          string
	date              time.Time
	slope, difficulty float64
	flaw              string
}

// chance is the two-parameter logistic model, unless a flaw overrides it. Luck
// is in log odds.
func (i item) chance(s *system, luck float64) float64 {
	slope := i.slope
	switch i.flaw {
	case unsolvable:
		return 0
	case coinToss:
		return 0.5
	case reversed:
		slope = -slope
	}
	if s.model == leakedModel && !i.date.After(s.cutoff) {
		luck += leakGain
	}
	return logistic(slope*(s.ability-i.difficulty) + luck)
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// newSystems crosses 15 models with two agents and two levels of effort, and
// enters one of the 60 a second time under another name.
func newSystems(random *rand.Rand) []*system {
	type choice struct {
		name        string
		gain, price float64
	}
	var systems []*system
	for generation := range 5 {
		for family, name := range []string{"alder", "birch", "cedar"} {
			model := fmt.Sprintf("%s-%d", name, generation+1)
			// Each generation gains less, so the top of the board is crowded.
			ability := 1.25 - 2.9*math.Pow(1-float64(generation)/4, 1.35) + 0.18*random.NormFloat64()
			released := time.Date(2024, time.Month(2+5*generation+family), 10, 0, 0, 0, 0, time.UTC)
			cutoff := released.AddDate(0, -6, 0)
			if generation == 0 { // before every item, so that these show how hard each one is
				cutoff = time.Date(2022, time.December, 31, 0, 0, 0, 0, time.UTC)
			}
			for _, agent := range []choice{{"loom", 0.1, 1.3}, {"lathe", -0.1, 1}} {
				for _, effort := range []choice{{"high", 0.12, 3}, {"low", -0.12, 1}} {
					systems = append(systems, &system{
						name: model + "/" + agent.name + "/" + effort.name, model: model, agent: agent.name, effort: effort.name,
						date: released, cutoff: cutoff,
						ability: ability + agent.gain + effort.gain + 0.08*random.NormFloat64(),
						price:   0.05 * float64(2+generation) * agent.price * effort.price,
					})
				}
			}
		}
	}
	original := systems[len(systems)/2]
	again := *original
	again.name, again.date, again.copies = original.name+"-again", original.date.AddDate(0, 1, 0), original
	return append(systems, &again)
}

// newItems draws 300 items from 12 repositories of unequal size.
func newItems(random *rand.Rand) []item {
	repos := []struct {
		name string
		size int
	}{
		{"webframe", 70}, {"algebra", 44}, {"docsmith", 32}, {"plotter", 28}, {"learner", 24}, {"ledger", 20},
		{"intervals", 18}, {"arrays", 16}, {"linter", 14}, {"fetcher", 12}, {"checker", 12}, {"router", 10},
	}
	var items []item
	var plantable []int
	for _, repo := range repos {
		hardness := 0.25 * random.NormFloat64()
		for n := range repo.size {
			// The first two of a repository stay sound: some are runnable tasks.
			if n >= 2 {
				plantable = append(plantable, len(items))
			}
			items = append(items, item{
				id: fmt.Sprintf("acme__%s-%d", repo.name, 101+n), repo: "acme/" + repo.name,
				date:       time.Date(2023, 1, 1+random.IntN(3*365), 0, 0, 0, 0, time.UTC),
				slope:      math.Exp(0.7 + 0.3*random.NormFloat64()),
				difficulty: hardness + 1.15*random.NormFloat64(),
			})
		}
	}
	flaws := []string{reversed, coinToss, unsolvable}
	for n, pick := range random.Perm(len(plantable))[:len(flaws)*itemsPerFlaw] {
		flawed := &items[plantable[pick]]
		flawed.flaw = flaws[n%len(flaws)]
		flawed.difficulty /= 3 // so that some systems pass and some fail
	}
	return items
}
