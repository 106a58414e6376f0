package machine

import (
	"errors"
	"reflect"
	"sync"
	"unsafe"
)

var errMapRace = errors.New("concurrent map writes, or a read during a write; guard the map with a sync.Mutex")

// inUse counts the readers of each map that is being used this instant, with -1
// for a writer. It lets a race fail the cell before the runtime can notice.
var inUse = struct {
	sync.Mutex
	maps map[unsafe.Pointer]int
}{maps: map[unsafe.Pointer]int{}}

// A Claim on a map lasts for one operation.
type Claim struct {
	table  unsafe.Pointer
	weight int
}

// ReadMap claims a map for reading.
func ReadMap(m reflect.Value) Claim { return Claim{m.UnsafePointer(), 1}.take() }

// WriteMap claims a map for writing.
func WriteMap(m reflect.Value) Claim { return Claim{m.UnsafePointer(), -1}.take() }

func (c Claim) take() Claim {
	if c.table == nil {
		return c
	}
	inUse.Lock()
	users := inUse.maps[c.table]
	conflict := users < 0 || users > 0 && c.weight < 0
	if !conflict {
		inUse.maps[c.table] += c.weight
	}
	inUse.Unlock()
	if conflict {
		Fatal(errMapRace)
	}
	return c
}

// Release ends the claim.
func (c Claim) Release() {
	if c.table == nil {
		return
	}
	inUse.Lock()
	defer inUse.Unlock()
	if inUse.maps[c.table] -= c.weight; inUse.maps[c.table] == 0 {
		delete(inUse.maps, c.table)
	}
}
