package card

import (
	"embed"
	"encoding/json"
	"html/template"
	"io"
	"slices"
	"strings"
	text "text/template"

	"github.com/assay-kernel/assay/stdlib/contamination"
	"github.com/assay-kernel/assay/stdlib/report"
	"github.com/assay-kernel/assay/stdlib/responses"
)

//go:embed templates
var templates embed.FS

var (
	pages = template.Must(template.New("").Funcs(template.FuncMap{
		"report":     func(r *report.Report) template.HTML { return template.HTML(r.HTML()) },
		"fullReport": func(r *report.Report) template.HTML { return template.HTML(r.FullHTML()) },
		"class":      func(s Status) string { return strings.ReplaceAll(string(s), " ", "-") },
	}).ParseFS(templates, "templates/*.html", "templates/*.css"))

	markdown = text.Must(text.New("").Funcs(text.FuncMap{"text": report.EscapeMarkdown}).ParseFS(templates, "templates/*.md"))
)

type executor interface {
	ExecuteTemplate(w io.Writer, name string, data any) error
}

func render(set executor, name string, data any) string {
	var out strings.Builder
	if err := set.ExecuteTemplate(&out, name, data); err != nil {
		panic(err) // the templates are fixed and the writer cannot fail
	}
	return out.String()
}

// Page writes the whole card as one HTML page that needs no other file.
func (c *Card) Page() string { return render(pages, "page.html", c) }

// HTML writes the summary as a fragment for a notebook.
func (c *Card) HTML() string { return render(pages, "notebook-card", c) }

// HTML writes the whole section as a fragment for a notebook.
func (s Section) HTML() string { return render(pages, "notebook-section", s) }

// Markdown writes the whole card, without its charts.
func (c *Card) Markdown() string { return render(markdown, "card.md", c) }

// MarshalJSON writes the whole card, without its charts.
func (c *Card) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Format     int                  `json:"format"`
		Data       string               `json:"data"`
		Provenance responses.Provenance `json:"provenance"`
		Seed       uint64               `json:"seed"`
		Options    record               `json:"options"`
		Sections   []Section            `json:"sections"`
	}{report.Format, c.Data, c.Provenance, c.Options.Seed, c.Options.record(), c.Sections})
}

// A record is the options that were set, other than the seed. Those that are
// results are only named, as their reports are in the sections.
type record struct {
	AsOf          string                `json:"as_of,omitempty"`
	Contamination contamination.Options `json:"contamination,omitzero"`
	Given         []string              `json:"given,omitempty"`
}

func (o Options) record() record {
	r := record{AsOf: o.AsOf, Contamination: o.Contamination}
	for name, given := range map[string]bool{"defects": o.Defects != nil, "merge_gap": o.MergeGap != nil, "agreement": o.Agreement != nil, "probes": o.Probes != nil} {
		if given {
			r.Given = append(r.Given, name)
		}
	}
	slices.Sort(r.Given)
	return r
}
