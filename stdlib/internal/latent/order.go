package latent

import "cmp"

// Compare orders two fitted values without their last bits. Items or systems with
// the same results differ only in those, and otherwise on each kind of processor.
func Compare(a, b float64) int { return cmp.Compare(float32(a), float32(b)) }
