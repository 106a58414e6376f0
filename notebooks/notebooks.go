// Package notebooks holds the notebooks that ship with assay. Each is kept
// with its outputs, which a test compares with a fresh run.
package notebooks

import "embed"

//go:generate go run ../cmd/assay run tour.ipynb -o tour.ipynb

// Files holds the notebooks.
//
//go:embed *.ipynb
var Files embed.FS
