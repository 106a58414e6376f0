package main

import (
	"os"
	"testing"

	"github.com/assay-kernel/assay/stdlib/testenv"
)

func TestTheManualsCardsAreCurrent(t *testing.T) {
	testenv.Mirror(t)
	t.Setenv("ASSAY_CACHE", t.TempDir())
	t.Chdir("../../..")
	files, err := textFiles(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range files {
		if got, err := os.ReadFile(path); err != nil || string(got) != want {
			t.Errorf("%s is out of date; run 'go run ./cmd/internal/realcards' at the top of the repository, and read the difference", path)
		}
	}
}
