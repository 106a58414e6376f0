package data

import (
	"bytes"
	"context"
	"math"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/assay-kernel/assay/stdlib/formats"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/table"
)

// The pinned files cannot change, so the entries' loaders trust their shape.

func fetchAll(ctx context.Context, files []pin) ([]string, error) {
	paths := make([]string, len(files))
	for i, file := range files {
		var err error
		if paths[i], err = file.fetch(ctx); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// readResponses reads a group of files that are in a format which Load knows.
func readResponses(ctx context.Context, group string) (*responses.Responses, error) {
	paths, err := fetchAll(ctx, pins(group))
	if err != nil {
		return nil, err
	}
	return formats.ReadFiles(ctx, paths, formats.Options{})
}

// readColumns returns the named columns of a CSV or Parquet file.
func readColumns(ctx context.Context, group string, names ...string) ([]table.Column, error) {
	path, err := pinned(group).fetch(ctx)
	if err != nil {
		return nil, err
	}
	t, err := formats.ReadTable(ctx, path)
	if err != nil {
		return nil, err
	}
	if t, err = t.Select(names...); err != nil {
		return nil, err
	}
	return t.Columns(), nil
}

// records are JSON objects, from which columns are drawn.
type records []gjson.Result

func readRecords(ctx context.Context, group, path string) (records, error) {
	content, err := pinned(group).read(ctx)
	return gjson.GetBytes(content, path).Array(), err
}

func readLines(ctx context.Context, group string) (records, error) {
	content, err := pinned(group).read(ctx)
	return table.Each(slices.Collect(bytes.Lines(content)), gjson.ParseBytes), err
}

func (r records) texts(name, path string) table.Column {
	return table.Texts(name, table.Each(r, func(record gjson.Result) string { return record.Get(path).String() }))
}

func (r records) numbers(name, path string) table.Column {
	return table.Numbers(name, table.Each(r, func(record gjson.Result) float64 {
		if value := record.Get(path); value.Type == gjson.Number {
			return value.Num
		}
		return math.NaN()
	}))
}

func (r records) published(path string) table.Column {
	return r.numbers(responses.PublishedColumn, path).As(table.Percent)
}

func constant(name, value string, rows int) table.Column {
	return table.Texts(name, slices.Repeat([]string{value}, rows))
}

// withoutEmpty leaves out the columns of which the source says nothing.
func withoutEmpty(columns ...table.Column) *table.Table {
	return table.Of(slices.DeleteFunc(columns, func(c table.Column) bool { return len(c.Levels()) == 0 })...)
}

// described adds metadata of the systems, of the items, or both, and notes.
func described(m *responses.Responses, systems, items *table.Table, notes ...string) (_ *responses.Responses, err error) {
	if systems != nil {
		if m, _, err = m.JoinSystems(systems); err != nil {
			return nil, err
		}
	}
	if items != nil {
		if m, _, err = m.JoinItems(items); err != nil {
			return nil, err
		}
	}
	return m.Noting(notes...), nil
}

// measuredBy is the metadata of systems that one party ran.
func measuredBy(m *responses.Responses, measurer string, more ...table.Column) *table.Table {
	columns := append([]table.Column{table.Texts(responses.SystemColumn, m.SystemIDs())}, more...)
	return withoutEmpty(append(columns, constant("measured_by", measurer, m.NumSystems()))...)
}
