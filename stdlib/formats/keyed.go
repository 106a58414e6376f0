package formats

import (
	"context"
	"fmt"
	"slices"

	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/table"
)

// ReadKeyed loads a file of metadata, labels or totals. Unlike [ReadTable] it
// gives columns their kinds and plain names, and calls the ids "item" and
// "system" if they have one of the usual names. Ids stay text.
func ReadKeyed(ctx context.Context, path string) (*table.Table, error) {
	content, err := readFile(path)
	if err != nil {
		return nil, err
	}
	s, err := decodeSheet(ctx, path, content)
	if err != nil {
		return nil, err
	}
	t, err := s.keyed()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

func (s *sheet) keyed() (*table.Table, error) {
	var columns []table.Column
	var renamed []string
	for _, names := range [][]string{systemNames, itemNames} {
		if key := s.first(names...); key != nil {
			columns = append(columns, table.Texts(names[0], key.Texts()))
			// A model or an agent says more than which system this is.
			if !isNamed(key.Name(), []string{"model", "agent"}) {
				renamed = append(renamed, key.Name())
			}
		}
	}
	for _, column := range s.Columns() {
		if slices.Contains(renamed, column.Name()) || isRowNumber(column) {
			continue
		}
		column = s.typed(column.Named(plain(column.Name())))
		if column.Name() == responses.PublishedColumn {
			column = column.As(table.Percent)
		}
		columns = append(columns, column)
	}
	return table.New(columns...)
}
