package report

import (
	"fmt"
	"strings"

	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/words"
)

// LaTeX writes the report for \input, with no need of any package. Wide tables
// shrink to fit where graphicx is loaded. Charts are left out.
func (r *Report) LaTeX() string {
	var out strings.Builder
	paragraph := func(format, text string) {
		if text != "" {
			fmt.Fprintf(&out, `{\raggedright\noindent `+format+"\\par}\n\n", strings.ReplaceAll(escapeLaTeX(text), `\_`, `\_\allowbreak{}`))
		}
	}
	paragraph(`\textbf{%s}`, r.Finding)
	if len(r.Figures) > 0 {
		out.WriteString("\\begin{itemize}\n")
		for _, f := range r.Figures {
			fmt.Fprintf(&out, "\\item %s: %s\n", escapeLaTeX(f.Label), escapeLaTeX(f.String()))
		}
		out.WriteString("\\end{itemize}\n\n")
	}
	for _, g := range r.grids() {
		paragraph(`\emph{%s}`, g.Title)
		out.WriteString(g.latex())
		paragraph("%s", g.Omitted)
	}
	for _, warning := range r.Warnings {
		paragraph(`\textbf{Warning:} %s`, warning)
	}
	paragraph("Method: %s", r.Method)
	paragraph("Data: %s", r.Data)
	return strings.TrimSuffix(out.String(), "\n")
}

func (g grid) latex() string {
	if len(g.Header) == 0 {
		return ""
	}
	line := func(cells []gridCell) string {
		return strings.Join(table.Each(cells, func(cell gridCell) string { return escapeLaTeX(cell.Text) }), " & ") + ` \\` + "\n"
	}
	alignment := ""
	for _, cell := range g.Header {
		alignment += map[bool]string{false: "l", true: "r"}[cell.Numeric]
	}
	return fmt.Sprintf(latexTable,
		alignment, line(g.Header), strings.Join(table.Each(g.Rows, line), ""))
}

// A table that stays too wide spills into both margins, not off the page's right.
const latexTable = `\begin{center}\footnotesize
\sbox0{\begin{tabular}{%s}
\hline
%s\hline
%s\hline
\end{tabular}}
\ifdim\wd0>\linewidth\ifdefined\resizebox\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi
\makebox[\linewidth]{\usebox0}
\end{center}

`

// After \\ or \item, a bracket or a star would be read as an argument.
var latexEscapes = strings.NewReplacer(
	`\`, `\textbackslash{}`, "{", `\{`, "}", `\}`, "$", `\$`, "&", `\&`, "#", `\#`, "%", `\%`, "_", `\_`,
	"^", `\textasciicircum{}`, "~", `\textasciitilde{}`, "<", `\textless{}`, ">", `\textgreater{}`, "|", `\textbar{}`,
	"[", "{[}", "*", "{*}", "--", "-{}-", `"`, `\texttt{"}`, "`", `\textasciigrave{}`,
	"–", "--", "—", "---", "…", `\ldots{}`, "−", "$-$", "±", `$\pm$`, "×", `$\times$`, "≤", `$\le$`, "≥", `$\ge$`, "²", "$^2$",
	"α", `$\alpha$`, "θ", `$\theta$`, "χ", `$\chi$`, "κ", `$\kappa$`, "τ", `$\tau$`, "ρ", `$\rho$`,
	"β", `$\beta$`, "δ", `$\delta$`, "λ", `$\lambda$`, "≠", `$\ne$`, "√", `$\surd$`, "✓", `$\surd$`, "✕", `$\times$`,
)

func escapeLaTeX(text string) string { return latexEscapes.Replace(words.OneLine(text)) }
