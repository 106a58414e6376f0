package report

import (
	"strings"

	"github.com/rivo/uniseg"

	"github.com/assay-kernel/assay/stdlib/words"
)

// Text writes the report for a terminal. Charts are left out.
func (r *Report) Text() string {
	var blocks []string
	add := func(lines ...string) {
		if block := strings.Join(lines, "\n"); block != "" {
			blocks = append(blocks, block)
		}
	}
	add(words.Wrap(r.Finding, ""))

	var figures [][]gridCell
	for _, f := range r.Figures {
		figures = append(figures, []gridCell{{Text: "  " + words.OneLine(f.Label)}, {Text: f.Value(), Numeric: true}, {Text: f.Detail()}})
	}
	add(align(figures)...)

	for _, g := range r.grids() {
		add(g.text()...)
	}

	var notes []string
	for _, warning := range r.Warnings {
		notes = append(notes, words.Wrap("Warning: "+warning, "  "))
	}
	if r.Method != "" {
		notes = append(notes, words.Wrap("Method: "+r.Method, "  "))
	}
	if r.Data != "" {
		notes = append(notes, words.Wrap("Data: "+r.Data, "  "))
	}
	add(notes...)
	return strings.Join(blocks, "\n\n")
}

func (g grid) text() []string {
	var lines []string
	if g.Title != "" {
		lines = append(lines, words.OneLine(g.Title))
	}
	lines = append(lines, align(append([][]gridCell{g.Header}, g.Rows...))...)
	if g.Omitted != "" {
		lines = append(lines, g.Omitted)
	}
	return lines
}

// align pads cells into columns. text/tabwriter cannot mix left and right
// alignment, and miscounts wide characters.
func align(rows [][]gridCell) []string {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], uniseg.StringWidth(cell.Text))
		}
	}
	lines := make([]string, len(rows))
	for n, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			padding := strings.Repeat(" ", widths[i]-uniseg.StringWidth(cell.Text))
			cells[i] = cell.Text + padding
			if cell.Numeric {
				cells[i] = padding + cell.Text
			}
		}
		lines[n] = strings.TrimRight(strings.Join(cells, "  "), " ")
	}
	return lines
}
