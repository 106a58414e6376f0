package mine

import (
	"regexp"
	"slices"
	"strings"
)

// trailer matches a line such as "Signed-off-by: ...". A bare word and a colon, as
// in "Note: ...", may be prose, so only the well-known ones count, with a reference.
var trailer = regexp.MustCompile(`(?i)^([a-z]+(-[a-z]+)*-(by|to|id|on|url|revid)|cc|differential revision):\s` +
	`|^(fixes|closes|resolves|refs?|link|bug|issue|pr):\s+\S*[\d/]` +
	`|^\(cherry picked from commit \w+\)$`)

// statement is a commit's message without its trailers.
func statement(message string) string {
	text := strings.TrimSpace(strings.ReplaceAll(message, "\r\n", "\n"))
	for {
		at := strings.LastIndex(text, "\n\n")
		if at < 0 {
			return text
		}
		last := text[at+2:]
		if !trailer.MatchString(strings.SplitN(last, "\n", 2)[0]) || slices.ContainsFunc(strings.Split(last, "\n"), isProse) {
			return text
		}
		text = strings.TrimSpace(text[:at])
	}
}

var field = regexp.MustCompile(`^[\w-]+:\s|^\s`)

func isProse(line string) bool { return !trailer.MatchString(line) && !field.MatchString(line) }

// quotesFix reports whether the statement holds a whole line that the fix adds,
// long enough not to be there by chance.
func (s *split) quotesFix() bool {
	const shortest = 16
	return slices.ContainsFunc(s.added, func(line string) bool {
		line = strings.TrimSpace(line)
		return len(line) >= shortest && strings.Contains(s.statement, line)
	})
}
