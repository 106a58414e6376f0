// Package jsonfile parses JSON and JSON lines, keeping the order of keys and
// any that repeat.
package jsonfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// MaxDepth limits how deeply objects and arrays may nest.
const MaxDepth = 200

// A Value is one of a file's top-level values.
type Value struct {
	gjson.Result
	Line int
}

var start = regexp.MustCompile(`^\s*(\{\s*("|\}|$)|\[\s*([{\["\]\d]|$))`)

// Begins reports whether text starts as JSON does.
func Begins(text string) bool { return start.MatchString(text) }

// Parse returns the one value of a JSON file, or each of a file of JSON lines.
func Parse(text string) ([]Value, error) {
	text, err := screen(text)
	if err != nil {
		return nil, err
	}
	var values []Value
	decoder := json.NewDecoder(strings.NewReader(text))
	for line, end := 1, 0; ; {
		begin := len(text) - len(strings.TrimLeft(text[end:], " \t\r\n"))
		line += strings.Count(text[end:begin], "\n")
		var syntax *json.SyntaxError
		switch err := decoder.Decode(new(skipped)); {
		case errors.Is(err, io.EOF) && len(values) > 0:
			return values, nil
		case errors.As(err, &syntax):
			return nil, fmt.Errorf("line %d: not valid JSON (%w); correct it, or save the file again", line+linesToFault(text[begin:]), err)
		case err != nil:
			return nil, fmt.Errorf("line %d: the JSON is cut short; save or download the file again", lineAt(text, len(strings.TrimSpace(text))))
		}
		end = int(decoder.InputOffset())
		values = append(values, Value{gjson.Parse(text[begin:end]), line})
		line += strings.Count(text[begin:end], "\n")
	}
}

// skipped lets the decoder check a value without building it.
type skipped struct{}

func (*skipped) UnmarshalJSON([]byte) error { return nil }

// linesToFault counts the lines before the first syntax error. A decoder's own
// offsets leave out the space between values.
func linesToFault(text string) int {
	var syntax *json.SyntaxError
	if !errors.As(json.Unmarshal([]byte(text), new(skipped)), &syntax) {
		return 0
	}
	return lineAt(text, int(syntax.Offset)-1) - 1
}

func lineAt(text string, offset int) int {
	return 1 + strings.Count(text[:max(0, min(offset, len(text)))], "\n")
}

// pythonWords are what Python writes for numbers that JSON lacks, with valid
// stand-ins. Only NaN means that there is no value.
var pythonWords = [][2]string{{"NaN", "null"}, {"Infinity", "1e999"}}

// screen refuses deep nesting, and replaces [pythonWords].
func screen(text string) (string, error) {
	var mended bytes.Buffer
	depth, copied := 0, 0
	for at := 0; at < len(text); at++ {
		switch text[at] {
		case '"':
			for at++; at < len(text) && text[at] != '"'; at++ {
				if text[at] == '\\' {
					at++
				}
			}
		case '{', '[':
			if depth++; depth > MaxDepth {
				return "", fmt.Errorf("line %d: the JSON nests deeper than the limit of %d; flatten it", lineAt(text, at), MaxDepth)
			}
		case '}', ']':
			depth--
		case 'N', 'I':
			for _, word := range pythonWords {
				if strings.HasPrefix(text[at:], word[0]) {
					mended.WriteString(text[copied:at] + word[1])
					copied = at + len(word[0])
					at = copied - 1
					break
				}
			}
		}
	}
	if copied == 0 {
		return text, nil
	}
	return mended.String() + text[copied:], nil
}

// Text returns a string's content, nothing for null, and any other value as
// it was written.
func Text(value gjson.Result) string {
	switch value.Type {
	case gjson.String:
		return value.Str
	case gjson.Null:
		return ""
	}
	return value.Raw
}

// First returns the first member of an object or an array.
func First(value gjson.Result) (first gjson.Result) {
	if value.Type == gjson.JSON {
		for _, first = range value.ForEach {
			break
		}
	}
	return first
}

// Member returns an object's value for a key that may hold any character.
func Member(object gjson.Result, key string) gjson.Result { return object.Get(gjson.Escape(key)) }
