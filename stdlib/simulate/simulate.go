// Package simulate makes responses whose truth is known, with flaws planted on
// request, for measuring how often an analysis is right.
package simulate

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/assay-kernel/assay/stdlib/internal/latent"
	"github.com/assay-kernel/assay/stdlib/responses"
)

// Options describes a benchmark. The zero value is a sound one with the size
// and the spread of items of SWE-bench Verified.
type Options struct {
	Systems, Items int // 130 and 500 by default
	Runs           int // 1 by default
	// Traits is the number of abilities, 1 by default. The items take them in
	// turn, and any two have the given Correlation.
	Traits      int
	Correlation float64
	// Skewed gives the abilities a long lower tail, as on real leaderboards.
	Skewed bool
	// Affinity is the SD, in log odds, of a system's lasting luck with an item.
	// It makes repeated runs agree more than independent tries would.
	Affinity float64
	// Averaged records the runs as one score with partial credit.
	Averaged bool
	// Missing is the share of pairs of system and item that are not run.
	Missing float64
	// Flaws gives the first items a flaw each.
	Flaws []Flaw
	// NearCopies makes the last systems copies of as many first ones. A copy
	// repeats its original's result on 80% of the items.
	NearCopies int
	Seed       uint64
}

// Flaw is a way for an item to be broken.
type Flaw uint8

// The flaws.
const (
	Sound    Flaw = iota
	Random        // passing does not depend on ability
	Reversed      // stronger systems pass less often
	Ceiling       // half of the good answers are rejected
	Floor         // 40% of the bad answers are accepted
)

// Item is the truth about one item. But for its flaw, it is passed with chance
// logistic(Discrimination·(ability - Difficulty)).
type Item struct {
	Discrimination, Difficulty float64
	Trait                      int
	Flaw                       Flaw
}

// Benchmark is simulated responses and the truth behind them.
type Benchmark struct {
	Responses *responses.Responses
	Abilities [][]float64 // by system, then trait
	Items     []Item
}

// New simulates a benchmark. The same options always give the same one.
func New(o Options) (*Benchmark, error) {
	o.Systems, o.Items = cmp.Or(o.Systems, 130), cmp.Or(o.Items, 500)
	o.Runs, o.Traits = cmp.Or(o.Runs, 1), cmp.Or(o.Traits, 1)
	if err := o.check(); err != nil {
		return nil, err
	}
	random := latent.Random(o.Seed, math.MaxUint64-1)
	b := &Benchmark{Abilities: o.drawAbilities(random), Items: o.drawItems(random)}
	var err error
	b.Responses, err = b.drawResponses(o, random)
	return b, err
}

func (o Options) check() error {
	switch {
	case min(o.Systems, o.Items, o.Runs, o.Traits, o.NearCopies) < 0:
		return errors.New("simulate: Systems, Items, Runs, Traits and NearCopies cannot be negative")
	case float64(o.Systems)*float64(max(o.Items, o.Traits))*float64(o.Runs) > responses.MaxCells:
		return fmt.Errorf("simulate: Systems x Items x Runs is over the limit of %d; ask for fewer", responses.MaxCells)
	case !(o.Correlation >= 0 && o.Correlation <= 1 && o.Missing >= 0 && o.Missing < 1 && o.Affinity >= 0):
		return errors.New("simulate: Correlation must be from 0 to 1, Missing from 0 to under 1, and Affinity at least 0")
	case len(o.Flaws) > o.Items || 2*o.NearCopies > o.Systems:
		return errors.New("simulate: there can be at most one flaw for each item, and one near-copy for every two systems")
	}
	return nil
}

// original returns the system that s copies, if it copies one.
func (o Options) original(s int) (int, bool) {
	original := s - (o.Systems - o.NearCopies)
	return original, original >= 0
}

func (o Options) drawAbilities(random *rand.Rand) [][]float64 {
	abilities := make([][]float64, o.Systems)
	for s := range abilities {
		if original, copies := o.original(s); copies {
			abilities[s] = abilities[original]
			continue
		}
		general := random.NormFloat64()
		if o.Skewed { // a Gumbel variable, standardised
			general = (math.Log(random.ExpFloat64()) + 0.5772) / 1.2825
		}
		if o.Traits == 1 {
			abilities[s] = []float64{general}
			continue
		}
		for range o.Traits {
			abilities[s] = append(abilities[s], math.Sqrt(o.Correlation)*general+math.Sqrt(1-o.Correlation)*random.NormFloat64())
		}
	}
	return abilities
}

func (o Options) drawItems(random *rand.Rand) []Item {
	items := make([]Item, o.Items)
	for i := range items {
		slope, intercept := math.Exp(0.8+0.4*random.NormFloat64()), 0.35+2.75*random.NormFloat64()
		items[i] = Item{Discrimination: slope, Difficulty: -intercept / slope, Trait: i % o.Traits}
	}
	for i, flaw := range o.Flaws {
		items[i].Flaw = flaw
	}
	return items
}

func (b *Benchmark) drawResponses(o Options, random *rand.Rand) (*responses.Responses, error) {
	const repeated = 0.8
	builder := responses.NewBuilder()
	for s := range o.Systems {
		builder.System(fmt.Sprintf("system-%03d", s+1))
	}
	passed := make([]bool, o.Systems*o.Runs)
	for i, item := range b.Items {
		builder.Item(fmt.Sprintf("item-%03d", i+1))
		for s, abilities := range b.Abilities {
			runs := passed[s*o.Runs : (s+1)*o.Runs]
			chance := item.chance(abilities[item.Trait], o.Affinity*random.NormFloat64())
			for run := range runs {
				runs[run] = random.Float64() < chance
			}
			if original, copies := o.original(s); copies && random.Float64() < repeated {
				copy(runs, passed[original*o.Runs:])
			}
			if random.Float64() < o.Missing {
				continue
			}
			if err := o.record(builder, s, i, runs); err != nil {
				return nil, err
			}
		}
	}
	return builder.Build(responses.Provenance{Source: fmt.Sprintf("seed %d", o.Seed), Simulated: true})
}

func (o Options) record(builder *responses.Builder, s, i int, runs []bool) error {
	passes := 0.0
	for run, passed := range runs {
		if passed {
			passes++
		}
		if !o.Averaged {
			if err := builder.Set(s, i, run+1, responses.Outcome(passed)); err != nil {
				return err
			}
		}
	}
	if o.Averaged {
		return builder.Set(s, i, 1, responses.Score(passes/float64(len(runs))))
	}
	return nil
}

func (item Item) chance(ability, luck float64) float64 {
	// A random or reversed item has a middling pass rate. One that nearly all
	// systems pass or fail could not be told from a sound one.
	middling := -math.Tanh(item.Difficulty)
	sound := latent.Logistic(item.Discrimination*(ability-item.Difficulty) + luck)
	switch item.Flaw {
	case Random:
		return latent.Logistic(middling + luck)
	case Reversed:
		return latent.Logistic(middling - item.Discrimination*ability + luck)
	case Ceiling:
		return 0.5 * sound
	case Floor:
		return 0.4 + 0.6*sound
	}
	return sound
}
