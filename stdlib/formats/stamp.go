package formats

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/table"
)

// Version is the format version of the Parquet files that assay writes.
const Version = 1

// stampKey is where the stamp stands in a Parquet file's key-value metadata.
const stampKey = "assay"

// A stamp marks a file as assay's own, whose columns need no guessing.
type stamp struct {
	Format     int                  `json:"format"`
	Wide       bool                 `json:"wide,omitempty"`
	Provenance responses.Provenance `json:"provenance"`
}

func readStamp(text string) (*stamp, error) {
	var s stamp
	err := json.Unmarshal([]byte(text), &s)
	switch {
	case s.Format > Version:
		return nil, fmt.Errorf("written in format %d by a newer assay, and this one reads up to format %d; update assay", s.Format, Version)
	case err != nil:
		return nil, fmt.Errorf("its provenance is damaged (%w); save or download it again", err)
	}
	return &s, nil
}

// simulatedColumn marks simulated systems in a CSV file, which has no stamp.
const simulatedColumn = "simulated"

// takeSimulatedMark reports whether any system is marked, and drops the column
// if all are, since the provenance then says it.
func takeSimulatedMark(systems *table.Table) (*table.Table, bool) {
	mark, ok := systems.Lookup(simulatedColumn)
	if !ok || mark.Kind() != table.Bool {
		return systems, false
	}
	if slices.Equal(mark.Texts(), slices.Repeat([]string{"true"}, mark.Len())) {
		systems = table.Of(slices.DeleteFunc(systems.Columns(), func(c table.Column) bool { return c.Name() == simulatedColumn })...)
	}
	return systems, slices.Contains(mark.Numbers(), 1)
}
