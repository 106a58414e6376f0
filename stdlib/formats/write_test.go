package formats_test

import (
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"

	"github.com/assay-kernel/assay/stdlib/formats"
	"github.com/assay-kernel/assay/stdlib/internal/fixture"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/testenv"
)

// everything lists the cells and the metadata.
func everything(m *responses.Responses) []string {
	lines := slices.Concat(contents(m.SystemTable()), contents(m.ItemTable()))
	for system := range m.NumSystems() {
		for _, run := range m.Runs(system) {
			for item := range m.NumItems() {
				lines = append(lines, fmt.Sprint(system, item, run, m.Cell(system, item, run)))
			}
		}
	}
	return append(lines, fmt.Sprint("simulated: ", m.Simulated()))
}

var (
	awkwardIDs = rapid.SampledFrom([]string{"a", "007", "1e5", "=1+1", "'=x", "-", "NA", "total", "item", "two\nlines", `say "x", y;`, "模型", "#1"})
	anyCell    = rapid.Custom(func(t *rapid.T) responses.Cell {
		cell := rapid.SampledFrom([]responses.Cell{
			responses.Score(0), responses.Score(1), responses.Score(1.0 / 3), responses.Count(2, 7), responses.Count(5, 5),
			responses.Unscored(responses.NotRun), responses.Unscored(responses.Errored),
		}).Draw(t, "cell")
		cell.Cost = rapid.SampledFrom([]float64{math.NaN(), 0, 1e-9, 1234.56}).Draw(t, "cost")
		return cell
	})
)

func drawResponses(t *rapid.T) *responses.Responses {
	systems := rapid.SliceOfNDistinct(awkwardIDs, 1, 4, rapid.ID).Draw(t, "systems")
	items := rapid.SliceOfNDistinct(awkwardIDs, 1, 4, rapid.ID).Draw(t, "items")
	b := responses.NewBuilder()
	for _, system := range systems {
		for _, run := range rapid.SliceOfNDistinct(rapid.IntRange(0, 9), 1, 3, rapid.ID).Draw(t, "runs") {
			for _, item := range items {
				if err := b.Add(system, item, run, anyCell.Draw(t, "cell")); err != nil {
					t.Fatal(err)
				}
			}
		}
	}
	if err := b.Add(systems[0], items[0], 10, responses.Score(1)); err != nil {
		t.Fatal(err)
	}
	m, err := b.Build(responses.Provenance{Source: "drawn", Simulated: rapid.Bool().Draw(t, "simulated"), Selections: []string{"some"}})
	if err == nil {
		m, _, err = m.JoinSystems(table.Of(table.Texts("system", systems[:1]), table.Bools("open", []bool{true}), table.Numbers("price", []float64{0.1}),
			table.Times("date", []time.Time{time.Date(2025, 6, 1, 1, 2, 3, 4e6, time.UTC)})))
	}
	if err == nil {
		m, _, err = m.JoinItems(table.Of(table.Texts("item", items[:1]), table.Texts("cluster", []string{"@r"}), table.Integers("size", []int{-3})))
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// Excel keeps 15 significant digits.
var toExcelDigits = strings.NewReplacer("0.3333333333333333", "0.333333333333333")

func TestLongFilesRoundTrip(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == seed.DefValue {
		_ = seed.Value.Set("1") // a number always parses
	}
	for _, name := range []string{"m.parquet", "m.csv", "m.xlsx"} {
		path := filepath.Join(t.TempDir(), name)
		t.Run(name, func(t *testing.T) {
			rapid.Check(t, func(r *rapid.T) {
				m := drawResponses(r)
				if err := formats.Write(t.Context(), m, path); err != nil {
					r.Fatal(err)
				}
				back, err := formats.Read(t.Context(), path, formats.Options{})
				if err != nil {
					r.Fatal(err)
				}
				want := everything(m)
				if name == "m.xlsx" {
					want = table.Each(want, toExcelDigits.Replace)
				}
				if diff := cmp.Diff(want, everything(back)); diff != "" {
					r.Fatal(diff)
				}
				if name == "m.parquet" && back.Label() != m.Label() {
					r.Fatalf("label %q, want %q", back.Label(), m.Label())
				}
			})
		})
	}
}

func TestWideFilesRoundTrip(t *testing.T) {
	m := fixture.CSV(t, "system,item,score,system.size\na,x,1,7\na,y,0.25,7\nb,x,0,8\nb,y,,8\n")
	for _, name := range []string{"m.parquet", "m.csv", "m.xlsx"} {
		path := filepath.Join(t.TempDir(), name)
		if err := formats.WriteWide(t.Context(), m, path); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(everything(m), everything(fixture.File(t, path))); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestWideRefusesToLoseRunsAndErrors(t *testing.T) {
	for _, text := range []string{"system,x\na,3/5\n", "system,x,y\na,error,1\n"} {
		if err := formats.WriteWide(t.Context(), fixture.CSV(t, text), filepath.Join(t.TempDir(), "m.csv")); err == nil {
			t.Errorf("%q was written wide", text)
		}
	}
}

func TestFormulasStayTextInCSV(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.csv")
	rows := table.Of(table.Texts("=name", []string{"=1+1", "@x", "plain"}), table.Numbers("n", []float64{-1, 0.5, math.NaN()}))
	if err := formats.WriteTable(t.Context(), rows, path); err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(path); string(got) != "'=name,n\n'=1+1,-1\n'@x,0.5\nplain,\n" {
		t.Errorf("got %q", got)
	}
}

func TestFormulasStayTextInExcel(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.xlsx")
	if err := formats.WriteTable(t.Context(), table.Of(table.Texts("name", []string{"=1+1"})), path); err != nil {
		t.Fatal(err)
	}
	file, err := excelize.OpenFile(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	formula, _ := file.GetCellFormula("Sheet1", "A2")
	if value, _ := file.GetCellValue("Sheet1", "A2"); value != "=1+1" || formula != "" {
		t.Errorf("the cell has the value %q and the formula %q", value, formula)
	}
}

func TestNewerFormatIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "m.parquet")
	rows := []struct{ System, Item, Score string }{{"a", "x", "1"}}
	if err := parquet.WriteFile(path, rows, parquet.KeyValueMetadata("assay", `{"format": 99}`)); err != nil {
		t.Fatal(err)
	}
	if _, err := formats.Read(t.Context(), path, formats.Options{}); err == nil || !strings.Contains(err.Error(), "update assay") {
		t.Errorf("got %v", err)
	}
}

func TestPandasReadsWhatIsWritten(t *testing.T) {
	python := testenv.Program(t, "python3")
	if exec.Command(python, "-c", "import pandas, pyarrow").Run() != nil {
		testenv.Absent(t, "needs pandas and pyarrow in python3")
	}
	path := filepath.Join(t.TempDir(), "m.parquet")
	m := fixture.CSV(t, "system,item,score,cost,system.date,item.size\na,x,3/4,0.5,2025-06-01,7\na,y,error,,2025-06-01,8\n")
	if err := formats.Write(t.Context(), m, path); err != nil {
		t.Fatal(err)
	}
	got, err := exec.Command(python, "-c", `import sys, pandas; print(pandas.read_parquet(sys.argv[1]).to_csv(index=False, lineterminator="|"))`, path).Output()
	const want = "system,item,run,score,trials,status,cost,system.date,item.size|" +
		"a,x,1,0.75,4,partial,0.5,2025-06-01 00:00:00+00:00,7|a,y,1,,0,error,,2025-06-01 00:00:00+00:00,8|"
	if err != nil || strings.TrimSpace(string(got)) != want {
		t.Errorf("got %s (%v)", got, err)
	}
}

func TestSomeItemsSavedAsTextDoNotContradictPublishedScores(t *testing.T) {
	whole := fixture.CSV(t, "system,item,score,system.published_score\na,x,1,0.5\na,y,0,0.5\n")
	path := filepath.Join(t.TempDir(), "r.csv")
	for want, m := range map[string]*responses.Responses{"published_score": whole, "published_score_all_items": whole.KeepItems([]int{0}, "x")} {
		if err := formats.Write(t.Context(), m, path); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff([]string{"system", want}, fixture.File(t, path).SystemTable().Names()); diff != "" {
			t.Error(diff)
		}
	}
}
