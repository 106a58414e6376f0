package parquetfile

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/assay-kernel/assay/stdlib/table"
)

// A column decodes a leaf of the schema, page by page.
type column struct {
	leaf   *parquet.Column
	name   string
	values *decoder
	// In a column of lists, a lower definition level means no list at all.
	emptyLevel int

	pages       parquet.Pages
	pending     []table.Column // decoded, and not yet handed out
	pendingRows int
	dictionary  parquet.Dictionary
	entries     table.Column // of that dictionary
	indexes     []int
}

func (c *column) rewind() {
	if c.pages != nil {
		_ = c.pages.Close() // it reads from memory
	}
	*c = column{leaf: c.leaf, name: c.name, values: c.values, emptyLevel: c.emptyLevel}
}

func (c *column) next(ctx context.Context, rows int) (table.Column, error) {
	if c.pages == nil {
		c.pages, c.pending = c.leaf.Pages(), []table.Column{c.values.column(c.name)}
	}
	read := c.readPage
	if c.leaf.MaxRepetitionLevel() > 0 {
		read = c.readLists
	}
	for c.pendingRows < rows {
		part, err := read()
		if err != nil || ctx.Err() != nil {
			return part, errors.Join(err, ctx.Err())
		}
		c.pending, c.pendingRows = append(c.pending, part), c.pendingRows+part.Len()
	}
	all := table.Concat(c.pending[0], c.pending[1:]...)
	c.pending, c.pendingRows = []table.Column{all.Slice(rows, all.Len())}, all.Len()-rows
	return all.Slice(0, rows), nil
}

func (c *column) readPage() (table.Column, error) {
	page, err := c.pages.ReadPage()
	if err != nil {
		return table.Column{}, err
	}
	defer parquet.Release(page)
	dictionary := page.Dictionary()
	if dictionary == nil {
		err := eachValue(page, c.values.add)
		return c.values.column(c.name), err
	}

	// Decoding the dictionary once is much faster than decoding each value.
	if dictionary != c.dictionary {
		if err := eachValue(dictionary.Page(), c.values.add); err != nil {
			return table.Column{}, err
		}
		c.dictionary, c.entries = dictionary, c.values.column(c.name)
	}
	data := page.Data()
	present, levels, defined := data.Int32(), page.DefinitionLevels(), byte(c.leaf.MaxDefinitionLevel())
	c.indexes = c.indexes[:0]
	for row := range int(page.NumValues()) {
		index := -1
		if defined == 0 || levels[row] == defined {
			index, present = int(uint32(present[0])), present[1:]
		}
		c.indexes = append(c.indexes, index)
	}
	return c.entries.Take(c.indexes), nil
}

// mostElements limits the values in all the lists of a column.
const mostElements = 200_000_000

// readLists reads all of a column of lists, since a row may span pages.
func (c *column) readLists() (table.Column, error) {
	var rowStarts, rows []int // rows has -1 for a null
	for c.values.count+len(rowStarts) < mostElements {
		page, err := c.pages.ReadPage()
		if errors.Is(err, io.EOF) && rowStarts != nil {
			return listsAsJSON(c.values.column(c.name), rowStarts).Take(rows), nil
		} else if err != nil {
			return table.Column{}, err
		}
		err = eachValue(page, func(value parquet.Value) {
			if value.RepetitionLevel() == 0 {
				rows, rowStarts = append(rows, len(rows)), append(rowStarts, c.values.count)
			}
			if value.DefinitionLevel() < c.emptyLevel {
				rows[len(rows)-1] = -1
			}
			if !value.IsNull() {
				c.values.add(value)
			}
		})
		if parquet.Release(page); err != nil {
			return table.Column{}, err
		}
	}
	return table.Column{}, errTooLarge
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

// emptyListLevel is the definition level of the outermost list around a leaf,
// when that list is there but empty.
func emptyListLevel(root, leaf *parquet.Column) int {
	node := root
	for _, name := range leaf.Path() {
		if node = node.Column(name); node.Repeated() {
			return node.MaxDefinitionLevel() - 1
		}
	}
	return 0
}

// leafName joins a nested field's path with dots, less the levels that only
// spell a list. Writers differ in what they call those, so they are found by
// the backward-compatibility rules of parquet-format's LogicalTypes.md.
func leafName(root, leaf *parquet.Column) string {
	var names []string
	node, spelling := root, 0
	for _, name := range leaf.Path() {
		if node = node.Column(name); spelling > 0 {
			spelling--
		} else {
			names = append(names, name)
		}
		spelling = max(spelling, listLevels(node))
	}
	return strings.Join(names, ".")
}

// listLevels counts the levels between a list and its element's own fields.
func listLevels(node *parquet.Column) int {
	annotation := node.Type().LogicalType()
	if annotation == nil || len(node.Columns()) != 1 {
		return 0
	}
	if _, isList := annotation.Value.(*format.ListType); !isList {
		return 0
	}
	repeated := node.Columns()[0]
	if fields := repeated.Columns(); len(fields) != 1 || fields[0].Repeated() || repeated.Name() == "array" || repeated.Name() == node.Name()+"_tuple" {
		return 1
	}
	return 2
}

func eachValue(page parquet.Page, use func(parquet.Value)) error {
	buffer := make([]parquet.Value, min(256, page.NumValues()+1))
	for values := page.Values(); ; {
		n, err := values.ReadValues(buffer)
		for _, value := range buffer[:n] {
			use(value)
		}
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case n == 0:
			return io.ErrNoProgress
		}
	}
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
