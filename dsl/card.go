package dsl

import "github.com/assay-kernel/assay/stdlib/card"

// CardOptions tune [Env.Card].
type CardOptions = card.Options

// CardSection is one section of a card. It shows itself in full.
type CardSection = card.Section

// Card sums up what a benchmark's scores can and cannot support.
//
//	c := Card(m)
//	c.Section("items")
//	Save(c, "card.html")
func (e *Env) Card(m *Responses, options ...CardOptions) *ValidityCard {
	return &ValidityCard{raw: must(card.Make(e.context(), m.Raw(), optional(options)))}
}

// ValidityCard is the result of [Env.Card]. It shows its summary.
type ValidityCard struct {
	raw *card.Card
}

// Raw returns the library's value, for use with the stdlib packages.
func (c *ValidityCard) Raw() *card.Card { return c.raw }

// Section returns a section by its id, such as "precision".
func (c *ValidityCard) Section(id string) CardSection { return must(c.raw.Section(id)) }

// String shows the summary as text.
func (c *ValidityCard) String() string { return c.raw.Text() }

// HTML shows the summary in a notebook.
func (c *ValidityCard) HTML() string { return c.raw.HTML() }
