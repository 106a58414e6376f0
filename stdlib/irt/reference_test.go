package irt_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/assay-kernel/assay/stdlib/irt"
	"github.com/assay-kernel/assay/stdlib/responses"
)

// reference is a fit by R's mirt. Each file names its input, settings and
// tolerances.
type reference struct {
	Input     string
	Settings  struct{ Model string }
	Tolerance struct {
		LogLikelihood float64 `json:"loglik_abs"`
		Parameter     float64 `json:"param_abs"`
		StdError      float64 `json:"se_rel"`
		Ability       float64 `json:"eap_abs"`
	}
	Expected struct {
		LogLikelihood float64 `json:"loglik"`
		Variance      float64 `json:"latent_variance"`
		Items         []struct {
			A, B, D float64
			ErrorA  float64 `json:"se_a"`
			ErrorD  float64 `json:"se_d"`
		}
		Scores []struct {
			Row     int
			EAP, SE float64
		}
	}
}

func TestAgreesWithMirt(t *testing.T) {
	for _, name := range []string{"lsat6_rasch", "lsat6_2pl", "lsat7_rasch", "lsat7_2pl", "rasch", "twopl", "missing_2pl"} {
		t.Run(name, func(t *testing.T) {
			var ref reference
			if err := json.Unmarshal([]byte(readFile(t, name+".json")), &ref); err != nil {
				t.Fatal(err)
			}
			got := fit(t, readWide(t, strings.Fields(ref.Input)[0]), irt.Options{Model: ref.Settings.Model, Prior: "none"})
			want, tolerance := ref.Expected, ref.Tolerance
			if !got.Converged || len(got.Items) != len(want.Items) {
				t.Fatalf("converged %v with %d items, want %d", got.Converged, len(got.Items), len(want.Items))
			}
			near(t, "log-likelihood", got.LogLikelihood, want.LogLikelihood, tolerance.LogLikelihood)
			near(t, "variance", got.Variance, want.Variance, tolerance.Parameter)
			for i, w := range want.Items {
				item := got.Items[i]
				near(t, item.ID+" discrimination", item.Discrimination.Value, w.A, tolerance.Parameter)
				near(t, item.ID+" intercept", item.Intercept.Value, w.D, tolerance.Parameter)
				near(t, item.ID+" difficulty", item.Difficulty.Value, w.B, tolerance.Parameter)
				near(t, item.ID+" error of discrimination", item.Discrimination.StdError, w.ErrorA, tolerance.StdError*w.ErrorA)
				near(t, item.ID+" error of intercept", item.Intercept.StdError, w.ErrorD, tolerance.StdError*w.ErrorD)
			}
			for _, w := range want.Scores {
				system := got.Systems[w.Row-1]
				near(t, system.Name+" ability", system.Ability.Value, w.EAP, tolerance.Ability)
				near(t, system.Name+" error", system.Ability.StdError, w.SE, tolerance.StdError*w.SE)
			}
		})
	}
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %.6g, want %.6g within %.2g", what, got, want, tolerance)
	}
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// readWide reads a row for each system or, with a count column, for each pattern.
func readWide(t *testing.T, name string) *responses.Responses {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(readFile(t, name))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	var rows [][]float64
	for _, record := range records[1:] {
		var row []float64
		count := 1.0
		for k, header := range records[0] {
			value, err := strconv.ParseFloat(record[k], 64)
			switch {
			case header == "system":
			case header == "count":
				count = value
			case err != nil:
				row = append(row, math.NaN())
			default:
				row = append(row, value)
			}
		}
		for range int(count) {
			rows = append(rows, row)
		}
	}
	return build(t, len(rows), len(rows[0]), func(s, i int) responses.Cell {
		if math.IsNaN(rows[s][i]) {
			return responses.Unscored(responses.NotRun)
		}
		return responses.Score(rows[s][i])
	})
}

func build(t *testing.T, systems, items int, cell func(s, i int) responses.Cell) *responses.Responses {
	t.Helper()
	builder := responses.NewBuilder()
	for s := range systems {
		for i := range items {
			if err := builder.Add(fmt.Sprint("s", s), fmt.Sprint("i", i), 1, cell(s, i)); err != nil {
				t.Fatal(err)
			}
		}
	}
	m, err := builder.Build(responses.Provenance{Source: "test"})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func fit(t testing.TB, m *responses.Responses, options irt.Options) *irt.Result {
	t.Helper()
	result, err := irt.Fit(t.Context(), m, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}
