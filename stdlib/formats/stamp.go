package formats

import (
	"encoding/json"
	"fmt"

	"github.com/assay-kernel/assay/stdlib/responses"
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
		return nil, damaged(fmt.Errorf("its provenance: %w", err))
	}
	return &s, nil
}
