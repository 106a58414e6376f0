package calibration

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/assay-kernel/assay/stdlib/stats"
)

var full = flag.Bool("full", false, "run 1,000 replicates, and hold them to 7% false alarms and 93% coverage")

const quickReplicates, fullReplicates = 60, 1000

// A tally counts what happened in a study's replicates.
type tally struct {
	names          []string
	events, trials map[string]int
	limited        map[string]bool
}

func (c *tally) add(name string, happened, limited bool) {
	if c.trials[name]++; c.trials[name] == 1 {
		c.names = append(c.names, name)
	}
	if c.limited[name] = limited; happened {
		c.events[name]++
	}
}

// alarm records whether a test rejected a true null.
func (c *tally) alarm(name string, raised bool) { c.add("false alarms, "+name, raised, true) }

// cover records whether an interval missed the truth. An unknown one has.
func (c *tally) cover(name string, interval stats.Interval, truth float64) {
	c.add("misses, "+name, !interval.Contains(truth), true)
}

// power records whether a real effect was found.
func (c *tally) power(name string, found bool) { c.add("found, "+name, found, false) }

// study runs the replicates and logs each count. The quick version is too small
// for the 7% bar, and fails at a count that a 5% rate would reach once in 1,000.
func study(t *testing.T, name string, replicate func(*rand.Rand, *tally)) {
	t.Run(name, func(t *testing.T) {
		replicates := quickReplicates
		if *full {
			replicates = fullReplicates
		}
		c := &tally{events: map[string]int{}, trials: map[string]int{}, limited: map[string]bool{}}
		random := rand.New(rand.NewPCG(1, 2))
		for range replicates {
			replicate(random, c)
		}
		for _, name := range c.names {
			events, trials := float64(c.events[name]), float64(c.trials[name])
			line := fmt.Sprintf("%s: %.1f%% of %.0f", name, 100*events/trials, trials)
			tooMany := distuv.Binomial{N: trials, P: stats.Alpha}.Survival(events-1) < 0.001
			if *full {
				tooMany = events > 0.07*trials
			}
			if c.limited[name] && tooMany || !c.limited[name] && events < trials/2 {
				t.Error(line)
			} else {
				t.Log(line)
			}
		}
	})
}
