// Package words holds the phrasing that findings and error messages share.
package words

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"github.com/rivo/uniseg"
)

// Int writes n with commas between thousands.
func Int(n int) string {
	digits := strconv.Itoa(n)
	first := 0
	if n < 0 {
		first = 1
	}
	for at := len(digits) - 3; at > first; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// Count writes "1 item" or "1,200 items". The noun's plural must add an s.
func Count(n int, noun string) string {
	return Int(n) + " " + Agree(n, noun, noun+"s")
}

// Agree picks the form of a word that goes with the number n.
func Agree(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// List joins names as "a, b and c", naming at most limit and counting the rest.
func List(names []string, limit int) string {
	if len(names) > limit {
		return fmt.Sprintf("%s and %s more", strings.Join(names[:limit], ", "), Int(len(names)-limit))
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}

// overrides turn round the direction of all the text after them.
var overrides = &unicode.RangeTable{R16: []unicode.Range16{{Lo: 0x202a, Hi: 0x202e, Stride: 1}, {Lo: 0x2066, Hi: 0x2069, Stride: 1}}}

// OneLine replaces line breaks and other control characters with spaces, so
// that text from a file cannot break a layout or drive a terminal.
func OneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.In(r, unicode.Zl, unicode.Zp, overrides) || r == '\ufffe' || r == '\uffff' {
			return ' '
		}
		return r
	}, text)
}

// Shorten cuts the middle out of text longer than limit characters. Names
// that share a long prefix stay distinct by their ends.
func Shorten(text string, limit int) string {
	runes := []rune(text)
	if len(runes) <= limit {
		return text
	}
	head := limit / 2
	return string(runes[:head]) + "…" + string(runes[len(runes)-(limit-head-1):])
}

// NotFound is the error for a name that is not among the known ones:
//
//	no system "gpt5"; nearest: "gpt-5", "gpt-4"
func NotFound(noun, name string, known []string) error {
	if len(known) == 0 {
		return fmt.Errorf("no %s %q: there are none", noun, name)
	}
	var quoted []string
	for _, candidate := range Nearest(name, known, 3) {
		quoted = append(quoted, strconv.Quote(candidate))
	}
	return fmt.Errorf("no %s %q; nearest: %s", noun, name, strings.Join(quoted, ", "))
}

// Nearest returns up to limit known names, most like name first. Names that
// contain it, case and punctuation aside, come before those a few edits away.
func Nearest(name string, known []string, limit int) []string {
	const longest = 200 // bounds the quadratic edit distance
	type match struct {
		name            string
		apart, distance int
	}
	wanted := letters(Shorten(name, longest))
	matches := make([]match, len(known))
	for i, candidate := range known {
		have := letters(Shorten(candidate, longest))
		matches[i] = match{name: candidate, distance: levenshtein.ComputeDistance(wanted, have)}
		if !strings.Contains(have, wanted) {
			matches[i].apart = 1
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int {
		return cmp.Or(a.apart-b.apart, a.distance-b.distance)
	})
	names := make([]string, min(limit, len(matches)))
	for i := range names {
		names[i] = matches[i].name
	}
	return names
}

func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// Sentence gives a clause a capital and a full stop.
func Sentence(clause string) string {
	first, size := utf8.DecodeRuneInString(clause)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(clause[size:], ".") + "."
}

// Wrap breaks text into lines that fit a terminal. Every line after the first
// starts with indent.
func Wrap(text, indent string) string { return wrap(96, "", strings.Fields(OneLine(text)), indent) }

// Hang breaks text into lines of at most 80 columns, with a label before the
// first and the rest lined up after it. A word too long for a line is split.
func Hang(label, text string) string {
	const columns = 80
	var pieces []string
	for _, word := range strings.Fields(OneLine(text)) {
		pieces = append(pieces, "")
		used := len(label)
		for characters := uniseg.NewGraphemes(word); characters.Next(); {
			if used += characters.Width(); used > columns {
				pieces, used = append(pieces, ""), len(label)+characters.Width()
			}
			pieces[len(pieces)-1] += characters.Str()
		}
	}
	return wrap(columns, label, pieces, strings.Repeat(" ", len(label)))
}

func wrap(columns int, label string, words []string, indent string) string {
	var out strings.Builder
	out.WriteString(label)
	used := len(label)
	for i, word := range words {
		length := uniseg.StringWidth(word)
		switch {
		case i == 0:
		case used+1+length > columns:
			out.WriteString("\n" + indent)
			used = len(indent)
		default:
			out.WriteByte(' ')
			used++
		}
		out.WriteString(word)
		used += length
	}
	return out.String()
}
