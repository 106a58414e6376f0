package card

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func writeFiles(t *testing.T, folder string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestRewritingAFolderLosesNothingOfTheUsers(t *testing.T) {
	folder := t.TempDir()
	save := func(notebook string, inputs map[string]string) {
		t.Helper()
		stage := t.TempDir()
		c := &Card{Sections: []Section{{ID: "items"}, {ID: "setup"}}, Origin: Origin{Notebooks: true}}
		for name := range inputs {
			c.Origin.Inputs = append(c.Origin.Inputs, Input{Name: name})
		}
		writeFiles(t, stage, inputs)
		writeFiles(t, stage, map[string]string{"items.ipynb": notebook, "setup.ipynb": notebook})
		if _, err := c.SaveFolder(folder, stage); err != nil {
			t.Fatal(err)
		}
	}
	writeFiles(t, folder, map[string]string{"notes.txt": "mine", "inputs/original.csv": "mine", "card.json": "mine"})
	save("first", map[string]string{"inputs/original.csv": "mine", "inputs/old/copy.csv": "copy", "inputs/edited.csv": "copy"})
	writeFiles(t, folder, map[string]string{"items.ipynb": "mine", "inputs/edited.csv": "mine"})
	save("second", map[string]string{"inputs/new.csv": "copy"})

	got := map[string]string{}
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == PageFile || name == JSONFile {
			return err
		}
		content, err := os.ReadFile(filepath.Join(folder, name))
		got[name] = string(content)
		return err
	})
	want := map[string]string{
		"notes.txt": "mine", "inputs/original.csv": "mine", "inputs/edited.csv": "mine", "replaced-1/card.json": "mine", "replaced-2/items.ipynb": "mine",
		"items.ipynb": "second", "setup.ipynb": "second", "inputs/new.csv": "copy",
	}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
}
