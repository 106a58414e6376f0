package history

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Commit is one commit.
type Commit struct {
	ID      string
	Parents []string
	// Cut is set if it has parents that a shallow clone lacks.
	Cut bool
	// Date is the author's, which a rebase leaves alone.
	Date    time.Time
	Message string
}

// Log lists the commits of a range, such as "v1.0..main", newest first. Given
// paths, it lists those that change something in one of them.
func (r *Repository) Log(ctx context.Context, revisions string, paths []string) ([]Commit, error) {
	names := strings.Fields(revisions)
	if slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, "-") }) {
		return nil, fmt.Errorf("the range %q holds an option; give revisions, as in v1.0..main", revisions)
	}
	ids, err := r.ask(ctx, append(names, "--")...)
	if err != nil {
		return nil, fmt.Errorf("cannot find %s in %s: %w; give a range that `git log` takes there, as in v1.0..main", revisions, r.path, err)
	}
	args := []string{"--literal-pathspecs", "log", "-z", "--date-order", "--full-history", "--format=%H%n%P%n%at%n%B"}
	// rev-parse has ended the revisions with "--".
	log, err := r.output(ctx, slices.Concat(args, strings.Fields(ids), paths)...)
	if err != nil {
		return nil, fmt.Errorf("cannot read the history of %s: %w; check it with `git fsck`", r.path, err)
	}
	var commits []Commit
	for _, record := range records(log) {
		fields := append(strings.SplitN(record, "\n", 4), "", "", "")
		seconds, _ := strconv.ParseInt(fields[2], 10, 64) // git too reads a broken date as 1970
		commits = append(commits, Commit{
			ID: fields[0], Parents: strings.Fields(fields[1]), Cut: slices.Contains(r.boundary, fields[0]),
			Date: time.Unix(seconds, 0).UTC(), Message: strings.ToValidUTF8(fields[3], "\uFFFD"),
		})
	}
	return commits, nil
}

// LastChange returns the newest of a commit and its ancestors to change a file
// that matches a pattern, or else the commit itself.
func (r *Repository) LastChange(ctx context.Context, commit string, patterns []string) (string, error) {
	id, err := r.output(ctx, append([]string{"--glob-pathspecs", "rev-list", "-1", commit, "--"}, patterns...)...)
	if id == "" {
		return commit, err
	}
	return strings.TrimSpace(id), err
}
