package history

import (
	"context"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Tree is a commit's files, folders and submodules, by path.
type Tree map[string]Entry

// Entry is one of those.
type Entry struct {
	ID   string
	Kind Kind
	Size int64
}

// Kind is git's type of an object.
type Kind string

// A link is a File.
const (
	File      Kind = "blob"
	Folder    Kind = "tree"
	Submodule Kind = "commit"
)

// Has reports whether there is a file at a path.
func (t Tree) Has(path string) bool { return t[path].Kind == File }

// Files lists, sorted, the files whose paths pass a test.
func (t Tree) Files(keep func(path string) bool) (paths []string) {
	for path, entry := range t {
		if entry.Kind == File && keep(path) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// Tree lists what a commit holds.
func (r *Repository) Tree(ctx context.Context, commit string) (Tree, error) {
	output, err := r.output(ctx, "ls-tree", "-r", "-t", "-l", "-z", commit)
	if err != nil {
		return nil, err
	}
	tree := Tree{}
	for _, record := range records(output) {
		about, path, _ := strings.Cut(record, "\t")
		fields := strings.Fields(about)
		size, _ := strconv.ParseInt(fields[3], 10, 64) // only files have one
		tree[path] = Entry{ID: fields[2], Kind: Kind(fields[1]), Size: size}
	}
	return tree, nil
}

// Content returns a file's bytes, as they were committed.
func (r *Repository) Content(ctx context.Context, file Entry) (string, error) {
	return r.output(ctx, "cat-file", "blob", file.ID)
}

// Pack writes a git pack of one commit with its tree and no history. It leaves
// out the objects of a tree that the receiver has already, which may be nil.
func (r *Repository) Pack(ctx context.Context, w io.Writer, commit string, tree, has Tree) error {
	top, err := r.output(ctx, "rev-parse", commit+"^{tree}")
	if err != nil {
		return err
	}
	objects := map[string]bool{commit: true, strings.TrimSpace(top): true}
	for _, entry := range tree {
		if entry.Kind != Submodule {
			objects[entry.ID] = true
		}
	}
	for _, entry := range has {
		delete(objects, entry.ID)
	}
	command := r.command(ctx, "pack-objects", "--quiet", "--stdout", "--window=0")
	command.Stdin = strings.NewReader(strings.Join(slices.Sorted(maps.Keys(objects)), "\n") + "\n")
	return run(ctx, command, w)
}
