package repl

import "testing"

func TestFromPapermill(t *testing.T) {
	for python, want := range map[string]string{
		`seed = 2`:                `seed = 2`,
		`quick = False`:           `quick = false`,
		`name = "True"`:           `name = "True"`,
		`name = "caf\xe9 \u20ac"`: `name = "café €"`,
		`path = "C:\\xe9"`:        `path = "C:\\xe9"`,
		`name = 'a "b"'`:          `name = "a \"b\""`,
		"long = (\n    \"a\"\n)":  `long = "a"`,
	} {
		if got := fromPapermill("# Parameters\n" + python + "\n"); got != "// Parameters\n"+want+"\n" {
			t.Errorf("%s: got %q, want %q", python, got, want)
		}
	}
}
