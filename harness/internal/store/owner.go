package store

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/uuid"

	"github.com/assay-kernel/assay/harness/engine"
)

// Owner is a process's claim to the containers that it starts. The claim is a
// lock, which the system drops however the process ends, so a claim that can be
// taken over marks containers that nobody is waiting for.
type Owner struct {
	ID     string
	lock   *flock.Flock
	engine engine.Engine
}

// Claim makes a new owner, and removes the containers of those that have died.
func (s Store) Claim(ctx context.Context, on engine.Engine) (*Owner, error) {
	folder := filepath.Join(s.folder, "owners", digest([]byte(on.Address()))[:16])
	owner, dead, err := claim(ctx, folder, on)
	if ctx.Err() == nil && err != nil {
		return nil, fmt.Errorf("cannot use the cache: %w; set ASSAY_CACHE to a local folder that you can write to", err)
	}
	for _, other := range dead {
		other.Release(ctx)
	}
	return owner, err
}

func claim(ctx context.Context, folder string, on engine.Engine) (owner *Owner, dead []*Owner, err error) {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, nil, err
	}
	// Without this gate, a claim could be taken over between its creation and its locking.
	gate := flock.New(folder + ".lock")
	if _, err := gate.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, nil, err
	}
	defer gate.Close()
	named := func(id string) *Owner { return &Owner{ID: id, lock: flock.New(filepath.Join(folder, id)), engine: on} }

	others, err := os.ReadDir(folder)
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range others {
		other := named(entry.Name())
		if free, _ := other.lock.TryLock(); free {
			dead = append(dead, other)
		}
	}
	owner = named(uuid.NewString())
	return owner, dead, owner.lock.Lock()
}

// Release removes what containers the owner still has. If the engine cannot be
// reached, the claim stays on disk and the next owner tries again.
func (o *Owner) Release(ctx context.Context) {
	err := o.engine.Sweep(ctx, o.ID)
	_ = o.lock.Close()
	if err == nil {
		_ = os.Remove(o.lock.Path())
	}
}
