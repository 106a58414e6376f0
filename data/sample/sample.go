// Package sample is a simulated benchmark with invented names and planted
// flaws. It is built into assay, so it works offline.
package sample

import (
	"context"
	_ "embed"

	"github.com/assay-kernel/assay/stdlib/formats"
	"github.com/assay-kernel/assay/stdlib/responses"
)

//go:generate go run ./generate sample.parquet

// Name is the sample's name in the catalogue.
const Name = "sample"

// The file is embedded, not generated on use, because floating-point rounding
// differs between processors and could flip a cell.
//
//go:embed sample.parquet
var file []byte

// Load returns the sample.
func Load(ctx context.Context) (*responses.Responses, error) {
	m, err := formats.Decode(ctx, "sample.parquet", file, formats.Options{})
	if err != nil {
		return nil, err
	}
	provenance := m.Provenance()
	provenance.Layout = "" // nothing had to be understood
	return m.WithProvenance(provenance), nil
}
