package formats

import (
	"encoding/json"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/assay-kernel/assay/stdlib/table"
)

const rowsPerGroup = 1 << 20

type parquetWriter struct {
	to    io.Writer
	stamp *stamp                      // nil for a plain table
	out   *parquet.GenericWriter[any] // made once the first batch shows the columns
}

func (w *parquetWriter) write(t *table.Table) error {
	columns := t.Columns()
	if w.out == nil {
		w.out = parquet.NewGenericWriter[any](w.to, schemaOf(columns), parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(rowsPerGroup))
	}
	values := make(parquet.Row, len(columns))
	for row := range t.Len() {
		for i, column := range columns {
			values[i] = parquet.NullValue().Level(0, 0, i)
			if !column.Missing(row) {
				values[i] = valueOf(column, row).Level(0, 1, i)
			}
		}
		if _, err := w.out.WriteRows([]parquet.Row{values}); err != nil {
			return err
		}
	}
	return nil
}

func (w *parquetWriter) finish() error {
	if w.stamp != nil {
		text, err := json.Marshal(w.stamp)
		if err != nil {
			return err
		}
		w.out.SetKeyValueMetadata(stampKey, string(text))
	}
	return w.out.Close()
}

func valueOf(column table.Column, row int) parquet.Value {
	switch number := column.Number(row); column.Kind() {
	case table.Number:
		return parquet.DoubleValue(number)
	case table.Integer, table.Time:
		return parquet.Int64Value(int64(number))
	case table.Bool:
		return parquet.BooleanValue(number != 0)
	}
	return parquet.ByteArrayValue([]byte(column.Text(row)))
}

func schemaOf(columns []table.Column) *parquet.Schema {
	nodes := map[table.Kind]parquet.Node{
		table.Text:    parquet.Encoded(parquet.String(), &parquet.RLEDictionary),
		table.Number:  parquet.Leaf(parquet.DoubleType),
		table.Integer: parquet.Int(64),
		table.Bool:    parquet.Leaf(parquet.BooleanType),
		table.Time:    parquet.Timestamp(parquet.Microsecond),
	}
	root := orderedGroup{Group: parquet.Group{}}
	position := map[string]int{}
	for i, column := range columns {
		root.Group[column.Name()] = parquet.Optional(nodes[column.Kind()])
		position[column.Name()] = i
	}
	root.fields = root.Group.Fields()
	slices.SortFunc(root.fields, func(a, b parquet.Field) int { return position[a.Name()] - position[b.Name()] })
	return parquet.NewSchema("assay", root)
}

// orderedGroup keeps columns in the table's order; parquet.Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }
