package notebooks

import (
	"strings"
	"testing"

	"github.com/assay-kernel/assay/data/published"
)

func TestEveryPublishedFigureIsShownInItsNotebook(t *testing.T) {
	figures, err := published.Figures(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if figures, err = figures.Select("notebook", "figure"); err != nil {
		t.Fatal(err)
	}
	names, descriptions := figures.Columns()[0].Texts(), figures.Columns()[1].Texts()
	for row, name := range names {
		contents, err := Files.ReadFile("published/" + name + ".ipynb")
		if err != nil || !strings.Contains(string(contents), `"`+descriptions[row]+"  ") {
			t.Errorf("%s has no row %q (%v)", name, descriptions[row], err)
		}
	}
}
