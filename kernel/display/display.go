// Package display makes rich output for a notebook. It has the names and
// shapes of gophernotes' package, so notebooks written for that kernel run
// here. A cell uses it without an import.
//
// A [Data] value shows when it is a cell's last expression or is passed to
// Display:
//
//	Display(display.Markdown("**done**"))
package display

import (
	"fmt"
	"os"
	"strings"
)

// MIMEMap holds one value for each MIME type.
type MIMEMap = map[string]any

// Data is one output in all the forms it has; the front end picks the richest
// that it can show. Data is an alias, so that other packages can make one
// without importing this one.
type Data = struct {
	Data      MIMEMap
	Metadata  MIMEMap
	Transient MIMEMap
}

// The MIME types that front ends commonly show.
const (
	MIMETypeHTML       = "text/html"
	MIMETypeJavaScript = "application/javascript"
	MIMETypeJPEG       = "image/jpeg"
	MIMETypeJSON       = "application/json"
	MIMETypeLatex      = "text/latex"
	MIMETypeMarkdown   = "text/markdown"
	MIMETypePNG        = "image/png"
	MIMETypePDF        = "application/pdf"
	MIMETypeSVG        = "image/svg+xml"
	MIMETypeText       = "text/plain"
)

// HTML shows a fragment of a web page.
func HTML(html string) Data { return MakeData(MIMETypeHTML, html) }

// JavaScript runs a script in the front end.
func JavaScript(script string) Data { return MakeData(MIMETypeJavaScript, script) }

// JPEG shows an encoded JPEG image.
func JPEG(image []byte) Data { return MakeData(MIMETypeJPEG, image) }

// JSON shows an object as a tree.
func JSON(object map[string]any) Data { return MakeData(MIMETypeJSON, object) }

// Latex shows LaTeX text, in which formulas stand between dollar signs.
func Latex(latex string) Data { return MakeData(MIMETypeLatex, latex) }

// Markdown shows formatted text.
func Markdown(markdown string) Data { return MakeData(MIMETypeMarkdown, markdown) }

// Math shows one LaTeX formula on a line of its own.
func Math(formula string) Data {
	return MakeData3(MIMETypeLatex, formula, "$$"+strings.Trim(formula, "$")+"$$")
}

// PDF shows an encoded PDF document.
func PDF(document []byte) Data { return MakeData(MIMETypePDF, document) }

// PNG shows an encoded PNG image.
func PNG(image []byte) Data { return MakeData(MIMETypePNG, image) }

// SVG shows a vector drawing.
func SVG(svg string) Data { return MakeData(MIMETypeSVG, svg) }

// File shows a file's contents. An empty MIME type is guessed from them.
func File(mimeType, path string) Data {
	contents, err := os.ReadFile(path)
	if err != nil {
		return failure(err)
	}
	return Any(mimeType, contents)
}

// MIME joins ready-made forms of an output and their metadata.
func MIME(data, metadata MIMEMap) Data { return Data{Data: data, Metadata: metadata} }

// WithID shows a value in place of every earlier output with the same id.
func WithID(id string, value any) Data {
	data := Auto(value)
	data.Transient = MIMEMap{"display_id": id}
	return data
}

// MakeData shows data as the given MIME type, with a plain form for terminals.
func MakeData(mimeType string, data any) Data {
	if encoded, ok := data.([]byte); ok {
		if !isText(mimeType) {
			return MakeData3(mimeType, fmt.Sprintf("%s, %d bytes", mimeType, len(encoded)), encoded)
		}
		data = string(encoded)
	}
	return MakeData3(mimeType, fmt.Sprint(data), data)
}

// MakeData3 shows data as the given MIME type, and plain in a terminal.
func MakeData3(mimeType, plain string, data any) Data {
	forms := MIMEMap{MIMETypeText: plain}
	forms[mimeType] = data
	return Data{Data: forms}
}

// isText reports whether Jupyter carries the type as text rather than base64.
func isText(mimeType string) bool {
	return strings.HasPrefix(mimeType, "text/") || strings.HasSuffix(mimeType, "xml") ||
		strings.HasSuffix(mimeType, "json") || mimeType == MIMETypeJavaScript
}

// failure shows an error in place of the output that it prevented.
func failure(err error) Data { return MakeData(MIMETypeText, "display: "+err.Error()) }
