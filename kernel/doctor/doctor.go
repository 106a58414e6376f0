// Package doctor checks what assay needs of a machine, and says how to mend it.
package doctor

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/assay-kernel/assay/harness"
	"github.com/assay-kernel/assay/stdlib/words"
)

type state string

const (
	working state = "ok"
	// absent is a part that was never set up. Cards need none of those.
	absent state = "absent"
	broken state = "broken"
)

// finding says what is there or, if nothing usable is, the remedy.
type finding struct {
	state  state
	detail string
}

const patience = 30 * time.Second

// Run writes a line for each part. Its error names those that are set up but
// do not work. The options choose the cluster.
func Run(ctx context.Context, out io.Writer, cluster harness.ContainerOptions) error {
	var faults []string
	for _, part := range []struct {
		name  string
		check func(context.Context) finding
	}{
		{"cache", checkCache},
		{"Jupyter", checkJupyter},
		{"Docker", checkDocker},
		{"cluster", func(ctx context.Context) finding { return checkCluster(ctx, cluster) }},
	} {
		limited, cancel := context.WithTimeout(ctx, patience)
		found := part.check(limited)
		cancel()
		if err := ctx.Err(); err != nil {
			return err
		}
		fmt.Fprintln(out, words.Hang(fmt.Sprintf("%-8s %-7s ", part.name, found.state), found.detail))
		if found.state == broken {
			faults = append(faults, part.name)
		}
	}
	if len(faults) > 0 {
		return fmt.Errorf("broken: %s; the remedies are above", words.List(faults, len(faults)))
	}
	return nil
}

func checkDocker(ctx context.Context) finding {
	return checkEngine(ctx, harness.ContainerOptions{}, os.Getenv("DOCKER_HOST") != "", "Only the harness needs it.")
}

func checkCluster(ctx context.Context, options harness.ContainerOptions) finding {
	chosen := os.Getenv("KUBECONFIG")+options.KubeContext+options.KubeNamespace != ""
	options.Engine = "kubernetes"
	return checkEngine(ctx, options, chosen, "Only --engine kubernetes needs it.")
}

// checkEngine takes an engine that the user chose, and that fails, for broken.
func checkEngine(ctx context.Context, options harness.ContainerOptions, chosen bool, need string) finding {
	on, err := harness.Connect(ctx, options)
	switch {
	case err != nil && chosen:
		return finding{broken, words.Sentence(err.Error())}
	case err != nil:
		return finding{absent, need + " " + words.Sentence(err.Error())}
	}
	defer on.Close()
	return finding{working, on.Address()}
}
