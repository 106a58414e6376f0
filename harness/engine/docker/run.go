package docker

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/network"
	"github.com/docker/docker/pkg/stdcopy"
	"github.com/google/uuid"

	"github.com/assay-kernel/assay/harness/engine"
)

// Run implements [engine.Engine].
func (e *Engine) Run(ctx context.Context, job engine.Job) (engine.Result, error) {
	if err := ctx.Err(); err != nil {
		return engine.Result{}, err
	}
	name := "assay-" + uuid.NewString()
	result, err := e.run(ctx, name, job)
	if removal := e.remove(ctx, name); removal != nil {
		return result, fmt.Errorf("lost Docker while container %s ran: %s; check that it runs and try again, which also removes the container", name, brief(removal))
	}
	switch {
	case ctx.Err() != nil:
		return result, ctx.Err()
	case err != nil:
		return result, fmt.Errorf("the container could not be run: %s", brief(err))
	}
	return result, nil
}

func (e *Engine) run(ctx context.Context, name string, job engine.Job) (engine.Result, error) {
	output, err := e.start(ctx, name, job)
	if err != nil {
		return engine.Result{}, err
	}
	defer output.Close()
	// Reading an attached stream ignores the context; only closing it helps.
	limited, cancel := context.WithTimeout(ctx, job.Limits.Time)
	defer cancel()
	defer context.AfterFunc(limited, output.Close)()

	log := engine.NewCappedLog(job.Limits.LogBytes)
	_, err = stdcopy.StdCopy(log, log, output.Reader)
	if err == nil {
		err = e.wait(limited, name)
	}
	var result engine.Result
	result.Log, result.LogCut = log.Bytes()
	result.TimedOut = err != nil && limited.Err() != nil
	if err != nil && !result.TimedOut {
		return result, err
	}
	inspectCtx, cancelInspect := context.WithTimeout(ctx, stepTimeout)
	defer cancelInspect()
	state, err := e.client.ContainerInspect(inspectCtx, name)
	if err != nil {
		return result, err
	}
	result.ExitCode, result.OutOfMemory = state.State.ExitCode, state.State.OOMKilled
	return result, nil
}

// start runs the job's container and returns its output. It does not heed
// cancellation: the engine would finish an abandoned call anyway, perhaps after
// the removal that was meant to undo it.
func (e *Engine) start(ctx context.Context, name string, job engine.Job) (*types.HijackedResponse, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stepTimeout)
	defer cancel()
	files, err := archive(job.Files)
	if err != nil {
		return nil, err
	}
	if _, err := e.client.ContainerCreate(ctx, containerConfig(job), hostConfig(job), nil, nil, name); err != nil {
		return nil, err
	}
	if err := e.client.CopyToContainer(ctx, name, "/", files, container.CopyToContainerOptions{}); err != nil {
		return nil, err
	}
	output, err := e.client.ContainerAttach(ctx, name, container.AttachOptions{Stream: true, Stdout: true, Stderr: true})
	if err != nil {
		return nil, err
	}
	if err := e.client.ContainerStart(ctx, name, container.StartOptions{}); err != nil {
		output.Close()
		return nil, err
	}
	return &output, nil
}

func (e *Engine) wait(ctx context.Context, name string) error {
	stopped, failed := e.client.ContainerWait(ctx, name, container.WaitConditionNotRunning)
	select {
	case <-stopped:
		return nil
	case err := <-failed:
		return err
	}
}

// Sweep implements [engine.Engine].
func (e *Engine) Sweep(ctx context.Context, owner string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), pingTimeout)
	defer cancel()
	left, err := e.client.ContainerList(ctx, container.ListOptions{All: true, Filters: filters.NewArgs(filters.Arg("label", ownerLabel+"="+owner))})
	for _, c := range left {
		err = errors.Join(err, e.remove(ctx, c.ID))
	}
	return err
}

// remove kills the container if it still runs.
func (e *Engine) remove(ctx context.Context, name string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stepTimeout)
	defer cancel()
	err := e.client.ContainerRemove(ctx, name, container.RemoveOptions{Force: true, RemoveVolumes: true})
	if errdefs.IsNotFound(err) {
		return nil
	}
	return err
}

func containerConfig(job engine.Job) *container.Config {
	labels := map[string]string{Label: "true", ownerLabel: job.Owner}
	for key, value := range job.Labels {
		labels[Label+"."+key] = value
	}
	return &container.Config{
		Image: job.Image,
		User:  "0:0",
		// Docker delivers two streams out of order, so they are merged inside.
		Entrypoint:  []string{"/bin/bash", "-c", "exec 2>&1\n" + job.Script},
		Healthcheck: &container.HealthConfig{Test: []string{"NONE"}},
		Labels:      labels,
	}
}

func hostConfig(job engine.Job) *container.HostConfig {
	host := &container.HostConfig{
		NetworkMode: network.NetworkNone,
		SecurityOpt: []string{"no-new-privileges"},
		// The engine would otherwise keep an uncapped copy of the log on disk.
		LogConfig: container.LogConfig{Type: "none"},
		Resources: container.Resources{
			Memory:     job.Limits.MemoryBytes,
			MemorySwap: job.Limits.MemoryBytes,
			PidsLimit:  &job.Limits.Processes,
		},
	}
	if job.Network {
		host.NetworkMode = network.NetworkDefault
	}
	return host
}

func archive(files map[string][]byte) (*bytes.Buffer, error) {
	var buffer bytes.Buffer
	writer := tar.NewWriter(&buffer)
	for path, content := range files {
		header := tar.Header{Name: strings.TrimPrefix(path, "/"), Mode: 0o644, Size: int64(len(content))}
		if err := writer.WriteHeader(&header); err != nil {
			return nil, err
		}
		if _, err := writer.Write(content); err != nil {
			return nil, err
		}
	}
	return &buffer, writer.Close()
}
