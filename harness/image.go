package harness

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"

	"github.com/assay-kernel/assay/harness/engine"
	"github.com/assay-kernel/assay/harness/internal/buildfiles"
	"github.com/assay-kernel/assay/harness/task"
)

// imageFor says which image a task runs in. One that is built is tagged with a
// hash of its ingredients, so that a change in them is never met by a stale image.
// The name of a mined task's image has such a tag already.
func imageFor(t task.Task, buildContext fs.FS, baseImage string) (engine.Image, error) {
	if len(t.BuildFiles) > 0 {
		return engine.Image{Name: t.Image, Context: buildfiles.Context(t.BuildFiles)}, nil
	}
	if buildContext == nil {
		return engine.Image{Name: t.Image}, nil
	}
	args := map[string]string{"REPO": t.Repo}
	if baseImage = cmp.Or(baseImage, t.BaseImage); baseImage != "" {
		args["BASE_IMAGE"] = baseImage
	}
	hash := sha256.New()
	fmt.Fprintf(hash, "%+q", args)
	err := fs.WalkDir(buildContext, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(buildContext, path)
		fmt.Fprintf(hash, "%+q %+q", path, content)
		return err
	})
	return engine.Image{Name: fmt.Sprintf("%s:%.6x", t.Image, hash.Sum(nil)), Context: buildContext, Args: args}, err
}
