package task

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/assay-kernel/assay/stdlib/formats"
)

func readFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("no file %q; check the path, which is relative to the working folder", path)
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("%s is a folder; name a Parquet, JSON or JSON lines file", path)
	case info.Size() > formats.MaxFileBytes:
		return nil, fmt.Errorf("%s is over the limit of %d GiB; split it", path, formats.MaxFileBytes>>30)
	}
	return os.ReadFile(path)
}

// readRows reads the records of the file at path, whose content is data.
func readRows(ctx context.Context, path string, data []byte) (rows []*row, err error) {
	if bytes.HasPrefix(data, []byte("PAR1")) || strings.EqualFold(filepath.Ext(path), ".parquet") {
		if rows, err = parquetRows(ctx, path); err != nil {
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

func parquetRows(ctx context.Context, path string) ([]*row, error) {
	t, err := formats.ReadTable(ctx, path)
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
