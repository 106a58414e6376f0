package formats

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/assay-kernel/assay/stdlib/formats/internal/naming"
	"github.com/assay-kernel/assay/stdlib/formats/internal/parquetfile"
	"github.com/assay-kernel/assay/stdlib/internal/parallel"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/table"
)

// A sheet is a file's table, before its layout is understood.
type sheet struct {
	*table.Table
	origin
	path     string
	files    []responses.File
	parts    []part            // of a sheet that stacks several files
	rest     *parquetfile.File // has the rows after these, if there are any
	untyped  bool              // every column is text, whatever it holds
	fromPath []string          // columns that are, though the others are typed
	stamp    *stamp            // present if assay wrote the file
	notes    []string
	warnings []string // which bear on the scores
	reasons  []string // for how it was read
	// Of nested JSON: the columns that hold objects' keys, those that hold the
	// fields of the objects around the records, and the totals that those give.
	keys, inherited []string
	repeatsOf       []string // the columns of which each value has a list of samples
	hasSamples      bool     // the scores are counts of the samples in lists
	stated          []statement
	confirmed       bool // the scores agree with one of those
	// swallowedAt is the line of a quoted value that seems to hold whole rows, or 0.
	swallowedAt int
}

// origin says where in its file each row is.
type origin struct {
	unit    string // "line" or "row"
	numbers []int  // nil where they count up from skipped+1
	skipped int
}

func (o origin) place(row int) string {
	if o.numbers != nil {
		return fmt.Sprintf("%s %d", o.unit, o.numbers[row])
	}
	return fmt.Sprintf("row %d", o.skipped+row+1)
}

type part struct {
	origin
	name string
	rows int
}

func (s *sheet) place(row int) string {
	for _, p := range s.parts {
		if row < p.rows {
			return p.name + ", " + p.place(row)
		}
		row -= p.rows
	}
	return s.origin.place(row)
}

func (s *sheet) cellError(row int, column table.Column, err error) error {
	return fmt.Errorf("%s, column %q: %w", s.place(row), column.Name(), err)
}

func (s *sheet) notef(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

func (s *sheet) warnf(format string, args ...any) {
	s.warnings = append(s.warnings, fmt.Sprintf(format, args...))
}

func (s *sheet) becausef(format string, args ...any) {
	s.reasons = append(s.reasons, fmt.Sprintf(format, args...))
}

// valuesPerBatch is how much of a Parquet file is held at a time.
const valuesPerBatch = 1 << 19

// errNeedsAllRows is returned when a later batch shows that the first was no
// guide to a column.
var errNeedsAllRows = errors.New("the table must be read whole")

func readParquet(ctx context.Context, content []byte, keepEmpty bool) (*sheet, error) {
	file, err := parquetfile.Open(ctx, content)
	if err != nil {
		return nil, err
	}
	if keepEmpty {
		file.KeepEmpty()
	}
	rows, _ := file.Size()
	if err := checkSize(rows, 1); err != nil {
		return nil, err
	}
	s := &sheet{Table: table.Of(), rest: file}
	if text, ok := file.Lookup(stampKey); ok {
		if s.stamp, err = readStamp(text); err != nil {
			return nil, err
		}
	}
	if s.Table, err = s.nextBatch(ctx); err == nil && int64(s.Len()) == rows {
		s.rest = nil
	}
	return s, err
}

// nextBatch decodes the rows that follow the current ones, and none at the end.
func (s *sheet) nextBatch(ctx context.Context) (*table.Table, error) {
	_, columns := s.rest.Size()
	return s.rest.Next(ctx, int(max(1, valuesPerBatch/max(1, columns))))
}

// eachBatch calls use with the sheet at each batch in turn, and meanwhile decodes the next.
func (s *sheet) eachBatch(ctx context.Context, use func() error) error {
	if s.rest == nil {
		return use()
	}
	for {
		var next *table.Table
		var useErr, nextErr error
		parallel.Both(func() { useErr = use() }, func() { next, nextErr = s.nextBatch(ctx) })
		if err := cmp.Or(useErr, nextErr); err != nil {
			return err
		}
		if s.Table, s.skipped = next, s.skipped+s.Len(); next.Len() == 0 {
			return nil
		}
	}
}

// readAll replaces a batch with all the rows.
func (s *sheet) readAll(ctx context.Context) (err error) {
	if s.rest == nil {
		return nil
	}
	if err := checkSize(s.rest.Size()); err != nil {
		return err
	}
	s.rest.Rewind()
	s.Table, err = s.rest.Next(ctx, MaxValues)
	s.rest, s.skipped = nil, 0
	return err
}

// typed gives a column of metadata its kind. Clusters are labels, so they stay
// text.
func (s *sheet) typed(column table.Column) table.Column {
	if s.stamp == nil && column.Kind() == table.Text && isNamed(column.Name(), []string{responses.ClusterColumn, "model", "agent"}) {
		column = table.Texts(column.Name(), table.Each(column.Texts(), naming.Clean))
	}
	isDate := s.stamp == nil && isDateName(column.Name())
	if isDate || column.Name() != responses.ClusterColumn && (s.untyped || slices.Contains(s.fromPath, column.Name())) {
		column = column.Infer()
	}
	if !isDate || len(column.Levels()) == 0 {
		return column
	}
	if column.Kind() == table.Text {
		s.notef("%q was kept as text, since its dates (%.30q first) are not all spelled one way that is clear; write them like 2025-06-01.", column.Name(), column.Levels()[0])
	}
	return numbersAsDates(column)
}

// numberedDates are the ways that dates are written as numbers. Their ranges,
// from 1990 to 2100, do not overlap.
var numberedDates = []struct {
	from, to float64
	date     func(float64) time.Time
}{
	{32_874, 73_051, excelDate},
	{1990_01_01, 2100_01_01, func(n float64) time.Time {
		date, _ := time.Parse("20060102", fmt.Sprint(int(n))) // the zero time if it is none
		return date
	}},
	{6.3e8, 4.2e9, func(seconds float64) time.Time { return time.UnixMicro(int64(seconds * 1e6)) }},
	{6.3e11, 4.2e12, func(millis float64) time.Time { return time.UnixMicro(int64(millis * 1e3)) }},
}

// excelDate counts days from the end of 1899, to the nearest millisecond.
func excelDate(serial float64) time.Time {
	const serialOfEpoch = 25_569
	return time.UnixMilli(int64(math.Round((serial - serialOfEpoch) * 24 * 60 * 60 * 1000)))
}

func numbersAsDates(column table.Column) table.Column {
	if column.Kind() != table.Integer && column.Kind() != table.Number {
		return column
	}
	numbers := column.Numbers()
	for _, way := range numberedDates {
		fits := true
		dates := table.Each(numbers, func(n float64) (date time.Time) {
			if n >= way.from && n <= way.to {
				date = way.date(n)
			}
			fits = fits && date.IsZero() == math.IsNaN(n)
			return date
		})
		if fits {
			return table.Times(column.Name(), dates)
		}
	}
	return column
}
