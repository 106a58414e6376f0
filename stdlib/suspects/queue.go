package suspects

import (
	"fmt"
	"math"
	"slices"

	"github.com/assay-kernel/assay/stdlib/internal/latent"
	"github.com/assay-kernel/assay/stdlib/stats"
	"github.com/assay-kernel/assay/stdlib/table"
)

// Suspect is a flagged item.
type Suspect struct {
	Item    string
	Pattern Pattern
	Reason  string
	// Misfit orders the queue. It is twice the log-likelihood by which the
	// item's own pattern beats a curve of the median discrimination.
	Misfit float64
	// Weaker and Stronger are its pass rates in the two halves of the systems.
	Weaker, Stronger float64

	column  int // in the fit's matrix
	typical latent.Curve
}

// Pattern is the way in which an item's results are odd.
type Pattern string

// The patterns.
const (
	Reversed Pattern = "reversed" // stronger systems do worse
	Flat     Pattern = "flat"     // ability matters little
	Ceiling  Pattern = "ceiling"  // even the strongest often fail
	Floor    Pattern = "floor"    // even the weakest often pass
)

func queue(f *latent.Fit, screened []screening) []Suspect {
	var all []Suspect
	ids, median, order := f.Matrix.ItemIDs(), medianSlope(f.Curves), weakestFirst(f)
	for i, s := range screened {
		if !s.flagged() {
			continue
		}
		suspect := s.diagnose(f.Curves[i], median)
		halves := passRates(f, order, i, 2)
		suspect.Item, suspect.column, suspect.Weaker, suspect.Stronger = ids[i], i, halves[0].rate(), halves[1].rate()
		if clearlyAbove(halves[0], halves[1]) {
			suspect.Pattern = Reversed
		}
		suspect.Reason = suspect.explain(s.best.bounds)
		all = append(all, suspect)
	}
	slices.SortStableFunc(all, func(a, b Suspect) int { return latent.Compare(b.Misfit, a.Misfit) })
	return all
}

// diagnose measures a flagged item's misfit, and tells a ceiling or a floor
// from a curve that is merely flat.
func (s screening) diagnose(fitted latent.Curve, medianSlope float64) Suspect {
	const clearly = 2 // in log-likelihood: about two standard errors
	p := s.profile
	typical := boundedCurve{latent.Curve{Slope: medianSlope, Intercept: fitted.Intercept}, unbounded}
	typical = p.fit(latent.Model{CommonSlope: true, NoPrior: true}, latent.Prior{}, typical)
	free := p.fit(latent.Model{NoPrior: true}, latent.Prior{}, boundedCurve{fitted, unbounded})
	best, pattern := p.logLikelihood(free), Flat
	if s.bounded && (!s.lowSlope || p.logLikelihood(s.best) > best+clearly) {
		best, pattern = max(best, p.logLikelihood(s.best)), Ceiling
		if s.best.floor > 0 {
			pattern = Floor
		}
	}
	return Suspect{Pattern: pattern, Misfit: max(0, 2*(best-p.logLikelihood(typical))), typical: typical.Curve}
}

// clearlyAbove is the z-test that one pass rate exceeds another.
func clearlyAbove(a, b band) bool {
	pooled := (a.passes + b.passes) / (a.attempts + b.attempts)
	return a.rate()-b.rate() > stats.Z*math.Sqrt(pooled*(1-pooled)*(1/a.attempts+1/b.attempts))
}

func (s Suspect) explain(b bounds) string {
	switch s.Pattern {
	case Reversed:
		return "stronger systems pass it less often"
	case Ceiling:
		return fmt.Sprintf("passes level off near %.0f%%, even for strong systems", 100*b.ceiling)
	case Floor:
		return fmt.Sprintf("passes stay near %.0f%%, even for weak systems", 100*b.floor)
	}
	return "passing has little to do with ability"
}

func weakestFirst(f *latent.Fit) []int {
	order := table.Sequence(len(f.Abilities))
	slices.SortStableFunc(order, func(s, t int) int { return latent.Compare(f.Abilities[s].Mean, f.Abilities[t].Mean) })
	return order
}

// passRates splits the systems that attempted an item into equal groups, in the
// given order. A group may be empty.
func passRates(f *latent.Fit, order []int, item, groups int) []band {
	attempted := slices.DeleteFunc(slices.Clone(order), func(s int) bool {
		_, trials := f.Matrix.Row(s)
		return trials[item] == 0
	})
	bands, weights := make([]band, groups), f.Matrix.Weights()
	for k, s := range attempted {
		scores, trials := f.Matrix.Row(s)
		bands[k*groups/len(attempted)].add(f.Abilities[s].Mean, float64(scores[item]), weights[trials[item]])
	}
	return bands
}
