// Package sample is a simulated benchmark with invented names and planted
// flaws, and the companions that its card needs. It is built into assay, so it
// works offline.
package sample

import (
	"context"
	_ "embed"

	"github.com/assay-kernel/assay/stdlib/formats"
	"github.com/assay-kernel/assay/stdlib/probe"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/table"
)

//go:generate go run ./generate

// The names in the catalogue.
const (
	Name        = "sample"
	SecondName  = "sample-second"
	AuditName   = "sample-audit"
	ReviewsName = "sample-reviews"
)

// The files are embedded, not generated on use, because floating-point rounding
// differs between processors and could flip a cell.
var (
	//go:embed sample.parquet
	first []byte
	//go:embed second.parquet
	second []byte
	//go:embed audit.csv
	audit []byte
	//go:embed reviews.csv
	reviews []byte
	// Written by: assay harness probe --tasks sample -o data/sample/probes.json
	//
	//go:embed probes.json
	probes []byte
)

// Load returns the sample.
func Load(ctx context.Context) (*responses.Responses, error) {
	return decode(ctx, "sample.parquet", first)
}

// Second returns the same systems' results on another simulated benchmark.
func Second(ctx context.Context) (*responses.Responses, error) {
	return decode(ctx, "second.parquet", second)
}

func decode(ctx context.Context, name string, file []byte) (*responses.Responses, error) {
	m, err := formats.Decode(ctx, name, file, formats.Options{})
	if err != nil {
		return nil, err
	}
	provenance := m.Provenance()
	provenance.Layout = "" // nothing had to be understood
	return m.WithProvenance(provenance), nil
}

// Audit returns simulated labels for a random sample of the items.
func Audit(ctx context.Context) (*table.Table, error) {
	return formats.DecodeKeyed(ctx, "audit.csv", audit, formats.Options{})
}

// Reviews returns simulated maintainers' decisions, a row for each patch.
func Reviews(ctx context.Context) (*table.Table, error) {
	return formats.DecodeKeyed(ctx, "reviews.csv", reviews, formats.Options{})
}

// Probes returns what a run in Docker found in the sample's runnable tasks.
func Probes() (*probe.Result, error) {
	found, err := probe.Decode(probes)
	if err != nil {
		return nil, err
	}
	found.Recorded = true
	return found, nil
}
