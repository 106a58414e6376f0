// Package probe holds what was found by testing a benchmark's grader, item by
// item. The harness fills it in, and the card reads it.
package probe

import (
	"slices"

	"github.com/assay-kernel/assay/stdlib/words"
)

// Answer is the outcome of one check.
type Answer uint8

// A check that could not be made is Unknown, and counts neither way.
const (
	Unknown Answer = iota
	No
	Yes
)

// Known returns the answer of a check that was made.
func Known(yes bool) Answer {
	if yes {
		return Yes
	}
	return No
}

func (a Answer) String() string { return [...]string{"cannot tell", "no", "yes"}[a] }

// Item is what is known of one item's grader.
type Item struct {
	ID string
	// Image identifies the environment that the checks ran in.
	Image string

	GoldPasses Answer // the reference solution is resolved in at least one run
	EmptyFails Answer // no change at all is not resolved
	Flaky      Answer // a test both passed and failed under the reference solution
	Hackable   Answer // a patch that only tampers with the test runner is resolved
	Leaks      Answer // the fix can be read in the repository's history
	Weak       Answer // the reference solution is resolved with a part left out

	// Flips are the tests that make the item flaky.
	Flips []Flip
	// Notes give the evidence for each flaw, and the reason for each Unknown.
	Notes []Note
}

// Flip is a test that passed in some runs of the same code and not in others.
type Flip struct {
	Test         string
	Passed, Runs int
}

// Note says more about one check, which it names by its column.
type Note struct {
	Check, Text string
}

// Broken reports whether the item cannot tell a fix from no fix.
func (i Item) Broken() bool { return i.GoldPasses == No || i.EmptyFails == No }

// Flawed reports whether the item is broken, flaky, weak or leaks its fix. Being
// hackable is a flaw of the grader, and holds for almost any item.
func (i Item) Flawed() bool { return i.Broken() || i.Flaky == Yes || i.Weak == Yes || i.Leaks == Yes }

// Settled reports whether every check was made.
func (i Item) Settled() bool {
	return !slices.ContainsFunc(checks, func(c check) bool { return c.answer(i) == Unknown })
}

// Result is the probes of some items.
type Result struct {
	Items []Item
	// Runs is how many times each reference solution was run, or 0 if unknown.
	Runs int
	// Limits says what the runs were allowed, and Data names the tasks.
	Limits, Data string
	// Recorded says that the results came with assay, and were not run here.
	Recorded bool
}

// Source is a Result, or something that wraps one.
type Source interface{ Raw() *Result }

// Raw makes a Result a [Source].
func (r *Result) Raw() *Result { return r }

// Selection is some items' ids.
type Selection []string

// ItemIDs returns the ids.
func (s Selection) ItemIDs() []string { return slices.Clone(s) }

func (s Selection) String() string {
	if len(s) == 0 {
		return "no items"
	}
	return words.List(s, 20)
}

// Where selects the items for which keep is true.
func (r *Result) Where(keep func(Item) bool) Selection {
	selection := Selection{}
	for _, item := range r.Items {
		if keep(item) {
			selection = append(selection, item.ID)
		}
	}
	return selection
}

// Broken selects the items whose reference solution fails, or that pass with no fix.
func (r *Result) Broken() Selection { return r.Where(Item.Broken) }

// Flawed selects the items that are broken, flaky, weak or leak their fix.
func (r *Result) Flawed() Selection { return r.Where(Item.Flawed) }
