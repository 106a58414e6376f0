package dsl

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/assay-kernel/assay/data/recipe"
	"github.com/assay-kernel/assay/stdlib/card"
	"github.com/assay-kernel/assay/stdlib/difference"
)

// saveCard gives a folder the card's inputs, so that it can be verified. Where
// that cannot be, the last of the names says why.
func (e *Env) saveCard(c *ValidityCard, path string) Saved {
	if !must(card.IsFolder(path)) {
		return must(c.raw.Save(path))
	}
	stage := must(recipe.NewStage())
	defer stage.Close()
	again, err := e.remake(c, stage)
	if errors.Is(err, recipe.ErrNoRecipe) {
		saved := must(c.raw.Save(path))
		saved[len(saved)-1] += fmt.Sprintf(" (%v)", err)
		return saved
	}
	return must(must(again, err).SaveFolder(path, stage.Folder))
}

// remake makes the card again from files, as a reviewer will.
func (e *Env) remake(c *ValidityCard, stage *recipe.Stage) (*card.Card, error) {
	if err := stage.PackValues(e.context(), c.m.Raw(), c.given); err != nil {
		return nil, err
	}
	again, err := stage.Make(e.context())
	if err != nil {
		raise(e.context().Err())
		return nil, fmt.Errorf("%w: %w", recipe.ErrNoRecipe, err)
	}
	found := must(difference.JSON(must(json.Marshal(c.raw.Sections)), must(json.Marshal(again.Sections))))
	if at := slices.IndexFunc(found.Differences, func(d difference.Difference) bool {
		return d.Kind != difference.Wording && !slices.Contains(d.Path, "warnings") || slices.Contains(d.Path, "status")
	}); at >= 0 {
		return nil, fmt.Errorf("%w: its inputs, once saved, give another card, at %v", recipe.ErrNoRecipe, found.Differences[at])
	}
	return again, nil
}
