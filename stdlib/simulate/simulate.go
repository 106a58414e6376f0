// Package simulate makes responses whose truth is known, with flaws planted on
// request, for measuring how often an analysis is right.
package simulate

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/assay-kernel/assay/stdlib/internal/latent"
	"github.com/assay-kernel/assay/stdlib/responses"
)

// Flaw is a way for an item to be broken.
type Flaw uint8

// The flaws.
const (
	Sound    Flaw = iota
	Random        // passing does not depend on ability
	Reversed      // stronger systems pass less often
	Ceiling       // half of the good answers are rejected
	Floor         // 40% of the bad answers are accepted
	Biased        // 2 log odds harder for the systems of group "b"
)

// String returns the name that the column true_flaw uses.
func (f Flaw) String() string {
	return [...]string{"none", "random", "reversed", "ceiling", "floor", "biased"}[f]
}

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
func New(o Options) (*Benchmark, error) { return NewContext(context.Background(), o) }

// NewContext is [New] for a benchmark so large that one may want to stop.
func NewContext(ctx context.Context, o Options) (*Benchmark, error) {
	o = o.withDefaults()
	if err := o.check(); err != nil {
		return nil, err
	}
	random := latent.Random(o.Seed, math.MaxUint64-1)
	w := &world{Options: o, abilities: o.drawAbilities(random), items: o.drawItems(random)}
	// A stream of their own leaves the other results as they are when these change.
	w.drawAdvantages(latent.Random(o.Seed, math.MaxUint64-2))
	m, err := w.drawResponses(ctx, random)
	if err == nil {
		m, err = w.describe(m)
	}
	if err != nil {
		return nil, err
	}
	return &Benchmark{Responses: m, Abilities: w.abilities, Items: w.items}, nil
}

// world is all that decides the chance of a pass.
type world struct {
	Options
	abilities          [][]float64
	items              []Item
	strengths          [][]float32 // by system, then cluster
	published, cutoffs []int       // days, by item and by system
}

// drawAdvantages draws the strengths by cluster and the dates. Every other system
// without a leak has a cutoff before all the items, and so can serve as a control.
func (w *world) drawAdvantages(random *rand.Rand) {
	w.strengths, w.cutoffs = make([][]float32, w.Systems), make([]int, w.Systems)
	for s := range w.Systems {
		if w.cutoffs[s] = days/4 + random.IntN(days/2); s >= w.Leaks && s%2 == 1 {
			w.cutoffs[s] -= days
		}
		for range w.Clusters {
			w.strengths[s] = append(w.strengths[s], float32(w.ClusterEffect*random.NormFloat64()))
		}
	}
	for range w.Items {
		w.published = append(w.published, random.IntN(days))
	}
}

// advantage is what a system gains on an item, in log odds, beyond its ability.
func (w *world) advantage(s, i int) (gain float64) {
	if w.Clusters > 0 {
		gain += float64(w.strengths[s][w.cluster(i)])
	}
	if s < w.Leaks && w.published[i] <= w.cutoffs[s] {
		gain += w.LeakEffect
	}
	if w.items[i].Flaw == Biased && disfavoured(s) {
		gain -= 2
	}
	return gain
}

func (o Options) drawAbilities(random *rand.Rand) [][]float64 {
	abilities := make([][]float64, o.Systems)
	for s := range abilities {
		if original, copies := o.originalSystem(s); copies {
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
	for i, flaw := range o.flaws() {
		items[i].Flaw = flaw
	}
	copy(items[o.Items-o.Duplicates:], items)
	return items
}

func (w *world) drawResponses(ctx context.Context, random *rand.Rand) (*responses.Responses, error) {
	const repeated = 0.8
	builder := responses.NewBuilder()
	for s := range w.Systems {
		builder.System(systemName(s))
	}
	passed := make([]bool, w.Systems*w.Runs)
	var duplicated [][]bool
	for i, item := range w.items {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		builder.Item(itemName(i))
		for s, abilities := range w.abilities {
			runs := passed[s*w.Runs : (s+1)*w.Runs]
			chance := item.chance(abilities[item.Trait], w.advantage(s, i)+w.Affinity*random.NormFloat64())
			for run := range runs {
				runs[run] = random.Float64() < chance
			}
			if original, copies := w.originalSystem(s); copies && random.Float64() < repeated {
				copy(runs, passed[original*w.Runs:])
			}
			if original, copies := w.originalItem(i); copies && random.Float64() < repeated {
				copy(runs, duplicated[original][s*w.Runs:])
			}
			if random.Float64() < w.Missing {
				continue
			}
			if err := w.record(builder, s, i, runs); err != nil {
				return nil, err
			}
		}
		if i < w.Duplicates {
			duplicated = append(duplicated, slices.Clone(passed))
		}
	}
	return builder.Build(responses.Provenance{Source: fmt.Sprintf("seed %d", w.Seed), Simulated: true})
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
	sound := latent.Logistic(item.Discrimination*(ability-item.Difficulty) + luck)
	// A random or reversed item has a middling pass rate. One that nearly all
	// systems pass or fail could not be told from a sound one.
	switch item.Flaw {
	case Random:
		return latent.Logistic(luck - math.Tanh(item.Difficulty))
	case Reversed:
		return latent.Logistic(luck - math.Tanh(item.Difficulty) - item.Discrimination*ability)
	case Ceiling:
		return 0.5 * sound
	case Floor:
		return 0.4 + 0.6*sound
	}
	return sound
}
