package formats_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"

	"github.com/assay-kernel/assay/internal/slow"
	"github.com/assay-kernel/assay/stdlib/formats"
	"github.com/assay-kernel/assay/stdlib/internal/fixture"
)

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text)) // a buffer cannot fail
	_ = w.Close()
	return out.String()
}

func zstded(text string) string {
	w, _ := zstd.NewWriter(nil) // there are no options to get wrong
	return string(w.EncodeAll([]byte(text), nil))
}

func parquetOf[Row any](rows ...Row) string {
	var out bytes.Buffer
	if err := parquet.Write(&out, rows); err != nil {
		panic(err)
	}
	return out.String()
}

// workbookOf makes a sheet of each list of rows.
func workbookOf(sheets ...[][]any) string {
	file := excelize.NewFile()
	for i, rows := range sheets {
		name := fmt.Sprint("Sheet", i+1)
		_, _ = file.NewSheet(name) // a mistake here fails the test that reads it
		for row, values := range rows {
			_ = file.SetSheetRow(name, fmt.Sprint("B", row+2), &values)
		}
	}
	out, _ := file.WriteToBuffer()
	return out.String()
}

type itemScore struct {
	Item  string `parquet:"item"`
	Score bool   `parquet:"score"`
}

const (
	cleanCSV   = "system,item,score\na,007,1\na,y,0\n"
	cleanCells = "a: 007=1 y=0"
)

var resultsSheet = [][]any{{"Results"}, {}, {"Model", "007", "y"}, {"a", true, false}}

func one(name, content, want string) reading { return reading{files: files{name: content}, want: want} }

func (r reading) with(options formats.Options) reading {
	r.options = options
	return r
}

var tableReadings = map[string]reading{
	"gzip":                one("r.csv.gz", gzipped(cleanCSV), cleanCells),
	"zstd":                one("r.jsonl.zst", zstded(`{"model": "a", "task_id": "007", "passed": true}`+"\r\n"+`{"task_id": "y", "model": "a", "passed": false}`), cleanCells),
	"gzip, cut":           one("r.csv.gz", gzipped(cleanCSV)[:30], "error: compressed file is damaged"),
	"JSON list":           one("a.json", `[{"InstanceId": "007", "report": {"resolved": 1}}, {"InstanceId": "y", "report": {"resolved": 0}}]`, cleanCells),
	"JSON wrapped":        one("r.json", `{"model": "a", "logs": [{"at": 1}], "rows": [{"item": "007", "score": 1}, {"item": "y", "score": 0}]}`, cleanCells),
	"JSON columns":        one("r.json", `{"model": {"0": "a", "1": "a"}, "item": {"0": "007", "1": "y"}, "score": {"0": 1, "1": 0}}`, cleanCells),
	"JSON arrays":         one("r.json", `{"model": ["a", "a"], "item": ["007", "y"], "score": [1, 0]}`, cleanCells),
	"JSON verdict column": one("a.json", `{"instance_id": ["007", "y"], "resolved": [true, false]}`, cleanCells),
	"JSON split":          one("r.json", `{"columns": ["model", "007", "y"], "index": [0], "data": [["a", 1, 0]]}`, cleanCells),
	"JSON nested":         one("r.json", `{"a": {"007": 1, "y": 0}}`, cleanCells).with(formats.Options{Rows: "systems"}),
	"JSON, which way":     one("r.json", `{"a": {"007": 1, "y": 0}}`, "error: LoadOptions.Rows"),
	"JSON, bad line":      one("r.jsonl", "{\"item\": \"x\"}\n\n{\"item\":\n y}\n", "error: r.jsonl: line 4: not valid JSON"),
	"JSON, bad score":     one("r.jsonl", "{\"item\": \"x\", \"score\": 1}\n\n{\"item\": \"y\", \"score\": \"maybe\"}\n", `error: line 3, column "score"`),
	"JSON, deep":          one("r.json", strings.Repeat("[", 1e6), "error: limit of 200"),
	"Excel":               one("r.xlsx", workbookOf([][]any{{"Notes", "on"}, {"this", "file"}}, resultsSheet), cleanCells),
	"Excel, which sheet":  one("r.xlsx", workbookOf(resultsSheet, resultsSheet), "error: LoadOptions.Part"),
	"Excel, chosen sheet": one("r.xlsx", workbookOf(resultsSheet, resultsSheet), cleanCells).with(formats.Options{Part: "Sheet2"}),
	"Excel, bad score":    one("r.xlsx", workbookOf([][]any{{"item", "score"}, {"x", "#DIV/0!"}}), `error: row 3, column "score"`),
	"LFS pointer":         one("r.parquet", "version https://git-lfs.github.com/spec/v1\n", "error: git lfs pull"),

	"percentages":        one("a.csv", "item,pass@1\nx,100\ny,1\n", "a: x=1 y=0.01"),
	"percent in header":  one("a.csv", "item,Score (%)\nx,50\ny,1\n", "a: x=0.5 y=0.01"),
	"a slip of 100":      one("a.csv", "item,score\nw,1\nx,1\ny,100\n", `error: line 4, column "score"`),
	"a closing total":    one("r.csv", cleanCSV+"Total,,100\n", cleanCells),
	"infinity":           one("a.json", `[{"item": "x", "score": Infinity}]`, "error: is not a score"),
	"wide percentages":   one("r.csv", "system,size,x,y,z\na,405,100,50,0\nb,671,20,0,0\n", "a: x=1 y=0.5 z=0; b: x=0.2 y=0 z=0"),
	"unknown scale":      one("r.csv", "system,x,y,z\na,7,5,0\nb,2,3,1\n", "error: LoadOptions.OutOf"),
	"given scale":        one("r.csv", "system,x,y\na,5,1\n", "a: x=0.5 y=0.1").with(formats.Options{OutOf: 10}),
	"k and n":            one("a.csv", "task,pass_rate,n_success,n_trials\nx,0.2,1,5\ny,,0,0\n", "a: x=1/5 y=-"),
	"passed of trials":   one("a.csv", "task,passed,trials\nx,2,5\ny,0,5\n", "a: x=2/5 y=0/5"),
	"verdict or count":   one("a.csv", "task,resolved,n_attempts\nx,1,3\ny,0,3\n", "error: a verdict or a count"),
	"a verdict":          one("a.csv", "task,resolved,n_attempts\nx,1,3\ny,0,3\n", "a: x=1 y=0").with(formats.Options{OutOf: 1}),
	"a verdict in words": one("a.csv", "task,resolved,n_attempts\nx,True,3\ny,False,3\n", "a: x=1 y=0"),
	"k over n":           one("a.csv", "task,passed,trials\nx,6,5\n", "error: not a count of successes in 5"),
	"eval-arena":         one("r.csv", ",model,example_id,pass1,count\n0,a,x,0.5,4.0\n", "a: x=2/4"),

	"a flag":                one("r.csv", "system,tuned,x,y\na,TRUE,1,0\nb,FALSE,0,0\n", "a: x=1 y=0; b: x=0 y=0"),
	"items' flags":          one("r.csv", "task,is_new,public,a,b,c\nx,yes,no,1,0,1\n", "a: x=1; b: x=0; c: x=1"),
	"flag or system":        one("r.csv", "task,a,b,c,std\nx,1,0,yes,0.5\n", `error: Metadata to "std" to read the true/false values as scores, or else to "c" and "std"`),
	"no flag, by flag":      one("r.csv", "task,a,b,c\nx,1,0,yes\n", "a: x=1; b: x=0; c: x=1").with(formats.Options{Metadata: []string{""}}),
	"a known id is no flag": one("r.csv", "system,tuned,Mbpp/1,Mbpp/2,Mbpp/3,Mbpp/4\na,no,yes,1,0,0\n", "a: Mbpp/1=1 Mbpp/2=1 Mbpp/3=0 Mbpp/4=0"),
	"a flag by name":        one("r.csv", "system,Open Weights,x\na,true,false\n", "a: x=0"),
	"no flags":              one("r.csv", "system,w,x,y\na,true,1,0\n", "a: w=1 x=1 y=0").with(formats.Options{Metadata: []string{}}),
	"known ids across":      one("r.csv", ",tuned,HumanEval/0,HumanEval/1,HumanEval/2\na,1,1,0,0\n", "a: HumanEval/0=1 HumanEval/1=0 HumanEval/2=0"),
	"known ids down":        one("r.csv", "name,a,b\nacme__web-12,1,0\n", "a: acme__web-12=1; b: acme__web-12=0"),
	"two agents":            one("r.csv", "model,agent,task,score\nm,loom,x,1\nm,lathe,y,0\n", "m/loom: x=1 y=-; m/lathe: x=- y=0"),
	"generic name":          one("a/results.csv", "id,passed\n007,1\ny,0\n", cleanCells),
	"ids of trials":         one("a.csv", "run_id,task,score\nr1,x,1\nr2,y,0\nr3,x,0\n", "a: x=1,0 y=0,-"),
	"repeats":               one("a.csv", "task,score\nx,1\nx,0\n", "error: LoadOptions.RepeatsAsRuns"),
	"repeats as runs":       one("a.csv", "task,score\nx,1\nx,0\n", "a: x=1,0").with(formats.Options{RepeatsAsRuns: true}),
	"only passes":           one("r.csv", "system,item,score\na,x,1\nb,y,1\n", "error: LoadOptions.Items"),
	"passes on a list":      one("a.csv", "item,score\nx,1\n", "a: x=1 y=0").with(formats.Options{Items: []string{"x", "y"}}),
	"some of a list":        one("a.csv", "item,score\nx,0\n", "a: x=0 y=-").with(formats.Options{Items: []string{"x", "y"}}),
	"wrong option":          one("r.csv", cleanCSV, "error: LoadOptions.Missing").with(formats.Options{Missing: "zero"}),

	"pandas' margins":  one("r.csv", "model,x,y,All\na,1,0,0.5\nb,0,0,0\nAll,0.5,0,0.25\n", "a: x=1 y=0; b: x=0 y=0"),
	"pandas' levels":   one("r.csv", ",score,score\nmodel,a,b\ntask,,\nx,1,0\n", "a: x=1; b: x=0"),
	"levels in Excel":  one("r.xlsx", workbookOf([][]any{{nil, "score"}, {"task", "007", "y"}, {"model"}, {"a", 1, 0}}), cleanCells),
	"levels both ways": one("r.csv", ",,score,score\ntask,,007,y\nmodel,run,,\na,1,1,0\n", cleanCells),
	"statistics":       one("r.csv", "model,x,mean_gap,Solve rate (%),std,ci_low\na,1,0,0.5,0.7,0.1\n", "a: x=1 mean_gap=0"),
	"no statistics":    one("r.csv", "model,x,median\na,1,0\n", "a: x=1 median=0").with(formats.Options{Metadata: []string{}}),
	"only statistics":  one("r.csv", "model,accuracy,stderr\na,0.5,0.1\nb,0.4,0.1\n", "error: no result for each item"),
	"costs across":     one("r.csv", "task,a,a_cost\nx,1,0.3\ny,0,0.2\n", "a: x=1 y=0"),
	"score or total":   one("a.csv", "task,score,applied\nx,1,1\ny,0,1\n", `error: set LoadOptions.Score to "score"`),
	"score as total":   one("r.csv", "task,a,b,score\nx,1,0,50%\ny,0,0,0%\n", "a: x=1 y=0; b: x=0 y=0"),
	"no header":        one("a.csv", "acme__web-1,1\nacme__web-2,0\n", "error: the header is missing"),
	"R's header":       one("r.csv", "a,b\nacme__web-1,1,0\nacme__web-2,0,0\n", "a: acme__web-1=1 acme__web-2=0; b: acme__web-1=0 acme__web-2=0"),
	"rows by index":    one("r.json", `{"3": {"model": "a", "task": "007", "resolved": 1}, "8": {"model": "a", "task": "y", "resolved": 0}}`, cleanCells),

	"a footnote":         {files: files{"r.csv": "item,a\nx,0\nSource: us,\n"}, want: "a: x=0 Source: us=-", note: `"Source: us" has nothing but a name`},
	"a mean among items": {files: files{"a.csv": "item,score\nx,1\nAverage,0.5\ny,0\n"}, want: "a: x=1 Average=0.5 y=0", note: `"Average" was read as an item`},
	"another's statuses": {files: files{"a.csv": "item,score,status\nx,1,done\ny,0,error\nz,,error\n"}, want: "a: x=1 y=0 z=E", note: "an error in 1 row"},
	"error messages":     {files: files{"a.csv": "item,score,error\nx,1,\ny,0,no disk\nz,,no disk\n"}, want: "a: x=1 y=0 z=E", note: "an error in 1 row"},

	"a file for each": {files: files{"a.csv": "item,score\nx,1\n", "b/results.csv": "score,item\n0,x\n", "notes.csv": "who,what\nme,ran it\n"}, want: "a: x=1; b: x=0", note: "notes.csv"},
	"wide and long":   {files: files{"1.csv": "system,x\nb,0\n", "2.tsv": strings.ReplaceAll(cleanCSV, ",", "\t")}, want: "b: x=0 007=- y=-; a: x=- 007=1 y=0"},
	"counts in each":  {files: files{"a.csv": "item,passed,trials\nx,1,5\n", "b.csv": "item,passed,trials\nx,4,5\n"}, want: "a: x=1/5; b: x=4/5"},
	"a bad file":      {files: files{"a.csv": "item,score\nx,1\n", "b.csv": "item,score\nx,0\ny,?\n"}, want: "error: b.csv, line 3"},
	"Hive": {
		files: files{
			"model=a%2F1/run=1/part-0.parquet": parquetOf(itemScore{"x", true}), "model=a%2F1/run=2/part-0.parquet": parquetOf(itemScore{"x", false}),
			"model=007/run=1/part-0.parquet": parquetOf(itemScore{"x", false}), "_SUCCESS": "", "_temporary/0.parquet": "PAR1",
		},
		want: "007: x=0; a/1: x=1,0",
	},
}

func TestTables(t *testing.T) { checkReadings(t, tableReadings) }

func TestMergedCellsHoldForEachRow(t *testing.T) {
	file, _ := excelize.OpenReader(strings.NewReader(workbookOf([][]any{{"model", "task", "score"}, {"a", "007", 1}, {nil, "y", 0}})))
	if err := file.MergeCell("Sheet1", "B3", "B4"); err != nil {
		t.Fatal(err)
	}
	out, _ := file.WriteToBuffer()
	checkReadings(t, map[string]reading{"pandas' index": one("r.xlsx", out.String(), cleanCells)})
}

func TestWorkbooksAsPeopleLeaveThem(t *testing.T) {
	edited := func(want string, edit func(*excelize.File) error) reading {
		file, _ := excelize.OpenReader(strings.NewReader(workbookOf([][]any{{"model", "007", "y"}, {"a", 1, 0}}, [][]any{{"sum", 0}})))
		if err := edit(file); err != nil {
			t.Fatal(err)
		}
		out, _ := file.WriteToBuffer()
		return one("r.xlsx", out.String(), want)
	}
	// XlsxWriter gives each formula the result 0.
	placeholder := func(sheet, cell string) func(*excelize.File) error {
		return func(file *excelize.File) error {
			part := "xl/worksheets/" + strings.ToLower(sheet) + ".xml"
			text, _ := file.Pkg.Load(part)
			file.Pkg.Store(part, bytes.Replace(text.([]byte), []byte(`"`+cell+`"><v>0`), []byte(`"`+cell+`"><f>1</f><v>0`), 1))
			return file.SetCalcProps(&excelize.CalcPropsOptions{FullCalcOnLoad: new(true)})
		}
	}
	checkReadings(t, map[string]reading{
		"a merged score":           edited("a: 007=1 y=1", func(file *excelize.File) error { return file.MergeCell("Sheet1", "C3", "D3") }),
		"uncalculated":             edited("error: cell D3 has a formula that was never calculated", placeholder("Sheet1", "D3")),
		"uncalculated, but unused": edited(cleanCells, placeholder("Sheet2", "C2")),
		"a chart's sheet": edited(cleanCells, func(file *excelize.File) error {
			return file.AddChartSheet("Chart", &excelize.Chart{Type: excelize.Col, Series: []excelize.ChartSeries{{Values: "Sheet1!$C$3:$D$3"}}})
		}),
	})
}

func TestListsOfItems(t *testing.T) {
	for name, content := range (files{
		"lines.txt": "\ufeff007 \r\n\r\ny\r\n", "header.csv": "instance_id\n007\ny\n", "table.csv": "repo;task\nweb;007\ndb;y\n",
		"list.json": `["007", "y"]`, "rows.parquet": parquetOf(itemScore{"007", true}, itemScore{"y", false}),
	}) {
		if ids, err := formats.ReadItems(t.Context(), filepath.Join(folder(t, files{name: content}), name)); err != nil || strings.Join(ids, "|") != "007|y" {
			t.Errorf("%s: got %q, %v", name, ids, err)
		}
	}
	_, err := formats.ReadItems(t.Context(), filepath.Join(folder(t, files{"stray.csv": "item,note\nx,\"odd\ny,\nz,odder\"\n"}), "stray.csv"))
	fixture.Refused(t, err, "line 2: a quoted value holds what look like whole rows")
}

func TestGlob(t *testing.T) {
	root := folder(t, files{"x/y/a.csv": "item,score\nx,0\n", "b.csv": "item,score\nx,1\n", "c.tsv": "item\tscore\nx\t1\n"})
	m, err := formats.Read(t.Context(), filepath.Join(root, "**", "*.csv"), formats.Options{})
	if err != nil || cells(m) != "b: x=1; a: x=0" || m.Provenance().Files[1].Name != "x/y/a.csv" {
		t.Errorf("got %v, %v", m, err)
	}
}

func TestDatesHoweverStored(t *testing.T) {
	const want = "date date: 2025-06-01"
	for _, date := range []string{"45809", "20250601", "1748736000", "1748736000000", "1-Jun-25", "01.06.2025 00:00"} {
		if got := contents(fixture.CSV(t, "system,x,date\na,0,"+date+"\n").SystemTable())[1]; got != want {
			t.Errorf("%s gives %s", date, got)
		}
	}
	if notes := fixture.CSV(t, "system,item,score,date\na,x,0,01/06/2025\n").Provenance().Notes; len(notes) != 1 || !strings.Contains(notes[0], "kept as text") {
		t.Errorf("a date that reads two ways has the notes %q", notes)
	}
	workbook := workbookOf([][]any{{"Task ID", "When", "Size", "Open"}, {"007", time.Date(2025, 6, 1, 0, 0, 0, 0, time.UTC), 45809, true}})
	got, err := formats.DecodeKeyed(t.Context(), "t.xlsx", []byte(workbook), formats.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{"item text: 007", "when date: 2025-06-01", "size integer: 45809", "open true/false: true"}, contents(got)); diff != "" {
		t.Error(diff)
	}
}

func TestJoinReportsUnmatchedIDs(t *testing.T) {
	root := folder(t, files{"r.csv": cleanCSV, "items.csv": "Instance ID;Repo\n007;web\n7;db\n"})
	m, err := formats.Read(t.Context(), filepath.Join(root, "r.csv"), formats.Options{Join: []string{filepath.Join(root, "items.csv")}})
	if err != nil {
		t.Fatal(err)
	}
	want := []string{"item text: 007|y", "repo text: web|", "items.csv has no row for 1 item: y.", "items.csv has 1 item with no results here: 7."}
	if diff := cmp.Diff(want, append(contents(m.ItemTable()), m.Provenance().Notes...)); diff != "" || len(m.Provenance().Files) != 2 {
		t.Error(diff, m.Provenance().Files)
	}
}

// The file is several batches long, and its last row alone shows that two
// columns are not what they seemed.
func TestLongParquetInBatches(t *testing.T) {
	slow.Test(t)
	type row struct {
		System, Item, Run string `parquet:",dict"`
		Score             float64
		Size, Late        int
	}
	const systems, items = 200, 1000
	rows := make([]row, systems*items)
	for i := range rows {
		rows[i] = row{fmt.Sprint("s", i/items), fmt.Sprint("i", i%items), "1", float64(min(1, i%items/(1+i/items))), i / items, 0}
	}
	rows[len(rows)-1].Late = 1
	for _, lastRun := range []string{"1", "again"} {
		rows[len(rows)-1].Run = lastRun
		m, err := formats.Decode(t.Context(), "r.parquet", []byte(parquetOf(rows...)), formats.Options{})
		if err != nil {
			t.Fatal(err)
		}
		size, _ := m.SystemTable().Lookup("size")
		for system := range systems {
			if score, n := m.Score(system); n != items || score != float64(items-1-system)/items || size.Number(system) != float64(system) {
				t.Fatalf("system %d scores %v on %d items", system, score, n)
			}
		}
		last := systems - 1
		if late, _ := m.Details(last, slices.Max(m.Runs(last))).Lookup("Late"); late.Len() != items || late.Number(items-1) != 1 {
			t.Errorf("the last run recorded %v", late)
		}
	}
	rows[len(rows)-1] = row{"s", "i", "1", 2, 0, 0}
	if _, err := formats.Decode(t.Context(), "r.parquet", []byte(parquetOf(rows...)), formats.Options{}); err == nil || !strings.Contains(err.Error(), "row 200000,") {
		t.Errorf("got %v", err)
	}
}

// Names are looked up ahead of the scores, and systems apart from items.
func TestTheEarliestFaultIsReported(t *testing.T) {
	faults := map[string]string{"system": ",late,1\n", "item": "a,,1\n", "score": "a,later,7\n"}
	for first, row := range faults {
		for second, next := range faults {
			text := "system,item,score\n"
			for item := range 20 {
				text += fmt.Sprintf("a,i%d,%d\n", item, item%2)
			}
			_, err := formats.Decode(t.Context(), "r.csv", []byte(text+row+next+"b,i1,1\n"), formats.Options{})
			if want := fmt.Sprintf("line 22, column %q", first); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("a bad %s and then a bad %s gave %v", first, second, err)
			}
		}
	}
}
