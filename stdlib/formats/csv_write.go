package formats

import (
	"encoding/csv"
	"io"

	"github.com/assay-kernel/assay/stdlib/table"
)

type csvWriter struct {
	out     *csv.Writer
	started bool
}

func newCSVWriter(w io.Writer) *csvWriter { return &csvWriter{out: csv.NewWriter(w)} }

func (w *csvWriter) write(t *table.Table) error {
	columns := t.Columns()
	fields := make([]string, len(columns))
	if !w.started {
		w.started = true
		for i, column := range columns {
			fields[i] = guard(column.Name())
		}
		if err := w.out.Write(fields); err != nil {
			return err
		}
	}
	for row := range t.Len() {
		for i, column := range columns {
			fields[i] = column.Text(row)
			if column.Kind() == table.Text {
				fields[i] = guard(fields[i])
			}
		}
		if err := w.out.Write(fields); err != nil {
			return err
		}
	}
	return nil
}

func (w *csvWriter) finish() error {
	w.out.Flush()
	return w.out.Error()
}
