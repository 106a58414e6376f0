package data_test

import (
	"os"
	"testing"

	"github.com/assay-kernel/assay/data"
	"github.com/assay-kernel/assay/stdlib/formats"
	"github.com/assay-kernel/assay/stdlib/testenv"
)

func TestJoinedMetadataOutranksTheCatalogues(t *testing.T) {
	testenv.Mirror(t)
	t.Setenv("ASSAY_CACHE", t.TempDir())
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"verified.json": `{"resolved": ["astropy__astropy-12907"]}`,
		"mine.csv":      "item,difficulty\nastropy__astropy-12907,my own\n",
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	m, err := data.Open(t.Context(), "verified.json", formats.Options{Join: []string{"mine.csv"}})
	if err != nil {
		t.Fatal(err)
	}
	wantRows(t, m.ItemTable(), map[string]int{`difficulty == "my own"`: 1, `repo == "django/django"`: 231})
}
