package simulate_test

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/assay-kernel/assay/internal/slow"
	"github.com/assay-kernel/assay/stdlib/dimensions"
	"github.com/assay-kernel/assay/stdlib/internal/fixture"
	"github.com/assay-kernel/assay/stdlib/internal/latent"
	"github.com/assay-kernel/assay/stdlib/internal/parallel"
	"github.com/assay-kernel/assay/stdlib/irt"
	"github.com/assay-kernel/assay/stdlib/simulate"
	"github.com/assay-kernel/assay/stdlib/stats"
	"github.com/assay-kernel/assay/stdlib/suspects"
	"github.com/assay-kernel/assay/stdlib/table"
)

// The models' rates in docs/methods/error-rates.md come from this study; that page has the command.
var whole = flag.Bool("study", false, "run the whole calibration study")

// design is a kind of benchmark, what is measured on it, and the rates promised.
type design struct {
	name    string
	options simulate.Options
	lose    loss // nil if nothing is lost
	// The numbers of data sets in an ordinary test run, and in the whole study.
	quick, full int
	want        promises
}

// promises gives the range in which a rate should lie. Other rates are only
// printed.
type promises map[string][2]float64

// The bounds of false alarms, of coverage, and of coverage that should not be excessive either.
var rare, usual, nominal = [2]float64{0, 0.07}, [2]float64{0.93, 1}, [2]float64{0.93, 0.97}

func atLeast(rate float64) [2]float64 { return [2]float64{rate, 1} }

func (p promises) and(more promises) promises {
	all := maps.Clone(p)
	maps.Copy(all, more)
	return all
}

// rates collects the outcomes of one data set.
type rates map[string][]bool

func (r rates) add(name string, outcome bool) { r[name] = append(r[name], outcome) }

func sized(systems, items int, o simulate.Options) simulate.Options {
	o.Systems, o.Items = systems, items
	return o
}

var (
	sound    = simulate.Options{}
	skewed   = simulate.Options{Skewed: true}
	repeated = simulate.Options{Runs: 5, Affinity: 1.5}
	partial  = simulate.Options{Runs: 10, Affinity: 1, Averaged: true}
	gaps     = simulate.Options{Missing: 0.3}
	copies   = simulate.Options{NearCopies: 6}
)

func traits(n int, correlation float64) simulate.Options {
	return simulate.Options{Traits: n, Correlation: correlation}
}

func flawed(each int) simulate.Options {
	return simulate.Options{Random: each, Reversed: each, Ceiling: each, Floor: each}
}

// A bound under 93% marks a known shortfall, of which the result warns.
func TestCalibrationOfIntervals(t *testing.T) {
	slow.Test(t)
	covers := func(ability, discrimination, difficulty float64) promises {
		return promises{"ability": {ability, 0.97}, "discrimination": {discrimination, 0.97}, "difficulty": {difficulty, 0.97}}
	}
	all, abilities := covers(0.93, 0.93, 0.93), promises{"ability": nominal}
	study(t, onFit(irt.Options{}, measureIntervals), []design{
		{name: "130x500", options: sound, quick: 10, full: 240, want: all},
		{name: "130x500 skewed", options: skewed, full: 240, want: covers(0.92, 0.93, 0.93)},
		{name: "130x500 with cluster effects", options: simulate.Options{Clusters: 12, ClusterEffect: 0.5}, full: 60, want: covers(0.83, 0.93, 0.93)},
		{name: "30x100", options: sized(30, 100, sound), quick: 40, full: 240, want: covers(0.93, 0.90, 0.92)},
		{name: "30x100 with gaps", options: sized(30, 100, gaps), quick: 40, full: 240, want: covers(0.93, 0.88, 0.93)},
		{name: "30x100 with 5 runs", options: sized(30, 100, repeated), quick: 40, full: 240, want: abilities},
		{name: "30x100 with partial credit", options: sized(30, 100, partial), full: 240, want: abilities},
		{name: "12x40", options: sized(12, 40, sound), full: 240, want: covers(0.93, 0.90, 0.90)},
	})
	designs := untidy(sound, 60, all, allFailures, someFailures, narrowOverlap)
	designs[len(designs)-1].options.Affinity = 0 // or the items would have no true curves
	study(t, onFit(irt.Options{}, measureIntervals), designs)
	study(t, onFit(irt.Options{Model: "3pl"}, measureIntervals), []design{
		{name: "3PL 130x100, 50 floors", options: sized(130, 100, simulate.Options{Floor: 50}), full: 60, want: covers(0.90, 0.84, 0.78).and(promises{"guess": atLeast(0.87)})},
		{name: "3PL 1000x70, 35 floors", options: sized(1000, 70, simulate.Options{Floor: 35}), full: 60, want: covers(0.93, 0.88, 0.85).and(promises{"guess": atLeast(0.87)})},
	})
	study(t, onFit(irt.Options{Model: "4pl"}, measureIntervals), []design{{
		name: "4PL 130x100, 30 floors and 30 ceilings", options: sized(130, 100, simulate.Options{Floor: 30, Ceiling: 30}), full: 60,
		want: covers(0.89, 0.67, 0.68).and(promises{"guess": atLeast(0.87), "slip": atLeast(0.87)}),
	}})
}

func measureIntervals(_ *testing.T, b *simulate.Benchmark, fit *irt.Result, o simulate.Options, r rates) error {
	r.add("converged", fit.Converged)
	r.declined(fit)
	// The fit's scale is that on which the ranked systems have mean 0 and SD 1.
	ranked := slices.DeleteFunc(slices.Clone(fit.Systems), func(s irt.System) bool { return !s.Ranked })
	abilities := table.Each(ranked, func(s irt.System) float64 { return b.Abilities[fixture.Must(b.Responses.FindSystem(s.Name))][0] })
	mean, sd := stat.PopMeanStdDev(abilities, nil)
	for s, system := range ranked {
		r.add("ability", system.Ability.Interval.Contains((abilities[s]-mean)/sd))
	}
	if o.Affinity > 0 {
		return nil // the curves are flatter than the items' own, by design
	}
	for _, item := range fit.Items {
		i, err := b.Responses.FindItem(item.ID)
		if err != nil {
			return err
		}
		r.add("discrimination", item.Discrimination.Interval.Contains(b.Items[i].Discrimination*sd))
		r.add("difficulty", item.Difficulty.Interval.Contains((b.Items[i].Difficulty-mean)/sd))
		switch b.Items[i].Flaw {
		case simulate.Floor:
			r.add("guess", item.Guess.Interval.Contains(0.4))
		case simulate.Ceiling:
			r.add("slip", item.Slip.Interval.Contains(0.5))
		}
	}
	return nil
}

func TestCalibrationOfDimensions(t *testing.T) {
	slow.Test(t)
	one := promises{"rejected": rare, "count right": atLeast(0.95)}
	counted := promises{"count right": atLeast(0.95)}
	several := promises{"rejected": atLeast(0.95), "count right": atLeast(0.95)}
	study(t, measureDimensions, []design{
		{name: "130x500", options: sound, quick: 2, full: 1000, want: one},
		{name: "130x500 skewed", options: skewed, full: 240, want: one},
		{name: "130x500 with 6 near-copies", options: copies, full: 60, want: one},
		{name: "30x100", options: sized(30, 100, sound), quick: 30, full: 1000, want: one},
		{name: "30x100 with gaps", options: sized(30, 100, gaps), full: 240, want: one},
		{name: "30x100 with 5 runs", options: sized(30, 100, repeated), full: 240, want: one},
		{name: "30x100 with partial credit", options: sized(30, 100, partial), full: 240, want: one},
		{name: "12x40", options: sized(12, 40, sound), full: 240, want: one},
		{name: "130x500, 40 broken", options: flawed(10), full: 20, want: counted},
		{name: "130x500, 100 floors and 100 ceilings", options: simulate.Options{Floor: 100, Ceiling: 100}, full: 20, want: counted},
		{name: "130x500, 2 traits at 0.7", options: traits(2, 0.7), quick: 2, full: 60, want: several},
		{name: "130x500, 3 traits at 0.7", options: traits(3, 0.7), full: 60, want: several},
		{name: "130x500, 2 traits at 0", options: traits(2, 0), full: 60, want: several},
		{name: "130x500, 2 traits at 0.7, 6 near-copies", options: simulate.Options{Traits: 2, Correlation: 0.7, NearCopies: 6}, full: 60, want: several},
		{name: "130x500, 2 traits at 0.9", options: traits(2, 0.9), full: 60, want: several},
		{name: "30x100, 2 traits at 0.7", options: sized(30, 100, traits(2, 0.7)), full: 240, want: promises{"rejected": atLeast(0.95), "count right": atLeast(0.3)}},
	})
	study(t, measureDimensions, untidy(sized(40, 100, sound), 100, one, narrowOverlap))
}

func measureDimensions(t *testing.T, b *simulate.Benchmark, o simulate.Options, r rates) error {
	result, err := dimensions.Test(t.Context(), b.Responses, dimensions.Options{Simulations: latent.MinCopies, Seed: o.Seed})
	if err != nil {
		return err
	}
	r.declined(result)
	r.add("rejected", result.Rejected)
	r.add("count right", result.Dimensions == max(1, o.Traits))
	r.add("near-copies right", len(result.NearCopies) == o.NearCopies)
	return nil
}

func TestCalibrationOfSuspects(t *testing.T) {
	slow.Test(t)
	quiet := promises{"more than chance": rare, "flaw none": {0, 0.05}}
	study(t, measureSuspects(latent.MinCopies), []design{
		{name: "130x500", options: sound, quick: 2, full: 240, want: quiet},
		{name: "130x500 skewed", options: skewed, full: 60, want: quiet},
		{name: "130x500 with 6 near-copies", options: copies, full: 60, want: quiet},
		{name: "130x500, 2 traits at 0.7", options: traits(2, 0.7), full: 60, want: quiet},
		{name: "30x100", options: sized(30, 100, sound), quick: 30, full: 240, want: quiet},
		{name: "30x100 with gaps", options: sized(30, 100, gaps), full: 240, want: quiet},
		{name: "30x100 with 5 runs", options: sized(30, 100, repeated), full: 240, want: quiet},
		{name: "30x100 with partial credit", options: sized(30, 100, partial), full: 240, want: quiet},
		{name: "12x40", options: sized(12, 40, sound), full: 240, want: quiet},
		{name: "130x500, 40 broken", options: flawed(10), quick: 3, full: 60, want: promises{
			"more than chance": {0.95, 1}, "flaw none": {0, 0.05}, "flaw random": {0.95, 1}, "flaw reversed": {0.95, 1},
		}},
		{name: "30x100, 8 broken", options: sized(30, 100, flawed(2)), full: 240, want: promises{
			"more than chance": atLeast(0.5), "flaw random": atLeast(0.8), "flaw reversed": atLeast(0.95),
		}},
	})
	// The test of the worst item needs the usual 99 simulations to reach its level.
	quiet = quiet.and(silent)
	study(t, measureSuspects(0), append(untidy(sized(40, 100, sound), 60, quiet), []design{
		{name: "both tests, 30x100", options: sized(30, 100, sound), quick: 5, full: 100, want: quiet},
		{name: "both tests, 50x250, 4 reversed", options: sized(50, 250, simulate.Options{Reversed: 4}), full: 20, want: promises{"alarm": atLeast(0.95)}},
	}...))
}

// Wide data are allowed a margin for bias, and large data are given fewer simulations.
func TestCalibrationOnWideData(t *testing.T) {
	slow.Test(t)
	quiet := promises{"rejected": rare, "more than chance": rare, "worst item": rare, "many reversed": {0, 0.01}, "count right": atLeast(0.95)}
	loud := promises{"rejected": atLeast(0.95), "worst item": atLeast(0.9)}
	flaws := simulate.Options{Traits: 2, Correlation: 0.7, Reversed: 10}
	study(t, measureWide, []design{
		{name: "20x220", options: sized(20, 220, sound), full: 100, want: quiet},
		{name: "20x500", options: sized(20, 500, sound), full: 100, want: quiet},
		{name: "12x2000", options: sized(12, 2000, sound), quick: 4, full: 100, want: quiet},
		{name: "30x1000 with gaps", options: sized(30, 1000, gaps), full: 40, want: quiet},
		{name: "20x500, 2 traits at 0.7", options: sized(20, 500, traits(2, 0.7)), full: 20, want: promises{"rejected": atLeast(0.95)}},
		{name: "20x3000", options: sized(20, 3000, sound), full: 100, want: quiet},
		{name: "200x1000", options: sized(200, 1000, sound), full: 100, want: quiet},
		{name: "60x3000 with gaps", options: sized(60, 3000, gaps), full: 40, want: quiet},
		{name: "20x20000", options: sized(20, 20_000, sound), full: 40, want: quiet},
		{name: "100x5000", options: sized(100, 5000, sound), full: 40, want: quiet},
		{name: "100x5000, 2 traits at 0.7 and 10 reversed", options: sized(100, 5000, flaws), full: 10, want: loud},
		{name: "20x100000", options: sized(20, 100_000, sound), full: 40, want: quiet},
		{name: "30x100000", options: sized(30, 100_000, sound), full: 20, want: quiet},
		{name: "12x50000 with gaps", options: sized(12, 50_000, gaps), full: 40, want: quiet},
		{name: "20x20000, 2 traits at 0.9", options: sized(20, 20_000, traits(2, 0.9)), full: 20, want: promises{"rejected": atLeast(0.9)}},
		{name: "400x14000", options: sized(400, 14_000, sound), full: 40, want: quiet},
	})
}

func measureWide(t *testing.T, b *simulate.Benchmark, o simulate.Options, r rates) error {
	fit, err := irt.Fit(t.Context(), b.Responses, irt.Options{})
	if err != nil {
		return err
	}
	traits, err := dimensions.Test(t.Context(), b.Responses, dimensions.Options{Fit: fit, Seed: o.Seed})
	if err != nil {
		return err
	}
	queue, err := suspects.Find(t.Context(), b.Responses, suspects.Options{Fit: fit, Seed: o.Seed})
	if err != nil {
		return err
	}
	r.add("rejected", traits.Rejected)
	r.add("count right", traits.Dimensions == max(1, o.Traits))
	r.add("more than chance", queue.MoreThanChance)
	r.add("many reversed", queue.ManyReversed)
	r.add("worst item", queue.WorseThanChance(stats.Alpha))
	return nil
}

func measureSuspects(simulations int) measure {
	return func(t *testing.T, b *simulate.Benchmark, o simulate.Options, r rates) error {
		result, err := suspects.Find(t.Context(), b.Responses, suspects.Options{Simulations: simulations, Seed: o.Seed})
		if err != nil {
			return err
		}
		r.declined(result)
		r.add("more than chance", result.MoreThanChance)
		r.add("alarm", result.MoreThanChance || result.ManyReversed || result.WorseThanChance(stats.Alpha))
		r.addFlags(b, result.ItemIDs())
		return nil
	}
}

type measure func(*testing.T, *simulate.Benchmark, simulate.Options, rates) error

func study(t *testing.T, measure measure, designs []design) {
	for _, d := range designs {
		if len(d.want) == 0 {
			t.Errorf("%s has no bounds", d.name)
		}
		sets := d.quick
		if *whole {
			sets = d.full
		}
		if sets > 0 {
			t.Run(d.name, func(t *testing.T) { d.judge(t, d.run(t, measure, sets), sets) })
		}
	}
}

func (d design) run(t *testing.T, measure measure, sets int) rates {
	each := make([]rates, sets)
	err := parallel.For(t.Context(), sets, func(k int) error {
		options := d.options
		options.Seed, each[k] = uint64(k+1), rates{}
		benchmark, err := simulate.New(options)
		if err != nil {
			return err
		}
		if d.lose != nil {
			benchmark.Responses = d.lose(benchmark, latent.Random(options.Seed, 1))
		}
		return measure(t, benchmark, options, each[k])
	})
	if err != nil {
		t.Fatal(err)
	}
	all := rates{}
	for _, one := range each {
		for name, outcomes := range one {
			all[name] = append(all[name], outcomes...)
		}
	}
	return all
}

// judge prints the rates, and fails one outside its promised range. The quick study
// is too small for that, and fails one that the range would give once in a hundred.
func (d design) judge(t *testing.T, all rates, sets int) {
	var lines []string
	for name, outcomes := range all {
		n := float64(len(outcomes))
		hits := n - float64(len(slices.DeleteFunc(outcomes, func(outcome bool) bool { return outcome })))
		lines = append(lines, fmt.Sprintf("%s %.1f%%", name, 100*hits/n))
		want, promised := d.want[name]
		tooLow := want[0] > 0 && distuv.Binomial{N: n, P: want[0]}.CDF(hits) < 0.01
		tooHigh := want[1] < 1 && distuv.Binomial{N: n, P: want[1]}.Survival(hits-1) < 0.01
		if *whole {
			tooLow, tooHigh = hits < want[0]*n, hits > want[1]*n+1e-9
		}
		if promised && (tooLow || tooHigh) {
			t.Errorf("%s: %.0f of %.0f, want a rate from %v to %v", name, hits, n, want[0], want[1])
		}
	}
	for name := range d.want {
		if len(all[name]) == 0 {
			t.Errorf("%s was not measured", name)
		}
	}
	slices.Sort(lines)
	t.Logf("%d data sets: %s", sets, strings.Join(lines, ", "))
}
