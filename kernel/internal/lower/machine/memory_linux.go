package machine

import (
	"math"
	"sync"
	"syscall"
)

// Memory returns the most that one allocation can take. Linux refuses more than
// its memory and swap together, and Go's runtime does not survive a refusal.
var Memory = sync.OnceValue(func() uint64 {
	var info syscall.Sysinfo_t
	if syscall.Sysinfo(&info) != nil {
		return math.MaxUint64
	}
	return (info.Totalram + info.Totalswap) * uint64(info.Unit)
})
