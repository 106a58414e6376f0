package shell

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"
)

func TestCappedLogKeepsBothEnds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.IntRange(1, 60).Draw(t, "limit")
		log := newCappedLog(limit)
		whole := ""
		for _, chunk := range rapid.SliceOf(rapid.SliceOf(rapid.Byte())).Draw(t, "chunks") {
			_, _ = log.Write(chunk)
			whole += string(chunk)
			if held := len(log.head) + len(log.tail); held > 2*limit {
				t.Fatalf("holds %d bytes", held)
			}
		}
		want, lost := whole, len(whole)-limit
		if lost > 0 {
			want = fmt.Sprintf("%s\n[%d bytes cut]\n%s", whole[:limit/4], lost, whole[limit/4+lost:])
		}
		if got, cut := log.Bytes(); string(got) != want || cut != (lost > 0) {
			t.Fatalf("got %q, %v; want %q", got, cut, want)
		}
	})
}
