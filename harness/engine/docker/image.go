package docker

import (
	"archive/tar"
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/build"
	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/pkg/jsonmessage"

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
		return "", fmt.Errorf("cannot look up image %s: %s; check its name, and that Docker still runs", wanted.Name, brief(err))
	}
	return found.ID, nil
}

func (e *Engine) obtain(ctx context.Context, wanted engine.Image) error {
	if wanted.Context == nil {
		if err := e.pull(ctx, wanted.Name); err != nil {
			return fmt.Errorf("cannot pull image %s: %s; check its name and the network, or fetch it with `docker pull` if it needs a login", wanted.Name, brief(err))
		}
	} else if err := e.build(ctx, wanted); err != nil {
		return fmt.Errorf("cannot build image %s: %s; check the base image's name and the network", wanted.Name, brief(err))
	}
	return nil
}

func (e *Engine) pull(ctx context.Context, name string) error {
	messages, err := e.client.ImagePull(ctx, name, image.PullOptions{})
	if err != nil {
		return err
	}
	return await(messages)
}

func (e *Engine) build(ctx context.Context, wanted engine.Image) error {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	if err := writer.AddFS(wanted.Context); err != nil {
		return err
	}
	if err := writer.Close(); err != nil {
		return err
	}
	args := map[string]*string{}
	for name, value := range wanted.Args {
		args[name] = &value
	}
	response, err := e.client.ImageBuild(ctx, &archive, build.ImageBuildOptions{
		Tags:        []string{wanted.Name},
		BuildArgs:   args,
		Labels:      map[string]string{Label: "true"},
		Remove:      true,
		ForceRemove: true,
	})
	if err != nil {
		return err
	}
	return await(response.Body)
}

// await reads a pull's or a build's messages to their end. A failure arrives
// as one of them, after the call itself has succeeded.
func await(messages io.ReadCloser) error {
	defer messages.Close()
	return jsonmessage.DisplayJSONMessagesStream(messages, io.Discard, 0, false, nil)
}
