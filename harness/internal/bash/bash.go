// Package bash puts text into scripts without letting it run.
package bash

import "strings"

// Quote makes one word of each text. Scripts are part of the keys of stored
// results, so any other spelling would have all of those run again.
func Quote(texts ...string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}
