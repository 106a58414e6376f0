package chart

import (
	"encoding/xml"
	"math"
	"slices"
	"strings"
	"testing"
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
