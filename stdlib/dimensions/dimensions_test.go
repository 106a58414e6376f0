package dimensions

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/assay-kernel/assay/internal/slow"
	"github.com/assay-kernel/assay/stdlib/internal/fixture"
	"github.com/assay-kernel/assay/stdlib/internal/latent"
	"github.com/assay-kernel/assay/stdlib/irt"
	"github.com/assay-kernel/assay/stdlib/progress"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/simulate"
)

func simulated(t *testing.T, options simulate.Options) *responses.Responses {
	t.Helper()
	benchmark, err := simulate.New(options)
	if err != nil {
		t.Fatal(err)
	}
	return benchmark.Responses
}

func run(t *testing.T, m *responses.Responses, options Options) *Result {
	t.Helper()
	result, err := Test(t.Context(), m, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestLeadingComponentAgreesWithSVD(t *testing.T) {
	random := latent.Random(1, 1)
	for _, size := range [][2]int{{130, 400}, {10, 50}, {200, 10}, {3, 1}} {
		r := mat.NewDense(size[0], size[1], nil)
		r.Apply(func(_, _ int, _ float64) float64 { return random.NormFloat64() }, r)
		want := math.Pow(largestSingularValue(t, r), 2)
		if got, _ := leadingComponent(r); !(math.Abs(got/want-1) < 1e-3) {
			t.Errorf("%v: eigenvalue %v, want %v", size, got, want)
		}
	}
}

func largestSingularValue(t *testing.T, r *mat.Dense) float64 {
	var svd mat.SVD
	if !svd.Factorize(r, mat.SVDNone) {
		t.Fatal("no SVD")
	}
	return svd.Values(nil)[0]
}

func TestCountsThreeTraitsAndTakesNoneForCopies(t *testing.T) {
	slow.Test(t)
	got := run(t, simulated(t, simulate.Options{Systems: 100, Items: 300, Traits: 3}), Options{Simulations: 19})
	if got.Dimensions != 3 || !got.Rejected || len(got.NearCopies) > 0 || !strings.Contains(got.Report().Finding, "3 abilities") {
		t.Error(got.Report().Text())
	}
}

func TestSetsNearCopiesAside(t *testing.T) {
	slow.Test(t)
	got := run(t, simulated(t, simulate.Options{Systems: 60, Items: 300, NearCopies: 3}), Options{})
	pairs := map[string]string{}
	for _, c := range got.NearCopies {
		pairs[min(c.System, c.Of)] = max(c.System, c.Of)
	}
	want := map[string]string{"system-001": "system-058", "system-002": "system-059", "system-003": "system-060"}
	if !reflect.DeepEqual(pairs, want) || got.Systems != 57 || got.Rejected || got.Dimensions != 1 || got.RatioWithCopies <= got.Ratio {
		t.Error(got.Report().Text())
	}
	if got.Simulations >= 199 {
		t.Errorf("made %d copies for a p-value of %v", got.Simulations, got.PValue)
	}
}

func TestKeepsOneOfAFamily(t *testing.T) {
	slow.Test(t)
	m := simulated(t, simulate.Options{Systems: 40, Items: 300})
	builder := responses.NewBuilder()
	for s := range 50 {
		for i := range 300 {
			from := s
			if s >= 40 { // ten more versions of the first system, each with a tenth of another's results
				from = 0
				if i%10 == s%10 {
					from = s - 30
				}
			}
			if err := builder.Add(fmt.Sprint(s), fmt.Sprint(i), 1, responses.Score(m.Mean(from, i))); err != nil {
				t.Fatal(err)
			}
		}
	}
	family, err := builder.Build(responses.Provenance{})
	if err != nil {
		t.Fatal(err)
	}
	if got := run(t, family, Options{Simulations: 19}); len(got.NearCopies) != 10 || got.Dimensions != 1 {
		t.Error(got.Report().Text())
	}
}

func TestSameReportWhateverTheCoresOrTheFitGiven(t *testing.T) {
	slow.Test(t)
	m := simulated(t, simulate.Options{Systems: 30, Items: 80, Runs: 2, Missing: 0.1})
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	want := run(t, m, Options{}).Report()
	runtime.GOMAXPROCS(7)
	for _, model := range []string{"2pl", "rasch"} {
		fit, err := irt.Fit(t.Context(), m, irt.Options{Model: model})
		if err != nil {
			t.Fatal(err)
		}
		got := run(t, m, Options{Fit: fit}).Report()
		if !reflect.DeepEqual(got.Figures, want.Figures) || got.Text() != want.Text() {
			t.Errorf("with a %s fit:\n%s\nwant:\n%s", model, got.Text(), want.Text())
		}
	}
}

func TestErrors(t *testing.T) {
	m := simulated(t, simulate.Options{Systems: 30, Items: 80})
	fit, err := irt.Fit(t.Context(), m, irt.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		m       *responses.Responses
		options Options
		tooFew  bool
		want    string
	}{
		{simulated(t, simulate.Options{Systems: 1}), Options{}, true, "at least 10 systems"},
		{simulated(t, simulate.Options{Items: 5}), Options{}, true, "10 items"},
		{simulated(t, simulate.Options{Systems: 12, NearCopies: 6}), Options{}, true, "near-copies"},
		{simulated(t, simulate.Options{}), Options{Fit: fit}, false, "other responses"},
		{m, Options{Simulations: 5}, false, "choose from 19"},
	} {
		_, err := Test(t.Context(), c.m, c.options)
		if err == nil || errors.Is(err, responses.ErrTooFew) != c.tooFew || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestStopsWhenCancelledMidway(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var last progress.Update
	ctx = progress.With(ctx, func(update progress.Update) {
		last = update
		cancel()
	})
	_, err := Test(ctx, simulated(t, simulate.Options{Systems: 30, Items: 80}), Options{})
	if !errors.Is(err, context.Canceled) || last.Total == 0 || last.Done != last.Total {
		t.Errorf("got %v, with progress left at %+v", err, last)
	}
}

func ExampleTest() {
	benchmark, _ := simulate.New(simulate.Options{Systems: 80, Items: 200, Traits: 2, Correlation: 0.5})
	result, err := Test(context.Background(), benchmark.Responses, Options{Simulations: 19})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(result.Dimensions, result.Rejected)
	// Output: 2 true
}

// These simulated data have one trait, and a pattern that is all bias.
func TestAPatternWithinTheMarginIsNotCalledChance(t *testing.T) {
	slow.Test(t)
	m := fixture.Must(simulate.New(simulate.Options{Systems: 20, Items: 20_000, Seed: 8})).Responses
	r := fixture.Must(Test(t.Context(), m, Options{}))
	if finding := r.Report().Finding; r.Rejected || !r.WithinMargin || !strings.Contains(finding, "cannot rule out a weak second one") {
		t.Errorf("the finding is: %s", finding)
	}
	// The margin is 5% of 1 - 10·systems/items, and 7% of 1 - 500·systems/items.
	share := float64(r.Systems) / float64(r.Items)
	fixture.Near(t, "the margin on the chart", r.Plot().Rules[1].At, 1+0.05*(1-10*share)+0.07*(1-500*share), 1e-12)
}
