// Package notebooks holds the notebooks that ship with assay. Each is made,
// with its outputs, from the script of the same name under source/.
package notebooks

import "embed"

//go:generate go run ./generate

// Files holds the notebooks.
//
//go:embed *.ipynb card/*.ipynb exercises/*.ipynb published/*.ipynb
var Files embed.FS
