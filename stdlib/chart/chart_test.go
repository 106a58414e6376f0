package chart

import (
	"encoding/xml"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot/vg"
)

// texts parses a chart's SVG and returns what it says.
func texts(t *testing.T, c *Chart) []string {
	t.Helper()
	var document struct {
		Texts []string `xml:"g>text"`
	}
	svg := c.SVG()
	if err := xml.Unmarshal([]byte(svg), &document); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(svg, "NaN") || strings.Contains(svg, "Inf") || svg != c.SVG() {
		t.Error("the SVG holds a number that is not finite, or differs between calls")
	}
	return document.Texts
}

func TestNamesStayText(t *testing.T) {
	const name = `<script>"a" & $b$ d="1.2345"`
	got := texts(t, &Chart{
		Title: "Scores", Simulated: true,
		X:      Axis{Percent: true, Min: 0, Max: 1},
		Y:      Axis{Names: []string{name, "bell\a"}},
		Series: []Series{{Name: "<b>", Mark: XRanges, X: []float64{0.5, 0.6}, Y: []float64{0, 1}, Low: []float64{0.4, math.NaN()}, High: []float64{0.6, math.NaN()}}},
	})
	for _, want := range []string{"Scores (simulated data)", name, "bell ", "<b>", "0%", "60%", "100%"} {
		if !slices.Contains(got, want) {
			t.Errorf("no text %q among %q", want, got)
		}
	}
}

func TestAwkwardDataStillDraws(t *testing.T) {
	for _, values := range [][]float64{nil, {0}, {0.3, 0.3}, {math.NaN()}, {math.Inf(1), 1}, {-1e12, 1e-12}} {
		for mark := range YRanges + 1 {
			panel := &Chart{Title: "panel", Series: []Series{{Mark: mark, X: values, Y: values, Low: values, High: values}}, Rules: []Rule{{At: math.NaN()}}}
			for _, c := range []*Chart{panel, {Title: "all", Panels: []*Chart{panel, panel, panel, panel}}} {
				if got := texts(t, c); !slices.Contains(got, "panel") {
					t.Errorf("mark %d of %v: %q", mark, values, got)
				}
			}
		}
	}
}

func TestTicks(t *testing.T) {
	for _, c := range []struct {
		axis   Axis
		values []float64
		want   string
	}{
		{Axis{}, []float64{1, 3}, "1 2 3"},
		{Axis{}, []float64{-0.11, 0.21}, "−0.1 0 0.1 0.2"},
		{Axis{}, []float64{0, 30000}, "0 10,000 20,000 30,000"},
		{Axis{Percent: true, Max: 1}, nil, "0% 20% 40% 60% 80% 100%"},
		{Axis{Log: true}, []float64{0, 0.2, 5}, "0.2 0.5 1 2 5"},
		{Axis{Log: true}, []float64{0.01, 100}, "0.01 0.1 1 10 100"},
		{Axis{Log: true}, []float64{2, 5}, "2 3 4 5"},
	} {
		var got []string
		for _, tick := range newScale(c.axis, c.values).ticks(5) {
			got = append(got, tick.text)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%+v over %v: %q, want %s", c.axis, c.values, got, c.want)
		}
	}
}

func TestLongNamesThatDifferInTheMiddleStayApart(t *testing.T) {
	padding := strings.Repeat("long-", 7)
	names := []string{padding + "first" + padding, padding + "other" + padding}
	if got := texts(t, &Chart{Y: Axis{Names: names}}); !slices.Contains(got, names[0]) || !slices.Contains(got, names[1]) {
		t.Errorf("got %q", got)
	}
}

func TestColourIsNeverTheOnlyDifference(t *testing.T) {
	seen := map[string]Colour{}
	for colour := range Secondary + 1 {
		glyph := glyphs(colour, []vg.Point{{}}, false)
		form := fmt.Sprint(glyph.path, glyph.fill)
		if other, ok := seen[form]; ok {
			t.Errorf("colours %d and %d have one shape", other, colour)
		}
		seen[form] = colour
	}
	c := &Chart{Series: []Series{{Name: "a", Mark: Line}, {Name: "b", Mark: Line, Colour: Secondary}}}
	if slices.Equal(c.line(0, nil).dashes, c.line(1, nil).dashes) {
		t.Error("two named lines have the same dashes")
	}
}

func TestACrowdMakesASmallFile(t *testing.T) {
	var crowd Series
	for i := range 100_000 {
		crowd.X, crowd.Y = append(crowd.X, float64(i)), append(crowd.Y, float64(i))
	}
	if size := len((&Chart{Series: []Series{crowd}}).SVG()); size > 40_000 {
		t.Errorf("%d bytes", size)
	}
}

func TestSavesEachFormat(t *testing.T) {
	c := &Chart{Title: "Scores", Series: []Series{{Name: "a", X: []float64{-1, 1}, Y: []float64{0, 1}}}}
	for name, start := range map[string]string{"c.svg": "<svg", "c.pdf": "%PDF", "c.png": "\x89PNG"} {
		path := filepath.Join(t.TempDir(), name)
		err := c.Save(path)
		if saved, _ := os.ReadFile(path); err != nil || !strings.HasPrefix(string(saved), start) {
			t.Errorf("%s: %v", name, err)
		}
		if err := (&Chart{Title: "模型"}).Save(path); (err == nil) != (name == "c.svg") {
			t.Errorf("%s, with letters that the font lacks: %v", name, err)
		}
	}
}
