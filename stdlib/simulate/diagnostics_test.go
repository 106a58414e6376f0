package simulate_test

import (
	"errors"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/assay-kernel/assay/stdlib/dimensions"
	"github.com/assay-kernel/assay/stdlib/internal/latent"
	"github.com/assay-kernel/assay/stdlib/irt"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/simulate"
	"github.com/assay-kernel/assay/stdlib/table"
)

// The part of the calibration study that covers the methods of a fit.

var silent = promises{"alarm": {0, 0.07}}

// onFit measures something of the data's fit.
func onFit(options irt.Options, of func(*testing.T, *simulate.Benchmark, *irt.Result, simulate.Options, rates) error) measure {
	return func(t *testing.T, b *simulate.Benchmark, o simulate.Options, r rates) error {
		fit, err := irt.Fit(t.Context(), b.Responses, options)
		if err != nil {
			return err
		}
		return of(t, b, fit, o, r)
	}
}

// addFlags records whether each item was flagged, under the name of its flaw.
func (r rates) addFlags(b *simulate.Benchmark, flagged []string) {
	for i, id := range b.Responses.ItemIDs() {
		r.add("flaw "+b.Items[i].Flaw.String(), slices.Contains(flagged, id))
	}
}

func TestCalibrationOfMisfit(t *testing.T) {
	measure := func(t *testing.T, b *simulate.Benchmark, fit *irt.Result, o simulate.Options, r rates) error {
		misfit, err := fit.Misfit(t.Context(), irt.Simulation{Seed: o.Seed})
		if err != nil {
			return err
		}
		var flagged []string
		for _, item := range misfit.Items {
			r.add("outfit past its cut-off", item.Outfit.Value > item.Outfit.CutOff)
			if item.Flagged {
				flagged = append(flagged, item.Name)
			}
		}
		r.add("alarm", len(flagged) > 0)
		r.add("system alarm", misfit.Systems[0].Flagged)
		r.addFlags(b, flagged)
		return nil
	}
	study(t, onFit(irt.Options{}, measure), []design{
		{name: "30x100", options: sized(30, 100, sound), quick: 4, full: 100, want: promises{"alarm": {0, 0.07}, "system alarm": {0, 0.07}}},
	})
	study(t, onFit(irt.Options{Model: "rasch"}, measure), []design{
		{name: "130x100, 8 broken, Rasch", options: sized(130, 100, flawed(2)), quick: 1, full: 20, want: promises{"flaw random": {0.95, 1}}},
	})
}

func TestCalibrationOfDIF(t *testing.T) {
	study(t, onFit(irt.Options{}, func(t *testing.T, b *simulate.Benchmark, fit *irt.Result, o simulate.Options, r rates) error {
		column := "group"
		if o.Biased == 0 { // groups about an SD apart in ability, and alike otherwise
			random := latent.Random(o.Seed, 0)
			groups := table.Each(b.Abilities, func(ability []float64) bool { return ability[0]+random.NormFloat64() > 0 })
			m, _, err := b.Responses.JoinSystems(table.Of(table.Texts("system", b.Responses.SystemIDs()), table.Bools(column, groups)))
			if err == nil {
				fit, err = irt.Fit(t.Context(), m, irt.Options{})
			}
			if err != nil {
				return err
			}
		}
		dif, err := fit.DIF(t.Context(), column)
		if r.add("too few", errors.Is(err, responses.ErrTooFew)); errors.Is(err, responses.ErrTooFew) {
			return nil
		}
		if err == nil {
			r.add("alarm", len(dif.ItemIDs()) > 0)
			r.addFlags(b, dif.ItemIDs())
		}
		return err
	}), []design{
		{name: "130x500", options: sound, quick: 5, full: 200, want: silent},
		{name: "30x100 with 5 runs", options: sized(30, 100, repeated), full: 200, want: silent},
		{name: "130x500, 20 biased", options: simulate.Options{Biased: 20}, full: 60},
		{name: "500x100, 5 biased", options: sized(500, 100, simulate.Options{Biased: 5}), quick: 3, full: 60, want: promises{"flaw biased": {0.7, 1}}},
	})
}

func TestCalibrationOfPlacing(t *testing.T) {
	const calibrated, attempted = 130, 50
	study(t, func(t *testing.T, b *simulate.Benchmark, o simulate.Options, r rates) error {
		systems := table.Sequence(o.Systems)
		fit, err := irt.Fit(t.Context(), b.Responses.KeepSystems(systems[:calibrated], "early"), irt.Options{})
		if err != nil {
			return err
		}
		later := b.Responses.KeepSystems(systems[calibrated:], "later")
		placed, err := fit.Calibration().Place(later.KeepItems(table.Sequence(attempted), "some"))
		if err != nil {
			return err
		}
		mean, sd := stat.PopMeanStdDev(slices.Concat(b.Abilities[:calibrated]...), nil)
		for _, system := range placed.Systems {
			s := slices.Index(later.SystemIDs(), system.Name)
			score, _ := later.Score(s)
			r.add("ability", system.Ability.Interval.Contains((b.Abilities[calibrated+s][0]-mean)/sd))
			r.add("predicted", system.Predicted.Interval.Contains(score))
		}
		return nil
	}, []design{
		{name: "20 systems on 50 items", options: sized(150, 500, sound), quick: 5, full: 100, want: promises{"ability": {0.93, 0.97}, "predicted": {0.93, 0.97}}},
	})
}

func TestCalibrationOfModelChoice(t *testing.T) {
	study(t, onFit(irt.Options{}, func(t *testing.T, _ *simulate.Benchmark, fit *irt.Result, o simulate.Options, r rates) error {
		comparison, err := fit.CompareModels(t.Context(), o.Seed)
		if err != nil {
			return err
		}
		for _, model := range comparison.Models {
			r.add(model.Model, model.Model == comparison.Chosen)
			r.add("converged", model.Converged)
		}
		return nil
	}), []design{
		{name: "130x100", options: sized(130, 100, sound), quick: 1, full: 20, want: promises{"converged": {0.95, 1}, "2pl": {0.8, 1}}},
		{name: "400x70, all floors", options: sized(400, 70, simulate.Options{Floor: 70}), quick: 1, full: 20, want: promises{"3pl": {0.8, 1}}},
	})
}

func TestCalibrationOfDependence(t *testing.T) {
	study(t, onFit(irt.Options{}, func(t *testing.T, b *simulate.Benchmark, fit *irt.Result, o simulate.Options, r rates) error {
		found, err := dimensions.FindDependence(t.Context(), fit, irt.Simulation{Simulations: latent.MinCopies, Seed: o.Seed})
		if err != nil {
			return err
		}
		r.add("alarm", found.Flagged > 0)
		ids := b.Responses.ItemIDs()
		for k := range o.Duplicates {
			r.add("duplicate found", slices.ContainsFunc(found.Pairs[:found.Flagged], func(p dimensions.ItemPair) bool {
				return p.First == ids[k] && p.Second == ids[o.Items-o.Duplicates+k]
			}))
		}
		return nil
	}), []design{
		{name: "130x100", options: sized(130, 100, sound), quick: 5, full: 200, want: silent},
		{name: "30x100 with gaps", options: sized(30, 100, gaps), quick: 2, full: 100, want: silent},
		{name: "130x100, 5 duplicates", options: sized(130, 100, simulate.Options{Duplicates: 5}), quick: 3, full: 40, want: promises{"duplicate found": {0.6, 1}}},
	})
}

func TestCalibrationOfExplaining(t *testing.T) {
	study(t, onFit(irt.Options{}, func(t *testing.T, _ *simulate.Benchmark, fit *irt.Result, o simulate.Options, r rates) error {
		found, err := dimensions.Explain(t.Context(), fit, o.Seed)
		if err == nil {
			first := found.Columns[0]
			r.add("alarm", first.Flagged)
			r.add("cluster first", first.Flagged && first.Column == "cluster")
		}
		return err
	}), []design{
		{name: "60x200", options: sized(60, 200, simulate.Options{Clusters: 8}), quick: 5, full: 200, want: silent},
		{
			name: "60x200, cluster effect 0.5", options: sized(60, 200, simulate.Options{Clusters: 8, ClusterEffect: 0.5}),
			quick: 2, full: 40, want: promises{"cluster first": {0.95, 1}},
		},
	})
}

func TestCalibrationOfCorrelations(t *testing.T) {
	study(t, onFit(irt.Options{}, func(t *testing.T, _ *simulate.Benchmark, fit *irt.Result, o simulate.Options, r rates) error {
		found, err := dimensions.ConfirmTraits(t.Context(), fit, "true_trait")
		if err != nil {
			return err
		}
		r.add("converged", found.Converged)
		for _, c := range found.Correlations {
			r.add("correlation", c.Interval.Contains(o.Correlation))
		}
		return nil
	}), []design{
		{name: "130x150, 3 traits at 0.7", options: sized(130, 150, traits(3, 0.7)), quick: 2, full: 60, want: promises{"correlation": {0.93, 0.97}}},
	})
}
