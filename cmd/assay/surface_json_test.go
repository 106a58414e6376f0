package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/assay-kernel/assay/data"
	"github.com/assay-kernel/assay/dsl"
	"github.com/assay-kernel/assay/harness/mine"
	"github.com/assay-kernel/assay/stdlib/card"
	"github.com/assay-kernel/assay/stdlib/report"
)

func TestSurfaceOfJSON(t *testing.T) {
	var features []string
	// A subtest, so that the working folder is back before the record is read.
	collected := t.Run("collect", func(t *testing.T) {
		e := inCopyOf(t, "testdata/stored/v1.0.0")
		for _, r := range everyReport(t, e) {
			features = append(features, keysOf(r.Analysis+": ", must(json.Marshal(r)))...)
			// A table without rows shows no keys.
			for _, table := range r.Tables {
				for _, column := range table.Rows.Names() {
					features = append(features, r.Analysis+": tables."+table.Name+"."+column)
				}
			}
		}
		m := e.Load("simulated.parquet")
		e.Save(e.Card(m), "new-card")
		features = append(features, keysOf("card: ", must(os.ReadFile("new-card/card.json")))...)
		e.Save(e.IRT(m).Calibration(), "new.json")
		features = append(features, keysOf("calibration: ", must(os.ReadFile("new.json")))...)
	})
	if !collected {
		return
	}
	for field := range reflect.TypeFor[card.Recipe]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		features = append(features, "card: options."+name)
	}
	compareSurface(t, "json", features)
}

func TestSurfaceOfNames(t *testing.T) {
	var features, variables []string
	for _, page := range slices.Concat(must(filepath.Glob("../../docs/*.md")), must(filepath.Glob("../../docs/*/*.md"))) {
		if filepath.Base(page) != "development.md" {
			variables = append(variables, regexp.MustCompile(`ASSAY_[A-Z_]+`).FindAllString(string(must(os.ReadFile(page))), -1)...)
		}
	}
	e := dsl.NewEnv(t.Context)
	for kind, names := range map[string][]string{
		"catalogue":          data.List().Columns()[0].Texts(),
		"variable":           variables,
		"column of AllPairs": e.Leaderboard(e.Load("sample")).AllPairs().Names(),
		"section":            card.SectionIDs(),
		"threshold":          card.Thresholds{}.Table().Columns()[0].Texts(),
	} {
		for _, name := range names {
			features = append(features, kind+": "+name)
		}
	}
	compareSurface(t, "names", features)
}

// keysOf lists the path of every member. A card's reports are left to their own analyses.
func keysOf(prefix string, text []byte) (paths []string) {
	var members map[string]json.RawMessage
	var elements []json.RawMessage
	if json.Unmarshal(text, &elements) == nil {
		for _, element := range elements {
			paths = append(paths, keysOf(prefix, element)...)
		}
	} else if json.Unmarshal(text, &members) == nil {
		for name, member := range members {
			paths = append(paths, prefix+name)
			switch {
			case name == "reports":
			case strings.HasSuffix(prefix, ": figures."):
				paths = append(paths, keysOf("any figure: ", member)...)
			default:
				paths = append(paths, keysOf(prefix+name+".", member)...)
			}
		}
	}
	return paths
}

// everyReport runs each analysis on data that fills its figures and tables.
func everyReport(t *testing.T, e *dsl.Env) (reports []*report.Report) {
	m := e.Load("sample")
	for _, section := range e.Card(m).Raw().Sections {
		reports = append(reports, section.Reports...)
	}
	a, b := m.SystemIDs()[0], m.SystemIDs()[1]
	small := e.Simulate(dsl.SimulateOptions{Systems: 40, Items: 30, Clusters: 2, Seed: 1})
	board, fit := e.Leaderboard(m), e.IRT(small)
	totals := []dsl.Total{{System: "a", Score: 0.6, Items: 100}, {System: "b", Score: 0.5, Items: 100}}
	reviews := e.LoadTable("sample-reviews")
	patch := "\"+a = first()\n+b = second()\n+c = third()\n+d = fourth()\n\""
	if err := os.WriteFile("patches.csv", []byte("system,item,patch,gold\na,x,"+patch+","+patch+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	tasks := e.Tasks("tasks.jsonl")
	for _, result := range []interface{ Report() *report.Report }{
		board.Groups(), board.PassAt(2), e.Compare(m, a, b), e.Compare(m, a, b).Within(0.05), e.Compare(totals, "a", "b"), e.Comparable(m, a, b),
		e.Contamination(m, dsl.ContaminationOptions{Scan: true}), e.Defects(dsl.Audit{Sampling: "targeted", Items: 500, Reviewed: 138, Broken: 82}),
		e.Agreement(reviews, dsl.AgreementOptions{Raters: []string{"passed", "merged"}}),
		e.Agreement(reviews, dsl.AgreementOptions{Judge: "passed", Truth: "merged"}),
		fit.CompareModels(), fit.Misfit(), fit.ShortForm(10), fit.Traits(2), fit.TraitsBy("cluster"), fit.Dependence(), fit.Explain(),
		fit.ParallelAnalysis(), e.IRT(m).DIF("agent"), small.Abilities(fit), e.Scope(tasks, "gold"),
		e.Contamination(e.LoadTable("patches.csv")), new(mine.Result),
		e.Defects(dsl.Audit{Sampling: "stratified", Strata: []dsl.Stratum{{Name: "a", Items: 90, Reviewed: 9, Broken: 1}, {Name: "b", Items: 50, Reviewed: 9}}}),
	} {
		reports = append(reports, result.Report())
	}
	graded, runs, reviewed := replayHarness(t, e)
	return append(reports, graded, runs, reviewed, tasks.Raw().Report())
}
