package formats

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"
)

// Excel's hint at the delimiter, on a line of its own.
var delimiterHint = regexp.MustCompile(`^"?sep=."?\n`)

// decodeText returns a text file as UTF-8 with "\n" between lines.
func decodeText(content []byte) (string, error) {
	decoded, err := encodingOf(content).NewDecoder().Bytes(content)
	if err != nil {
		return "", fmt.Errorf("%w; save the file as UTF-8", err)
	}
	// macOS writes é as two characters, which would make two names of one.
	text := strings.ReplaceAll(strings.TrimSuffix(norm.NFC.String(string(decoded)), "\x1a"), "\r\n", "\n")
	if strings.Contains(text, "\x00") {
		return "", errors.New("neither text nor a format that assay reads; save the results as Parquet, CSV, .xlsx or JSON")
	}
	return delimiterHint.ReplaceAllString(strings.ReplaceAll(text, "\r", "\n"), "\n"), nil
}

func encodingOf(content []byte) encoding.Encoding {
	switch start := string(content[:min(2, len(content))]); {
	case start == "\xff\xfe" || len(start) == 2 && start[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case start == "\xfe\xff" || start[0] == 0:
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case utf8.Valid(content):
		return unicode.UTF8BOM
	}
	return charmap.Windows1252
}

// A spreadsheet runs a cell that begins with one of these as a formula, unless
// an apostrophe comes first.
const formulaStarts = "=+-@\t\r"

func looksLikeFormula(text string) bool {
	text = strings.TrimLeft(text, "'")
	return text != "" && strings.ContainsRune(formulaStarts, rune(text[0]))
}

func guard(text string) string {
	if looksLikeFormula(text) {
		return "'" + text
	}
	return text
}

func unguard(text string) string {
	if looksLikeFormula(text) {
		return strings.TrimPrefix(text, "'")
	}
	return text
}
