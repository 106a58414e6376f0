package harness

import (
	"context"
	"errors"
	"fmt"

	"github.com/assay-kernel/assay/harness/engine"
	"github.com/assay-kernel/assay/harness/engine/docker"
)

const (
	onDocker     = "docker"
	onKubernetes = "kubernetes"
)

// Connect reaches the engine that the options name. The caller closes it.
func Connect(ctx context.Context, options Options) (engine.Engine, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	if options.Engine == onKubernetes {
		return nil, errors.New("this version runs on docker alone")
	}
	on, err := docker.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return on, nil
}

func (o Options) checkEngine() error {
	switch {
	case o.Engine != "" && o.Engine != onDocker && o.Engine != onKubernetes:
		return fmt.Errorf("option Engine is %q; it must be %q or %q", o.Engine, onDocker, onKubernetes)
	case o.Engine != onKubernetes && o.KubeContext+o.KubeNamespace+o.Registry != "":
		return fmt.Errorf("options KubeContext, KubeNamespace and Registry are for a cluster; set Engine to %q, or leave them out", onKubernetes)
	case o.Engine == onKubernetes && o.Processes != 0:
		return errors.New("option Processes cannot be kept on Kubernetes, where each node sets podPidsLimit; leave it out")
	}
	return nil
}
