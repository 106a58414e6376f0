package formats

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/assay-kernel/assay/stdlib/table"
)

const parquetMagic = "PAR1"

func readParquet(ctx context.Context, content []byte) (s *sheet, err error) {
	// The decoders trust lengths and indexes that a damaged file gets wrong.
	defer func() {
		if fault := recover(); fault != nil {
			s, err = nil, damaged(fmt.Errorf("%v", fault))
		}
	}()
	if !bytes.HasSuffix(content[len(parquetMagic):], []byte(parquetMagic)) {
		return nil, damaged(errors.New("it is cut short"))
	}
	file, err := parquet.OpenFile(bytes.NewReader(content), int64(len(content)), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, damaged(err)
	}
	leaves := leavesOf(file.Root())
	if err := checkSize(file.NumRows(), int64(len(leaves))); err != nil {
		return nil, err
	}

	s = &sheet{}
	if text, ok := file.Lookup(stampKey); ok {
		if s.stamp, err = readStamp(text); err != nil {
			return nil, err
		}
	}
	elements := slices.DeleteFunc(slices.Clone(file.Metadata().Schema), func(e format.SchemaElement) bool { return !e.Type.Valid })
	columns := make([]table.Column, len(leaves))
	for i, leaf := range leaves {
		columns[i], err = readLeaf(ctx, leaf, newDecoder(leaf.Type(), elements[i]), int(file.NumRows()))
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			return nil, damaged(fmt.Errorf("column %q: %w", leafName(leaf), err))
		}
	}
	s.Table, err = table.New(columns...)
	return s, err
}

func damaged(err error) error {
	return fmt.Errorf("the Parquet file is damaged (%w); save or download it again", err)
}

func leavesOf(column *parquet.Column) []*parquet.Column {
	if column.Leaf() {
		return []*parquet.Column{column}
	}
	var leaves []*parquet.Column
	for _, child := range column.Columns() {
		leaves = append(leaves, leavesOf(child)...)
	}
	return leaves
}

// leafName joins a nested field's path with dots, less the two levels that
// only spell a list.
func leafName(leaf *parquet.Column) string {
	name := strings.Join(leaf.Path(), ".")
	if leaf.MaxRepetitionLevel() > 0 {
		name = strings.NewReplacer(".list.element", "", ".list.item", "").Replace(name)
	}
	return name
}

func readLeaf(ctx context.Context, leaf *parquet.Column, values *decoder, rows int) (table.Column, error) {
	repeated := leaf.MaxRepetitionLevel() > 0
	var rowStarts []int
	err := eachValue(ctx, leaf, func(value parquet.Value) error {
		if repeated && value.RepetitionLevel() == 0 {
			rowStarts = append(rowStarts, values.count)
		}
		if values.count >= MaxValues || !repeated && values.count >= rows {
			return errors.New("it has more values than the file has rows")
		}
		if !repeated || !value.IsNull() {
			values.add(value)
		}
		return nil
	})
	if err != nil {
		return table.Column{}, err
	}
	column := values.column(leafName(leaf))
	if repeated {
		column = listsAsJSON(column, rowStarts)
	}
	if column.Len() != rows {
		return table.Column{}, fmt.Errorf("it ends after row %d of %d", column.Len(), rows)
	}
	return column, nil
}

func eachValue(ctx context.Context, leaf *parquet.Column, use func(parquet.Value) error) error {
	pages := leaf.Pages()
	defer pages.Close()
	buffer := make([]parquet.Value, 256)
	for ctx.Err() == nil {
		page, err := pages.ReadPage()
		if err != nil {
			return ignoreEOF(err)
		}
		for values := page.Values(); err == nil; {
			var n int
			n, err = values.ReadValues(buffer)
			for _, value := range buffer[:n] {
				if err := use(value); err != nil {
					return err
				}
			}
			if n == 0 && err == nil {
				err = io.ErrNoProgress
			}
		}
		parquet.Release(page)
		if ignoreEOF(err) != nil {
			return err
		}
	}
	return ctx.Err()
}

func ignoreEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func listsAsJSON(elements table.Column, rowStarts []int) table.Column {
	texts := elements.Texts()
	lists := make([]string, len(rowStarts))
	for row, start := range rowStarts {
		end := len(texts)
		if row+1 < len(rowStarts) {
			end = rowStarts[row+1]
		}
		list, _ := json.Marshal(texts[start:end]) // strings always marshal
		lists[row] = string(list)
	}
	return table.Texts(elements.Name(), lists)
}
