package shell

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/assay-kernel/assay/harness/engine"
)

// chunks draws pieces of text in which parts of a word, and the whole, are common.
func chunks(t *rapid.T, word string) []string {
	part := rapid.Custom(func(t *rapid.T) string { return word[:rapid.IntRange(0, len(word)).Draw(t, "length")] })
	whole := strings.Join(rapid.SliceOf(rapid.OneOf(part, rapid.Just("\n"))).Draw(t, "text"), "")
	return split(t, whole)
}

func split(t *rapid.T, whole string) (pieces []string) {
	for whole != "" {
		n := rapid.IntRange(1, len(whole)).Draw(t, "piece")
		pieces, whole = append(pieces, whole[:n]), whole[n:]
	}
	return pieces
}

// The expected text is from strings.Replacer, which sees it whole.
func TestSecretsAreMaskedHoweverTheyAreDivided(t *testing.T) {
	const long, short = "abababab-long", "abababab"
	secrets := secretsOf(engine.Job{Secrets: map[string]string{"S": short, "TINY": "ab"}, Then: &engine.Step{Secrets: map[string]string{"L": long}}})
	rapid.Check(t, func(t *rapid.T) {
		var got bytes.Buffer
		m, pieces := masker{to: &got, secrets: secrets}, chunks(t, long)
		for _, piece := range pieces {
			_, _ = m.Write([]byte(piece))
		}
		m.flush()
		if want := strings.NewReplacer(long, "[secret L]", short, "[secret S]").Replace(strings.Join(pieces, "")); got.String() != want {
			t.Fatalf("got %q, want %q", &got, want)
		}
	})
}

func TestAnswersAreFoundHoweverTheyAreDivided(t *testing.T) {
	const mark = "MARK!"
	rapid.Check(t, func(t *rapid.T) {
		body, cut := strings.Join(chunks(t, "MARK"), ""), strings.Join(chunks(t, "MARK"), "")
		var readers []io.Reader
		for _, piece := range split(t, "noise"+mark+"\n"+body+mark+"1 2\nnoise"+mark+"\n"+cut) {
			readers = append(readers, strings.NewReader(piece))
		}
		a := listen(io.MultiReader(readers...), mark)
		defer a.close()
		var first, second strings.Builder
		if words, err := a.await(&first); err != nil || words != "1 2" || first.String() != body {
			t.Fatalf("got %q, %q, %v", &first, words, err)
		}
		if _, err := a.await(&second); !errors.Is(err, ErrLost) || second.String() != cut {
			t.Fatalf("got %q, %v", &second, err)
		}
	})
}
