package history

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
)

// Change is what a commit does to one path. A renaming is a deletion and an
// addition, so that the two can go to different patches.
type Change struct {
	Path string
	// Before and After are the ids of its content, or empty where it does not exist.
	Before, After string
	Submodule     bool
	// Lines counts those added and removed. A binary file has none.
	Lines int
}

// Changes compares two commits.
func (r *Repository) Changes(ctx context.Context, from, to string) ([]Change, error) {
	output, err := r.output(ctx, "diff-tree", "-r", "-z", "--no-renames", "--raw", "--numstat", from, to)
	if err != nil {
		return nil, err
	}
	// Each change has two records in the first format, and then one in the second.
	all := records(output)
	changes := make([]Change, len(all)/3)
	for i := range changes {
		const submodule = "160000"
		raw, counts := strings.Fields(all[2*i][1:]), strings.SplitN(all[2*len(changes)+i], "\t", 3)
		added, _ := strconv.Atoi(counts[0])
		removed, _ := strconv.Atoi(counts[1])
		changes[i] = Change{
			Path: all[2*i+1], Before: present(raw[2]), After: present(raw[3]),
			Submodule: raw[0] == submodule || raw[1] == submodule, Lines: added + removed,
		}
	}
	return changes, nil
}

func present(id string) string {
	if strings.Trim(id, "0") == "" {
		return ""
	}
	return id
}

// Diffs returns a patch for each of the [Repository.Changes]. Where the usual one
// fails the test plain, it is in git's binary form, which is ASCII.
func (r *Repository) Diffs(ctx context.Context, from, to string, plain func(i int, diff string) bool) ([]string, error) {
	args := []string{"diff-tree", "-r", "--no-renames", "--patch", "--binary", from, to}
	output, err := r.output(ctx, args...)
	if err != nil {
		return nil, err
	}
	diffs := splitFiles(output)
	var encoded []string
	for i, diff := range diffs {
		if plain(i, diff) {
			continue
		}
		if encoded == nil {
			attributes := "core.attributesFile=" + filepath.Join(r.scratch, allBinary)
			if output, err = r.output(ctx, append([]string{"-c", attributes}, args...)...); err != nil {
				return nil, err
			}
			if encoded = splitFiles(output); len(encoded) != len(diffs) {
				return nil, fmt.Errorf("git gave %d diffs, and then %d", len(diffs), len(encoded))
			}
		}
		diffs[i] = encoded[i]
	}
	return diffs, nil
}

// splitFiles cuts a patch at its headers. A file that becomes a link, or the
// reverse, has the same header twice, and stays in one piece.
func splitFiles(patch string) (diffs []string) {
	var header string
	start, offset := 0, 0
	for line := range strings.Lines(patch) {
		if strings.HasPrefix(line, "diff --git ") && line != header {
			if header != "" {
				diffs = append(diffs, patch[start:offset])
			}
			header, start = line, offset
		}
		offset += len(line)
	}
	if header != "" {
		diffs = append(diffs, patch[start:])
	}
	return diffs
}
