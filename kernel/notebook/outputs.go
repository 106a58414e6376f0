package notebook

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Shown returns all that a cell's outputs show, in every form, as one text. It is
// the same however a front end has split their lines or numbered the cell.
func (c *Cell) Shown() string {
	var shown strings.Builder
	write := func(form string, value any) {
		text, isText := joinLines(value)
		if !isText {
			encoded, _ := json.Marshal(value) // it came from JSON
			text = string(encoded)
		}
		fmt.Fprintf(&shown, "[%s]\n%s\n", form, text)
	}
	for _, output := range c.Outputs {
		for _, field := range []string{"text", "evalue", "traceback"} {
			if value, ok := output[field]; ok {
				write(field, value)
			}
		}
		forms, _ := output["data"].(Object)
		// In reverse, plain text comes before HTML, and is easier to quote.
		for _, form := range slices.Backward(slices.Sorted(maps.Keys(forms))) {
			write(form, forms[form])
		}
	}
	return shown.String()
}
