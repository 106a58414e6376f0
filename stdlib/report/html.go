package report

import (
	_ "embed"
	"encoding/base64"
	"html/template"
	"strings"

	"github.com/assay-kernel/assay/stdlib/chart"
)

//go:embed report.html
var fragmentSource string

var fragment = template.Must(template.New("report").Funcs(template.FuncMap{"picture": picture}).Parse(fragmentSource))

// HTML writes the report as a fragment for a notebook. It sets no
// colours, so that it follows the host's theme, and it uses only what Jupyter
// keeps in a notebook that is not trusted.
func (r *Report) HTML() string { return r.render("report", r.grids()) }

// FullHTML is [Report.HTML] for a page that stands alone, whose reader cannot
// ask for more rows: up to 1,000 more of each table can be unfolded.
func (r *Report) FullHTML() string { return r.render("report", r.unfoldingGrids()) }

func (r *Report) page() string { return r.render("page", r.unfoldingGrids()) }

func (r *Report) render(name string, grids []grid) string {
	view := struct {
		*Report
		Grids []grid
	}{r, grids}
	var out strings.Builder
	if err := fragment.ExecuteTemplate(&out, name, view); err != nil {
		panic(err) // the template is fixed and the writer cannot fail
	}
	return out.String()
}

func picture(c *chart.Chart) template.URL {
	return template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString([]byte(c.SVG())))
}
