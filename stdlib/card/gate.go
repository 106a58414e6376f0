package card

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assay-kernel/assay/stdlib/words"
)

// Gate holds the mildest status that is too bad, for a section's id or, under "",
// for all the others. It is a flag's value.
type Gate map[string]Status

const never Status = "never"

// byStrictness is in the order in which a gate takes the statuses in.
var byStrictness = []Status{never, Fail, Warn, NotAssessed, Pass}

// Set reads "warn" or "precision=warn", or several with commas between.
func (g *Gate) Set(text string) error {
	if *g == nil {
		*g = Gate{}
	}
	for part := range strings.SplitSeq(text, ",") {
		id, level, forOne := strings.Cut(strings.TrimSpace(part), "=")
		if !forOne {
			id, level = "", id
		} else if !slices.Contains(SectionIDs(), id) {
			return words.NotFound("section", id, SectionIDs())
		}
		status := Status(strings.NewReplacer("-", " ", "_", " ").Replace(level))
		if status == Pass || !slices.Contains(byStrictness, status) {
			return fmt.Errorf("the status is fail, warn, not-assessed or never, not %q", level)
		}
		if earlier, ok := (*g)[id]; !ok || slices.Index(byStrictness, status) > slices.Index(byStrictness, earlier) {
			(*g)[id] = status
		}
	}
	return nil
}

func (g *Gate) String() string {
	var parts []string
	for _, id := range slices.Sorted(maps.Keys(*g)) {
		parts = append(parts, strings.TrimPrefix(id+"="+string((*g)[id]), "="))
	}
	return strings.Join(parts, ",")
}

// Type names the value in a command's help.
func (*Gate) Type() string { return "status" }

// Check is an error that names the sections that are too bad, if any are.
func (g Gate) Check(c *Card) error {
	var stopped []string
	for _, section := range c.Sections {
		limit, ok := g[section.ID]
		if !ok {
			limit = g[""]
		}
		if slices.Index(byStrictness, section.Status) <= slices.Index(byStrictness, limit) {
			stopped = append(stopped, fmt.Sprintf("%s (%s)", section.ID, section.Status))
		}
	}
	if len(stopped) == 0 {
		return nil
	}
	return fmt.Errorf("the card does not meet --fail-on: %s", words.List(stopped, len(stopped)))
}
