// Package cache says where assay keeps what it can fetch or compute again.
package cache

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/assay-kernel/assay/stdlib/atomicfile"
)

// Path returns a place under ASSAY_CACHE, or else under assay in the user's
// cache folder. It is absolute, since a notebook may change its working folder
// while it holds the path. Nothing is created.
func Path(names ...string) (string, error) {
	folder := os.Getenv("ASSAY_CACHE")
	if folder == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("no folder for the cache (%w); set ASSAY_CACHE to one", err)
		}
		folder = filepath.Join(user, "assay")
	}
	return filepath.Abs(filepath.Join(folder, filepath.Join(names...)))
}

// Write puts content, whole or not at all, at a place that [Path] gave.
func Write(path string, content []byte) error {
	if err := atomicfile.WriteString(path, string(content)); err != nil {
		return fmt.Errorf("%w, and set ASSAY_CACHE to it", err)
	}
	return nil
}
