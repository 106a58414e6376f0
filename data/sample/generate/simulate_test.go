package main

import (
	"fmt"
	"runtime"
	"slices"
	"testing"

	"github.com/assay-kernel/assay/data/sample"
	"github.com/assay-kernel/assay/stdlib/suspects"
)

func TestEmbeddedSampleIsCurrent(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("the embedded file is made with amd64's rounding")
	}
	want, err := simulate()
	if err != nil {
		t.Fatal(err)
	}
	got, err := sample.Load(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if got.Label() != "sample (simulated)" || !slices.Equal(got.SystemIDs(), want.SystemIDs()) || !slices.Equal(got.ItemIDs(), want.ItemIDs()) {
		t.Fatal("the label or the names differ; run go generate ./data/...")
	}
	for system := range want.NumSystems() {
		for item := range want.NumItems() {
			if fmt.Sprint(got.Cell(system, item, 1)) != fmt.Sprint(want.Cell(system, item, 1)) {
				t.Fatalf("system %d on item %d differs; run go generate ./data/...", system, item)
			}
		}
	}
}

func TestPlantedItemsAreFound(t *testing.T) {
	m, err := sample.Load(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	queue, err := suspects.Find(t.Context(), m, suspects.Options{})
	if err != nil {
		t.Fatal(err)
	}
	planted, _ := m.ItemTable().Lookup("planted")
	for item, id := range m.ItemIDs() {
		switch flaw := planted.Text(item); {
		case flaw == unsolvable && !slices.Contains(queue.NeverSolved, id), flaw == reversed && !slices.Contains(queue.ItemIDs(), id):
			t.Errorf("%s is %s, but was not found", id, flaw)
		}
	}
}
