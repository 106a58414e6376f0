// Package formats reads and writes responses and tables as Parquet and CSV.
package formats

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/words"
)

// Limits on what is read. A larger file is refused before it is decoded.
const (
	MaxFileBytes = 1 << 30
	MaxValues    = 200_000_000 // rows times columns
)

// Options settle what a file leaves open. The zero value goes by the headers.
type Options struct {
	// Rows says what the rows of a wide table are: "systems" or "items".
	Rows string
	// System, Item and Score name the columns of a long table.
	System, Item, Score string
	// Metadata names columns of a wide table that look like scores but are not.
	Metadata []string
}

// A sheet is a file's table, before its layout is understood.
type sheet struct {
	*table.Table
	name    string
	lines   []int  // each row's line in a text file
	untyped bool   // every column is text, whatever it holds
	stamp   *stamp // present if assay wrote the file
	notes   []string
	sha256  string
}

func (s *sheet) place(row int) string {
	if s.lines != nil {
		return fmt.Sprintf("line %d", s.lines[row])
	}
	return fmt.Sprintf("row %d", row+1)
}

func (s *sheet) cellError(row int, column table.Column, err error) error {
	return fmt.Errorf("%s, column %q: %w", s.place(row), column.Name(), err)
}

func (s *sheet) notef(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

// typed gives a column of metadata its kind. Clusters are labels, so they stay
// text.
func (s *sheet) typed(column table.Column) table.Column {
	if s.untyped && column.Name() != responses.ClusterColumn {
		return column.Infer()
	}
	return column
}

// Read loads responses from a Parquet or CSV file, long or wide.
func Read(ctx context.Context, path string, options Options) (*responses.Responses, error) {
	content, err := readFile(path)
	if err != nil {
		return nil, err
	}
	return Decode(ctx, path, content, options)
}

// Decode is [Read] for a file that is already in memory.
func Decode(ctx context.Context, path string, content []byte, options Options) (*responses.Responses, error) {
	s, err := decodeSheet(ctx, path, content)
	if err != nil {
		return nil, err
	}
	m, err := s.responses(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// ReadTable loads a Parquet or CSV file as it stands. Every column of a CSV
// file is text; see [table.Column.Infer]. A Parquet list becomes the text of
// a JSON array.
func ReadTable(ctx context.Context, path string) (*table.Table, error) {
	content, err := readFile(path)
	if err != nil {
		return nil, err
	}
	s, err := decodeSheet(ctx, path, content)
	if err != nil {
		return nil, err
	}
	return s.Table, nil
}

func decodeSheet(ctx context.Context, path string, content []byte) (s *sheet, err error) {
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case len(content) == 0:
		err = errors.New("the file is empty; save or download it again")
	case bytes.HasPrefix(content, []byte(parquetMagic)):
		s, err = readParquet(ctx, content)
	case extension == ".parquet" || extension == ".pq":
		err = errors.New("not a Parquet file (it does not begin with PAR1); if it is CSV, name it .csv, otherwise save or download it again")
	default:
		s, err = readCSV(ctx, content)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	digest := sha256.Sum256(content)
	s.name, s.sha256 = filepath.Base(path), hex.EncodeToString(digest[:])
	return s, nil
}

func readFile(path string) ([]byte, error) {
	tooLarge := fmt.Errorf("%s is over the limit of %d GiB; split it, or save it as Parquet with fewer columns", path, MaxFileBytes>>30)
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, missingFile(path)
	case err != nil:
		return nil, fmt.Errorf("%w; check the path and its permissions", err)
	case info.IsDir():
		return nil, fmt.Errorf("%s is a folder; name a Parquet or CSV file in it", path)
	case info.Size() > MaxFileBytes:
		return nil, tooLarge
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w; check the file's permissions", err)
	}
	defer file.Close()
	// A pipe has no size to check beforehand.
	content, err := io.ReadAll(io.LimitReader(file, MaxFileBytes+1))
	if len(content) > MaxFileBytes {
		return nil, tooLarge
	}
	return content, err
}

func missingFile(path string) error {
	var neighbours []string
	entries, _ := os.ReadDir(filepath.Dir(path)) // only for a hint
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == filepath.Ext(path) {
			neighbours = append(neighbours, filepath.Join(filepath.Dir(path), entry.Name()))
		}
	}
	if len(neighbours) > 0 {
		return words.NotFound("file", path, neighbours)
	}
	if folder, err := os.Getwd(); err == nil && !filepath.IsAbs(path) {
		return fmt.Errorf("no file %q; check the path, which starts from %s", path, folder)
	}
	return fmt.Errorf("no file %q; check the path", path)
}

func checkSize(rows, columns int64) error {
	if rows < 0 || rows > MaxValues/max(1, columns) {
		return fmt.Errorf("%d rows of %d columns are over the limit of %s values; keep fewer columns, or split the file",
			rows, columns, words.Int(MaxValues))
	}
	return nil
}

// interrupted polls the context on every few thousandth row.
func interrupted(ctx context.Context, row int) error {
	if row%4096 != 0 {
		return nil
	}
	return ctx.Err()
}
