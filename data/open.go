package data

import (
	"context"
	"fmt"
	"reflect"

	"github.com/assay-kernel/assay/stdlib/formats"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/table"
)

// Open returns the responses of a catalogue entry or of a file.
func Open(ctx context.Context, source string, options formats.Options) (*responses.Responses, error) {
	switch isEntry, err := IsEntry(source); {
	case err != nil:
		return nil, err
	case !isEntry:
		return formats.Read(ctx, source, options)
	case !reflect.ValueOf(options).IsZero():
		return nil, fmt.Errorf("%s is in the catalogue and its layout is known; leave the options out", source)
	}
	return Load(ctx, source)
}

// OpenTable returns a table of the catalogue, or a file as
// [formats.ReadKeyed] reads it.
func OpenTable(ctx context.Context, source string) (*table.Table, error) {
	switch isEntry, err := IsEntry(source); {
	case err != nil:
		return nil, err
	case !isEntry:
		return formats.ReadKeyed(ctx, source)
	}
	e, _ := lookUp(source)
	if e.table == nil {
		return nil, fmt.Errorf("%s holds responses, not a table; read it with Load", source)
	}
	t, err := e.table(ctx)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return t, nil
}
