package card

import (
	"fmt"
	"strings"

	"github.com/assay-kernel/assay/stdlib/words"
)

// Can lists what the results support.
func (c *Card) Can() []string {
	var claims []string
	for _, section := range c.Sections {
		claims = append(claims, section.Can...)
	}
	return claims
}

// Cannot lists what they do not, ending with what was not assessed.
func (c *Card) Cannot() []string {
	var claims, open []string
	for _, section := range c.Sections {
		claims = append(claims, section.Cannot...)
		if section.Status == NotAssessed {
			open = append(open, strings.ToLower(section.Title))
		}
	}
	if len(open) > 0 {
		claims = append(claims, fmt.Sprintf("Speak to %s: not assessed here, which is no pass.", words.List(open, len(open))))
	}
	return claims
}

// Tally counts the sections of each status, as "2 pass, 4 warn, ...".
func (c *Card) Tally() string {
	counts := map[Status]int{}
	for _, section := range c.Sections {
		counts[section.Status]++
	}
	var parts []string
	for _, status := range []Status{Pass, Warn, Fail, NotAssessed} {
		parts = append(parts, fmt.Sprintf("%d %s", counts[status], status))
	}
	return strings.Join(parts, ", ")
}

// Text writes the summary for a terminal.
func (c *Card) Text() string {
	lines := []string{words.Wrap("Validity card: "+c.Data, "  "), words.Wrap(c.Headline, "")}
	list := func(heading string, claims []string) {
		if len(claims) > 0 {
			lines = append(lines, "", heading)
		}
		for _, claim := range claims {
			lines = append(lines, words.Hang("  - ", claim))
		}
	}
	list("These results can:", c.Can())
	list("These results cannot:", c.Cannot())
	lines = append(lines, "")
	for _, section := range c.Sections {
		lines = append(lines, words.Hang(fmt.Sprintf("%-15s %-13s ", section.ID, section.Status), section.Verdict))
	}
	return strings.Join(lines, "\n")
}

// String writes the whole section for a terminal.
func (s Section) String() string {
	blocks := []string{words.Wrap(fmt.Sprintf("%s: %s. %s", s.Title, s.Status, s.Verdict), "") + "\n" + words.Wrap("Rule: "+s.Rule, "  ")}
	if s.Advice != "" {
		blocks[0] += "\n" + words.Wrap("What to do: "+s.Advice, "  ")
	}
	for _, r := range s.Reports {
		blocks = append(blocks, r.Text())
	}
	return strings.Join(blocks, "\n\n")
}
