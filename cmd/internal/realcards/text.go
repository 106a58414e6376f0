package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/template"

	"github.com/assay-kernel/assay/kernel/folder"
	"github.com/assay-kernel/assay/stdlib/card"
	"github.com/assay-kernel/assay/stdlib/report"
)

const (
	featured     = "swe-bench-verified"
	pagePath     = "docs/card-verified.html"
	statusesPath = "docs/statuses.md"
	picturePath  = "docs/card-verified.png"

	// The README's findings lie between these.
	opening = "<!-- Written by cmd/internal/realcards, from here -->\n"
	closing = "<!-- to here -->"
)

//go:embed *.md
var sources embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"text": report.EscapeMarkdown, "figure": figure, "warnings": warnings,
}).ParseFS(sources, "*.md"))

// textFiles returns what each file should hold, by its path, with the
// statuses of the named entries.
func textFiles(ctx context.Context, names []string) (map[string]string, error) {
	readme, err := os.ReadFile("README.md")
	before, rest, _ := strings.Cut(string(readme), opening)
	_, after, found := strings.Cut(rest, closing)
	if err != nil || !found {
		return nil, errors.New("there is no README.md here with a place marked for the findings; run this at the top of the repository")
	}

	var cards []*card.Card
	var shown *card.Card
	for _, name := range names {
		made, err := makeCard(ctx, name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		cards = append(cards, made)
		if name == featured {
			shown = made
		}
	}

	var statuses, findings strings.Builder
	if err := errors.Join(templates.ExecuteTemplate(&statuses, "statuses.md", cards), templates.ExecuteTemplate(&findings, "findings.md", shown)); err != nil {
		return nil, err
	}
	return map[string]string{
		pagePath:                shown.Page(),
		"docs/card-verified.md": shown.Markdown(),
		statusesPath:            statuses.String(),
		"README.md":             before + opening + findings.String() + closing + after,
	}, nil
}

// makeCard does what "assay card NAME" does.
func makeCard(ctx context.Context, name string) (*card.Card, error) {
	draft, err := folder.Make(ctx, card.Recipe{Data: name})
	if err != nil {
		return nil, err
	}
	defer draft.Close()
	return draft.Card, nil
}

// figure finds a figure of a card by the names that it has in the JSON.
func figure(c *card.Card, analysis, name string) (report.Figure, error) {
	for _, section := range c.Sections {
		for _, r := range section.Reports {
			if r.Analysis == analysis {
				return r.Figure(name)
			}
		}
	}
	return report.Figure{}, fmt.Errorf("the card has no %s report", analysis)
}

// warnings are those of all a section's reports, each once.
func warnings(s card.Section) (all []string) {
	for _, r := range s.Reports {
		for _, warning := range r.Warnings {
			if !slices.Contains(all, warning) {
				all = append(all, warning)
			}
		}
	}
	return all
}
