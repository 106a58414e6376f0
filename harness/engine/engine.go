// Package engine says what the harness needs of whatever runs its containers.
//
// A job is one script in one new container, with nothing asked of it while it
// runs. That is all a batch scheduler offers, so one can stand in for Docker.
package engine

import (
	"context"
	"io/fs"
	"time"
)

// Engine runs jobs. Its methods may be called from several goroutines at once.
// An error is always the engine's own failure, and never the script's.
type Engine interface {
	// Prepare builds or fetches an image unless the engine has it, and returns
	// a reference that will go on meaning exactly that image.
	Prepare(ctx context.Context, image Image) (string, error)
	// Run runs a job to its end. However it returns, it has removed the
	// container, or its error says which is left.
	Run(ctx context.Context, job Job) (Result, error)
	// Sweep removes every container of one owner's jobs, even if ctx has ended.
	Sweep(ctx context.Context, owner string) error
	// Address tells this engine from others that the same user may have.
	Address() string
}

// Image is an image by name and, if no registry has it, the way to build it.
type Image struct {
	Name string
	// Context holds a Dockerfile and the files that it copies. If it is nil,
	// the image is pulled.
	Context fs.FS
	// Args are the values of the Dockerfile's arguments.
	Args map[string]string
}

// Job is a bash script, run as root with no mounts and no added privileges.
type Job struct {
	// Image is a reference from Prepare.
	Image  string
	Script string
	// Files are put in the container first, by absolute path.
	Files map[string][]byte
	// Owner is who to ask Sweep for, should Run never return.
	Owner string
	// Labels tell someone who lists the containers what each is for.
	Labels  map[string]string
	Network bool
	Limits  Limits
}

// Limits bound a job. All must be positive.
type Limits struct {
	Time        time.Duration
	MemoryBytes int64
	Processes   int64
	LogBytes    int
}

// Result is how a job ended.
type Result struct {
	// Log is stdout and stderr in the order written. Past the limit, it lacks
	// its middle and LogCut is set.
	Log    []byte
	LogCut bool
	// ExitCode is the script's, and means nothing if it TimedOut.
	ExitCode int
	TimedOut bool
	// OutOfMemory is set if any process was killed at the memory limit, even
	// one that the script outlived.
	OutOfMemory bool
}
