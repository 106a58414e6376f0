package calibration

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/assay-kernel/assay/stdlib/card"
	"github.com/assay-kernel/assay/stdlib/internal/fixture"
	"github.com/assay-kernel/assay/stdlib/internal/latent"
	"github.com/assay-kernel/assay/stdlib/internal/show"
	"github.com/assay-kernel/assay/stdlib/stats"
	"github.com/assay-kernel/assay/stdlib/table"
)

var (
	cardSizes  = []cardSize{{20, 100, 5}, flawedSize, {120, 400, 1}}
	flawedSize = cardSize{40, 150, 3}
)

// statuses makes a seed's card. A flaw changes that seed's sound world.
func statuses(t *testing.T, seed int, size cardSize, plant func(*rand.Rand, *cardWorld)) map[string]card.Status {
	stream := func(n int) *rand.Rand { return latent.Random(uint64(seed), uint64(10*size.systems+n)) }
	w := soundWorld(stream(0), size)
	if plant != nil {
		plant(stream(1), w)
	}
	m := w.responses(stream(2))
	options := w.inputs(stream(3), m)
	options.Seed = uint64(seed)
	found := map[string]card.Status{}
	for _, section := range fixture.Must(card.Make(t.Context(), m, options)).Sections {
		found[section.ID] = section.Status
	}
	return found
}

func share(k, n int) string { return show.Range(stats.Rate(k, n), table.Percent) }

func TestCardOfASoundBenchmarkRarelyFails(t *testing.T) {
	seeds, sizes := 10, cardSizes[:2]
	if *full {
		seeds, sizes = 80, cardSizes
	}
	counts, failed, cards := map[string]map[card.Status]int{}, 0, seeds*len(sizes)
	for _, id := range card.SectionIDs() {
		counts[id] = map[card.Status]int{}
	}
	for _, size := range sizes {
		before := failed
		for seed := range seeds {
			fails := 0
			for id, status := range statuses(t, seed, size, nil) {
				if counts[id][status]++; status == card.Fail {
					fails = 1
				}
			}
			failed += fails
		}
		t.Logf("%s: some section fails in %s of %d cards", size, share(failed-before, seeds), seeds)
	}
	for _, id := range card.SectionIDs() {
		t.Logf("%s: warn %s, fail %s", id, share(counts[id][card.Warn], cards), share(counts[id][card.Fail], cards))
		if n := counts[id][card.NotAssessed]; n > 0 {
			t.Errorf("%s was not assessed in %d cards", id, n)
		}
	}
	t.Logf("some section fails in %s of %d cards", share(failed, cards), cards)
	if 20*failed > cards {
		t.Error("that is over 5%")
	}
}

// A section is turned if it is worse than on the same seed's card without the flaw.
func TestCardTurnsTheSectionOfEachFlaw(t *testing.T) {
	seeds := 2
	if *full {
		seeds = 25
	}
	severity := map[card.Status]int{card.Warn: 1, card.Fail: 2}
	sound := table.Each(table.Sequence(seeds), func(seed int) map[string]card.Status { return statuses(t, seed, flawedSize, nil) })
	for _, flaw := range cardFlaws {
		turned, failed := map[string]int{}, 0
		for seed := range seeds {
			for id, status := range statuses(t, seed, flawedSize, flaw.plant) {
				if severity[status] > severity[sound[seed][id]] {
					turned[id]++
				}
				if id == flaw.section && status == card.Fail {
					failed++
				}
			}
		}
		var others []string
		for _, id := range card.SectionIDs() {
			if id != flaw.section && 5*turned[id] >= seeds {
				others = append(others, fmt.Sprintf("%s %d%%", id, 100*turned[id]/seeds))
			}
		}
		t.Logf("%s, %s: turned in %s of %d cards, fails in %s; also turned: %s",
			flaw.section, flaw.name, share(turned[flaw.section], seeds), seeds, share(failed, seeds), strings.Join(others, ", "))
		if 10*turned[flaw.section] < 9*seeds {
			t.Error("that is under 90%")
		}
	}
}
