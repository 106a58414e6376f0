package display_test

import (
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-kernel/assay/kernel/display"
)

type twoForms struct{}

func (twoForms) String() string   { return "plain" }
func (twoForms) HTML() string     { return "<b>rich</b>" }
func (twoForms) Markdown() string { return "**rich**" }

type whole struct{ twoForms }

func (whole) Render() display.Data { return display.MakeData3("text/html", "own", "<i>own</i>") }

func TestForms(t *testing.T) {
	drawing := filepath.Join(t.TempDir(), "drawing")
	if err := os.WriteFile(drawing, []byte("<svg></svg>\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	type forms = display.MIMEMap
	for name, test := range map[string]struct {
		got  display.Data
		want forms
	}{
		"plain value": {display.Auto([]int{1, 2}), forms{"text/plain": "[1 2]"}},
		"all forms":   {display.Auto(twoForms{}), forms{"text/plain": "plain", "text/html": "<b>rich</b>", "text/markdown": "**rich**"}},
		"Render wins": {display.Auto(whole{}), forms{"text/plain": "own", "text/html": "<i>own</i>", "text/markdown": "**rich**"}},
		"math":        {display.Math("$x$"), forms{"text/plain": "$x$", "text/latex": "$$x$$"}},
		"binary":      {display.PNG([]byte{1, 2}), forms{"text/plain": "image/png, 2 bytes", "image/png": []byte{1, 2}}},
		"reader":      {display.Any("text/html", strings.NewReader("<p>")), forms{"text/plain": "<p>", "text/html": "<p>"}},
		"guessed":     {display.File("", drawing), forms{"text/plain": "<svg></svg>\n", "image/svg+xml": "<svg></svg>\n"}},
	} {
		if diff := cmp.Diff(test.want, test.got.Data); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestImageIsPNG(t *testing.T) {
	forms := display.Auto(image.NewGray(image.Rect(0, 0, 3, 2))).Data
	encoded, _ := forms["image/png"].([]byte)
	if !strings.HasPrefix(string(encoded), "\x89PNG") || forms["text/plain"] != "image, 3 x 2 pixels" {
		t.Errorf("got %v", forms)
	}
}
