package responses

import (
	"errors"
	"fmt"
	"slices"

	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/words"
)

// Join adds metadata to the items from a table with an "item" column, or else
// to the systems from one with a "system" column. Ids that either side lacks,
// and columns that are replaced, go in the notes under the source's name.
func (m *Responses) Join(metadata *table.Table, source string) (*Responses, error) {
	changed := *m
	a := &changed.items
	key, ok := metadata.Lookup(ItemColumn)
	if !ok {
		a = &changed.systems
		if key, ok = metadata.Lookup(SystemColumn); !ok {
			return nil, errors.New(`the metadata has no column "item" or "system"; give its ids one of those names`)
		}
	}
	old := *a
	joined, unmatched, err := old.join(metadata)
	if err != nil {
		return nil, err
	}
	*a = joined
	unknown := slices.DeleteFunc(key.Levels(), func(id string) bool { _, ok := old.position[id]; return ok })
	if len(unmatched) == len(old.ids) {
		if len(unknown) == 0 {
			return nil, errors.New("the metadata has no rows; add them")
		}
		return nil, fmt.Errorf("none of the metadata's ids is here: %w", words.NotFound(old.noun, unknown[0], old.ids))
	}

	var notes []string
	if n := len(unmatched); n > 0 {
		notes = append(notes, fmt.Sprintf("%s has no row for %s: %s.", source, words.Count(n, old.noun), words.List(unmatched, 3)))
	}
	if n := len(unknown); n > 0 {
		notes = append(notes, fmt.Sprintf("%s has %s with no results here: %s.", source, words.Count(n, old.noun), words.List(unknown, 3)))
	}
	for _, column := range old.metadata.Columns()[1:] {
		if now, _ := joined.metadata.Lookup(column.Name()); !slices.Equal(now.Texts(), column.Texts()) {
			notes = append(notes, fmt.Sprintf("%s replaces the %ss' column %q.", source, old.noun, column.Name()))
		}
	}
	return changed.Noting(notes...), nil
}
