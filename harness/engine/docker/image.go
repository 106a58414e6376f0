package docker

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/build"

	"github.com/assay-kernel/assay/harness/engine"
)

// Prepare implements [engine.Engine]. The reference is the image's id.
func (e *Engine) Prepare(ctx context.Context, wanted engine.Image) (string, error) {
	found, err := e.client.ImageInspect(ctx, wanted.Name)
	if errdefs.IsNotFound(err) {
		if err := e.obtain(ctx, wanted); err != nil {
			return "", err
		}
		found, err = e.client.ImageInspect(ctx, wanted.Name)
	}
	if err != nil {
		return "", lookUpFailed(wanted.Name, err)
	}
	return found.ID, nil
}

func lookUpFailed(name string, err error) error {
	return fmt.Errorf("cannot look up image %s: %s; check its name, and that Docker still runs", name, brief(err))
}

func (e *Engine) obtain(ctx context.Context, wanted engine.Image) error {
	if wanted.Context == nil {
		if err := e.pull(ctx, wanted.Name); err != nil {
			return fmt.Errorf("cannot pull image %s: %s; check its name and the network, and run `docker login` if its registry asks for that", wanted.Name, brief(err))
		}
		return nil
	}
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	if err := cmp.Or(writer.AddFS(wanted.Context), writer.Close()); err != nil {
		return fmt.Errorf("cannot build image %s: %w", wanted.Name, err)
	}
	if err := e.build(ctx, wanted, &archive); err != nil {
		return fmt.Errorf("cannot build image %s: %s; check the network, and that the base image exists and has the project's language", wanted.Name, brief(err))
	}
	return nil
}

func (e *Engine) build(ctx context.Context, wanted engine.Image, archive io.Reader) error {
	args := map[string]*string{}
	for name, value := range wanted.Args {
		args[name] = &value
	}
	response, err := e.client.ImageBuild(ctx, archive, build.ImageBuildOptions{
		Tags:        []string{wanted.Name},
		BuildArgs:   args,
		Labels:      map[string]string{Label: "true"},
		Remove:      true,
		ForceRemove: true,
	})
	if err != nil {
		return err
	}
	return follow(ctx, "Building "+wanted.Name, response.Body)
}
