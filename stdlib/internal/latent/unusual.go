package latent

import (
	"math"
	"slices"
)

// Items are worked on a tile at a time, so that what is tabulated for them stays in
// the processor's cache. A byte gives an item's place in its tile.
const tileSize = math.MaxUint8 + 1

// unusualCells are those whose number of trials is not the commonest in their row, such as gaps.
type unusualCells struct {
	kinds []cellKind
	// firstKind is where each system's kinds begin, and then where the last one's end.
	firstKind []int
	tiles     [][]cellGroup
}

// cellKind is one system's cells with one number of trials.
type cellKind struct {
	system int
	weight float64 // less the system's usual weight
}

// cellGroup is the cells of one kind in one tile.
type cellGroup struct {
	kind   int
	places []uint8
}

// findUnusual returns each system's commonest weight, and the other cells.
func findUnusual(m *Matrix) (usual []float64, u unusualCells) {
	systems, items := m.Size()
	usual, u.tiles = make([]float64, systems), make([][]cellGroup, (items+tileSize-1)/tileSize)
	weights := m.Weights()
	for s := range systems {
		_, trials := m.Row(s)
		counts := tally(trials)
		common := slices.Index(counts[:], slices.Max(counts[:]))
		usual[s], u.firstKind = weights[common], append(u.firstKind, len(u.kinds))
		for n, count := range counts {
			if n == common || count == 0 {
				continue
			}
			space := make([]uint8, count+1)
			for t := range u.tiles {
				if found := placesOf(uint8(n), trials[t*tileSize:min((t+1)*tileSize, items)], space); found > 0 {
					u.tiles[t], space = append(u.tiles[t], cellGroup{len(u.kinds), space[:found]}), space[found:]
				}
			}
			u.kinds = append(u.kinds, cellKind{s, float64(float32(weights[n] - weights[common]))})
		}
	}
	u.firstKind = append(u.firstKind, len(u.kinds))
	return usual, u
}

// tally counts the cells with each number of trials.
func tally(trials []uint8) (counts [manyTrials + 1]int) {
	for n, left := 0, len(trials); left > 0; n++ {
		counts[n] = countOf(trials, uint8(n))
		left -= counts[n]
	}
	return counts
}

// placesOf lists the cells that have n trials. It writes every place and keeps some,
// since a branch would be mispredicted, and so it needs room for one more.
func placesOf(n uint8, trials, places []uint8) (found int) {
	for place, own := range trials {
		places[found] = uint8(place)
		if own == n {
			found++
		}
	}
	return found
}
