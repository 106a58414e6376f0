// Package markup holds what the pages of a report and of a card share.
package markup

import (
	_ "embed"
	"html/template"
	"regexp"

	"github.com/assay-kernel/assay/stdlib/words"
)

//go:embed base.css
var style string

// Funcs are for templates: "style" is the style sheet of a page with reports,
// and "text" writes a string that may hold a user's names.
var Funcs = template.FuncMap{
	"style": func() template.CSS { return template.CSS(style) },
	"text":  text,
}

const letter = `[\p{Arabic}\p{Hebrew}\p{Syriac}\p{Thaana}\p{Nko}]`

var rightToLeft = regexp.MustCompile(letter + `(?:[ \p{Mn}]*` + letter + `)*\p{Mn}*`)

// text isolates right-to-left words, which would otherwise swap places with
// the numbers and names after them.
func text(s string) template.HTML {
	return template.HTML(rightToLeft.ReplaceAllString(template.HTMLEscapeString(words.OneLine(s)), "<bdi>$0</bdi>"))
}
