package recipe

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-kernel/assay/stdlib/card"
	"github.com/assay-kernel/assay/stdlib/table"
)

const (
	wide  = "system,x,y\na,1,0\nb,1,1\n"
	ofOne = "item,score\nx,1\ny,0\n"
)

func inFolder(t *testing.T, files map[string]string) string {
	folder := t.TempDir()
	t.Chdir(folder)
	for name, content := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

// packed returns the stage, the names of the copies and the systems that they give.
func packed(t *testing.T, r card.Recipe) (stage *Stage, copies, systems string) {
	t.Helper()
	stage, err := NewStage()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stage.Close)
	if err := stage.Pack(t.Context(), r); err != nil {
		t.Fatal(err)
	}
	m, _, err := Open(t.Context(), stage.Origin.Recipe, stage.Folder)
	if err != nil {
		t.Fatal(err)
	}
	return stage, strings.Join(table.Each(stage.Origin.Inputs, func(i card.Input) string { return i.Name }), " "), strings.Join(m.SystemIDs(), " ")
}

func TestPackCopiesWhatIsReadAndNamesNoMore(t *testing.T) {
	folder := inFolder(t, map[string]string{
		"deep/down/board.csv":    wide,
		"runs/alder/results.csv": ofOne, "runs/birch/results.csv": ofOne, "runs/keys.json": `{"token": "secret"}`,
		"runs/old-card/card.html": "", "runs/old-card/card.json": "", "runs/old-card/inputs/alder.csv": ofOne,
		"text/a.txt": ofOne, "text/b.txt": ofOne,
		"20250101_pine/results/results.json": `{"resolved": ["x"], "no_generation": []}`,
		"20250101_pine/metadata.yaml":        "info:\n  name: Pine\n",
	})
	for _, test := range []struct {
		data            string
		items           []string
		copies, systems string
	}{
		{"deep/down/board.csv", nil, "inputs/board.csv", "a b"},
		{"runs/alder/results.csv", nil, "inputs/alder/results.csv", "alder"},
		{"runs", nil, "inputs/runs/alder/results.csv inputs/runs/birch/results.csv", "alder birch"},
		{"runs/*/results.csv", nil, "inputs/runs/alder/results.csv inputs/runs/birch/results.csv", "alder birch"},
		{"text/*.txt", nil, "inputs/responses.parquet", "a b"},
		{"20250101_pine/results/results.json", []string{"x", "y"}, "inputs/20250101_pine/metadata.yaml inputs/20250101_pine/results/results.json", "20250101_pine"},
	} {
		r := card.Recipe{Data: filepath.Join(folder, test.data)}
		r.Load.Items = test.items
		stage, copies, systems := packed(t, r)
		if copies != test.copies || systems != test.systems {
			t.Errorf("%s: copied %s, which give %s", test.data, copies, systems)
		}
		if text, _ := json.Marshal(stage.Origin); strings.Contains(string(text), t.Name()) {
			t.Errorf("%s: a path of this machine is in %s", test.data, text)
		}
		if notes := strings.Join(stage.Origin.Recipe.Notes, " "); strings.Contains(notes, "keys.json") != (test.data == "runs") {
			t.Errorf("%s: the notes are %q", test.data, notes)
		}
	}
}

func TestPackKeepsFilesOfOneNameApart(t *testing.T) {
	inFolder(t, map[string]string{"a/t.csv": wide, "b/t.csv": "item,broken\nx,true\ny,false\n", "c/t.csv": "system,model\na,m\nb,n\n"})
	r := card.Recipe{Data: "a/t.csv", Labels: "b/t.csv"}
	r.Load.Join = []string{"c/t.csv"}
	if _, copies, _ := packed(t, r); copies != "inputs/t.csv inputs/other-2/t.csv inputs/other-3/t.csv" || r.Load.Join[0] != "c/t.csv" {
		t.Errorf("copied %s, and left the recipe's %s", copies, r.Load.Join)
	}
}

func TestPackNamesTheNearestFile(t *testing.T) {
	inFolder(t, map[string]string{"r.csv": wide, "audit.csv": ""})
	stage, _, _ := packed(t, card.Recipe{Data: "r.csv"})
	if err := stage.Pack(t.Context(), card.Recipe{Data: "r.csv", Labels: "audits.csv"}); err == nil || !strings.Contains(err.Error(), "audit.csv") {
		t.Errorf("got %v", err)
	}
}

func TestPackDownloadsOnceAndKeepsNoSecret(t *testing.T) {
	requests := 0
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests++
		_, _ = io.WriteString(w, ofOne)
	}))
	defer server.Close()
	stage, _, systems := packed(t, card.Recipe{Data: server.URL + "/alder/results.csv?token=secret"})
	want := []card.Input{{
		Name: "inputs/alder/results.csv", From: server.URL + "/alder/results.csv",
		SHA256: "6d1cdfdb8d2489946fa706e6ad215fa62e757fe34c82657a84702b8b449070c1", // by sha256sum
	}}
	if diff := cmp.Diff(want, stage.Origin.Inputs); diff != "" || requests != 1 || systems != "alder" {
		t.Errorf("%d requests gave %s: %s", requests, systems, diff)
	}
}

func TestPackSavesWhatAPipeGave(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs /dev/fd")
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	_, _ = writer.WriteString(wide)
	writer.Close()
	if _, copies, systems := packed(t, card.Recipe{Data: fmt.Sprint("/dev/fd/", reader.Fd())}); copies != "inputs/responses.parquet" || systems != "a b" {
		t.Errorf("copied %s, which give %s", copies, systems)
	}
}
