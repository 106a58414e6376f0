package main

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/assay-kernel/assay/data"
	"github.com/assay-kernel/assay/dsl"
	"github.com/assay-kernel/assay/stdlib/card"
	"github.com/assay-kernel/assay/stdlib/testenv"
)

const remedy = "run 'go run ./cmd/internal/realcards' at the top of the repository, and read the difference"

func atTheTop(t *testing.T) (statuses string) {
	testenv.Mirror(t)
	t.Setenv("ASSAY_CACHE", t.TempDir())
	t.Chdir("../../..")
	text, err := os.ReadFile(statusesPath)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestTheFeaturedCardIsCurrent(t *testing.T) {
	statuses := atTheTop(t)
	files, err := textFiles(t.Context(), []string{featured})
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(files[statusesPath]) {
		if !strings.Contains(statuses, line) {
			t.Errorf("%s lacks %q; %s", statusesPath, line, remedy)
		}
	}
	delete(files, statusesPath)
	for path, want := range files {
		if got, err := os.ReadFile(path); err != nil || string(got) != want {
			t.Errorf("%s is out of date; %s", path, remedy)
		}
	}
}

// The sections that simulate would take a minute for all the entries, so they
// are checked on the featured card alone.
func TestTheOtherStatusesAreCurrent(t *testing.T) {
	statuses, ids := atTheTop(t), card.SectionIDs()
	quick := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return id == "provenance" || id == "items" || id == "dimensionality" })
	e := dsl.NewEnv(t.Context)
	for _, name := range data.Names() {
		row := regexp.MustCompile("(?m)^\\| `" + name + "`.*").FindString(statuses)
		cells := strings.Split(strings.NewReplacer("*", "", "–", string(card.NotAssessed)).Replace(strings.TrimSuffix(row, " |")), " | ")
		if len(cells) != 2+len(ids) {
			t.Fatalf("%s has the row %q; %s", name, row, remedy)
		}
		for _, s := range e.Card(e.Load(name), dsl.CardOptions{Only: quick}).Raw().Sections {
			if written := cells[2+slices.Index(ids, s.ID)]; written != string(s.Status) {
				t.Errorf("%s of %s is %s, not %s; %s", s.ID, name, s.Status, written, remedy)
			}
		}
	}
}
