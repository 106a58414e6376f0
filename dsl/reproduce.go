package dsl

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/assay-kernel/assay/data/recipe"
	"github.com/assay-kernel/assay/harness"
	"github.com/assay-kernel/assay/stdlib/agreement"
	"github.com/assay-kernel/assay/stdlib/card"
	"github.com/assay-kernel/assay/stdlib/probe"
	"github.com/assay-kernel/assay/stdlib/words"
)

// Recipe is everything that a card is made from: the flags of 'assay card'.
type Recipe = card.Recipe

// ReproduceOptions tune [Env.Reproduce].
type ReproduceOptions struct {
	// More sets other fields of the recipe, as the JSON of a card's "options".
	More string
	// Against is the card.json to check against. By default the section is computed.
	Against string
}

// Reproduce loads a card's inputs, and holds one of its sections, so that figures
// worked out step by step can be checked against it. The card's notebooks start so.
//
//	card := Reproduce("precision", Recipe{Data: "sample"})
//	card.Check(Reliability(card.Responses()))
func (e *Env) Reproduce(section string, from Recipe, options ...ReproduceOptions) *Reproduction {
	o := optional(options)
	if o.More != "" {
		from.Thresholds = maps.Clone(from.Thresholds)
		decoder := json.NewDecoder(strings.NewReader(o.More))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&from); err != nil {
			raise(fmt.Errorf(`the rest of the recipe cannot be read (%w); write it as a card's "options", such as {"load": {"rows": "items"}}`, err))
		}
	}
	raise(recipe.Check(from))
	m, inputs, err := recipe.Open(e.context(), from, "")
	r := &Reproduction{env: e, m: newResponses(must(m, err)), inputs: inputs, reports: map[string]savedReport{}}

	var saved *card.Saved
	if o.Against != "" {
		saved = must(card.Read(o.Against))
	} else {
		inputs.Only = []string{section}
		saved = must(card.Decode(must(json.Marshal(must(card.Make(e.context(), m, inputs))))))
	}
	at := slices.IndexFunc(saved.Sections, func(s card.SavedSection) bool { return s.ID == section })
	if at < 0 {
		raise(fmt.Errorf("%s: %w", o.Against, words.NotFound("section", section, card.SectionIDs())))
	}
	r.section = saved.Sections[at].Section
	for _, text := range saved.Sections[at].Reports {
		read := readReport(text)
		r.reports[read.Analysis], r.unchecked = read, append(r.unchecked, read.Analysis)
	}
	return r
}

// Reproduction is the result of [Env.Reproduce].
type Reproduction struct {
	env     *Env
	m       *Responses
	inputs  card.Options
	section card.Section
	reports map[string]savedReport

	unchecked []string // analyses
	numbers   int      // checked with the verbs
	byHand    int
}

// Responses returns the card's responses, after its selections.
func (r *Reproduction) Responses() *Responses { return r.m }

// Options returns the card's options, with those that the catalogue supplies.
func (r *Reproduction) Options() CardOptions { return r.inputs }

// Threshold returns a number in the card's rules, such as "defects.fail".
func (r *Reproduction) Threshold(name string) float64 {
	rows := newTable(r.inputs.Thresholds.Table(), "")
	at := slices.Index(rows.Texts("name"), name)
	if at < 0 {
		raise(words.NotFound("threshold", name, rows.Texts("name")))
	}
	return rows.Numbers("value")[at]
}

// Has reports whether the section holds an analysis, by its name in the JSON. It
// does not where an input is lacking, or the data are too few.
func (r *Reproduction) Has(analysis string) bool {
	_, ok := r.reports[analysis]
	return ok
}

func errLacks(input string) error { return errors.New("this card has no " + input + "; ask Has first") }

// Audit returns the card's audit, as [Env.Defects] takes it.
func (r *Reproduction) Audit() Audit {
	if r.inputs.Defects == nil {
		raise(errLacks("audit"))
	}
	a := r.inputs.Defects.Raw().Audit()
	audit := Audit{Sampling: string(a.Sampling), Of: r.m, Column: a.Column, By: a.By, Reviewed: a.Reviewed, Broken: a.Broken, Source: a.Source}
	if a.Labels != nil {
		audit.Labels = newTable(a.Labels, r.m.Raw().Label())
	}
	return audit
}

// Reviews returns the card's reviews, a row for each patch.
func (r *Reproduction) Reviews() *Table {
	if r.inputs.MergeGap == nil {
		raise(errLacks("reviews"))
	}
	reviews := r.inputs.MergeGap.Raw().Reviews
	return newTable(reviews.Rows(), reviews.Source)
}

// Second returns the card's second benchmark, and the system column to match by.
func (r *Reproduction) Second() (*Responses, string) {
	between := agreement.BenchmarksOf(r.inputs.Agreement)
	if between == nil {
		raise(errLacks("second benchmark"))
	}
	second, by := between.Second()
	return newResponses(second), by
}

// Probes returns the card's probes, of the items that are in its responses.
func (r *Reproduction) Probes() *Probes {
	if r.inputs.Probes == nil {
		raise(errLacks("probes"))
	}
	found, ids := *r.inputs.Probes.Raw(), r.m.ItemIDs()
	found.Items = slices.DeleteFunc(slices.Clone(found.Items), func(item probe.Item) bool { return !slices.Contains(ids, item.ID) })
	return &Probes{Result: newResult(&found), raw: &found}
}

// NoContainers is the environment variable that hides Docker from
// [Reproduction.HasDocker], so that outputs are the same on every machine.
const NoContainers = "ASSAY_NO_CONTAINERS"

// HasDocker reports whether a Docker engine answers.
func (r *Reproduction) HasDocker() bool {
	if os.Getenv(NoContainers) != "" {
		return false
	}
	engine, err := harness.Connect(r.env.context(), harness.ContainerOptions{})
	return err == nil && engine.Close() == nil
}

// Conclusion returns the card's verdict on the section, with its rule and advice.
func (r *Reproduction) Conclusion() CardSection { return r.section }

// Tally says how much of the section has been checked.
func (r *Reproduction) Tally() string {
	switch {
	case len(r.reports) == 0:
		return "The card has no figure in this section, so there was nothing to check."
	case len(r.unchecked) > 0:
		return "Not worked out here: " + words.List(r.unchecked, len(r.unchecked)) + "."
	}
	return fmt.Sprintf("✓ All %s of this section agree with the card; %s also worked out by hand.",
		words.Count(r.numbers, "number"), words.Int(r.byHand)+words.Agree(r.byHand, " was", " were"))
}

// String says what is being reproduced.
func (r *Reproduction) String() string {
	text := fmt.Sprintf("%s, on %s: %s.", r.section.Title, r.m.Raw().Label(), r.section.Status)
	if r.section.Status == card.NotAssessed {
		text += fmt.Sprintf(" %s %s The steps below that lack their input are skipped.", r.section.Verdict, r.section.Advice)
	}
	return words.Wrap(text, "")
}
