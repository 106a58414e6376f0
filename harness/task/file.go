package task

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/assay-kernel/assay/stdlib/formats"
)

// readRows reads the records of the file at path, whose content is data.
func readRows(ctx context.Context, path string, data []byte) (rows []*row, err error) {
	if bytes.HasPrefix(data, []byte("PAR1")) || strings.EqualFold(filepath.Ext(path), ".parquet") {
		if rows, err = parquetRows(ctx, path, data); err != nil {
			return nil, err
		}
	} else if rows, err = jsonRows(data); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("%s has no rows; check that it was written to the end", path)
	}
	// A notebook may change its working folder while it holds the rows.
	folder, err := filepath.Abs(filepath.Dir(path))
	for _, r := range rows {
		r.folder = folder
	}
	return rows, err
}

func parquetRows(ctx context.Context, path string, data []byte) ([]*row, error) {
	t, err := formats.DecodeTable(ctx, path, data)
	if err != nil {
		return nil, err
	}
	rows, columns := make([]*row, t.Len()), t.Columns()
	for i := range rows {
		rows[i] = &row{place: fmt.Sprintf("row %d", i+1), fields: map[string]any{}}
		for _, column := range columns {
			rows[i].fields[column.Name()] = column.Text(i)
		}
	}
	return rows, nil
}
