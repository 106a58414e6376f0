package dsl_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/assay-kernel/assay/dsl"
)

// inFolder returns verbs that work in a new folder with the given files.
func inFolder(t *testing.T, files map[string]string) *dsl.Env {
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dsl.NewEnv(func() context.Context { return t.Context() })
}

func saved(t *testing.T, env *dsl.Env, value any, name string) string {
	t.Helper()
	env.Save(value, name)
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestCombineAndAddRuns(t *testing.T) {
	env := inFolder(t, map[string]string{"1.csv": "system,size,x,y\na,7,1,0\n", "2.csv": "system,size,y,z\na,8,1,1\nb,9,0,error\n"})
	first, second := env.Load("1.csv"), env.Load("2.csv")
	if err := dsl.Try(func() { first.Combine(second) }); err == nil || !strings.Contains(err.Error(), `"a" on item "y" is given twice`) {
		t.Errorf("got %v", err)
	}
	if m := first.Combine(second.Only("b")); m.Score("a") != 0.5 || m.Score("b") != 0 || !slices.Equal(m.SystemTable().Texts("size"), []string{"7", "9"}) {
		t.Errorf("got %v", m)
	}
	m := first.AddRuns(second)
	if m.Mean("a", "y") != 0.5 || !slices.Equal(m.Raw().Runs(0), []int{1, 2}) || !strings.Contains(m.String(), `disagree on "size"`) {
		t.Errorf("got %v", m)
	}
}

func TestTablesGroupJoinAndPlot(t *testing.T) {
	env := inFolder(t, map[string]string{
		"scores.csv": "system,score,date\na,0.5,2025-01-01\nb,0.25,2025-03-01\nc,,2025-02-01\nd,1,2025-04-01\n",
		"agents.csv": "System ID,agent\na,loom\nb,loom\nc,loom\nz,lathe\n",
	})
	joined := env.LoadTable("scores.csv").Join(env.LoadTable("agents.csv"))
	if !strings.Contains(joined.String(), "1 of 4 rows had no match by system") {
		t.Errorf("got %v", joined)
	}
	groups := joined.GroupBy("agent", "mean(score)", "median(score)", "count(score)", "max(date)")
	const want = "agent,n,mean_score,median_score,count_score,max_date\nloom,3,0.375,0.375,2,2025-03-01\n,1,1,1,1,2025-04-01\n"
	if got := saved(t, env, groups, "groups.csv"); got != want {
		t.Errorf("got %s", got)
	}
	if chart := joined.Plot("system", "score"); !slices.Equal(chart.Y.Names, []string{"a", "b", "c", "d"}) || chart.Series[0].X[1] != 0.25 || !strings.HasPrefix(chart.Caption, "1 row") {
		t.Errorf("got %+v", chart)
	}
	if svg := joined.Plot("date", "score").SVG(); !strings.Contains(svg, ">2025-0") {
		t.Error("the axis has no dates")
	}
	for want, verb := range map[string]func(){
		"two rows for \"loom\"": func() { joined.Join(joined, "agent") },
		"is not a summary":      func() { joined.GroupBy("agent", "average(score)") },
		"has no mean":           func() { joined.GroupBy("agent", "mean(system)") },
		"numbers last":          func() { joined.Plot("score", "system") },
	} {
		if err := dsl.Try(verb); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSaveWritesEachFormat(t *testing.T) {
	env := inFolder(t, map[string]string{"t.csv": "system,score\n[a]_50% & \\b,0.5\nc,0.25\n"})
	rows := env.LoadTable("t.csv")
	for name, want := range map[string]string{"c.svg": "<svg", "c.pdf": "%PDF-", "c.png": "\x89PNG"} {
		if got := saved(t, env, rows.Plot("system", "score"), name); !strings.HasPrefix(got, want) {
			t.Errorf("%s begins %.10q", name, got)
		}
	}
	if got := saved(t, env, rows, "t.tex"); !strings.Contains(got, "\\begin{tabular}{lr}\n\\hline\nsystem & score \\\\\n\\hline\n"+`{[}a]\_50\% \& \textbackslash{}b & 0.500 \\`) {
		t.Errorf("got %s", got)
	}
	err := dsl.Try(func() { env.Save(rows.Plot("system", "score"), "c.gif") })
	if left, _ := filepath.Glob("*.gif"); err == nil || len(left) > 0 {
		t.Errorf("got %v and the files %q", err, left)
	}
}
