package lab

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
)

func TestCopyKeepsTheUsersNotebooks(t *testing.T) {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "tour.ipynb"), []byte("edited"), 0o600); err != nil {
		t.Fatal(err)
	}
	shipped := &fstest.MapFile{Data: []byte("shipped")}
	err := copyMissing(fstest.MapFS{"tour.ipynb": shipped, "card/items.ipynb": shipped, "tour.go": shipped}, folder)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"tour.ipynb": "edited", "card/items.ipynb": "shipped", "tour.go": ""} {
		if got, _ := os.ReadFile(filepath.Join(folder, name)); string(got) != want {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
}
