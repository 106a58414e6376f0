package words

import (
	"strings"
	"testing"
)

func TestPhrases(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Int(0), "0"}, {Int(999), "999"}, {Int(34485), "34,485"}, {Int(-100), "-100"}, {Int(-1234567), "-1,234,567"},
		{Count(1, "item"), "1 item"}, {Count(0, "item"), "0 items"},
		{List(nil, 3), ""}, {List([]string{"a"}, 3), "a"}, {List([]string{"a", "b", "c"}, 3), "a, b and c"},
		{List([]string{"a", "b", "c", "d"}, 2), "a, b and 2 more"},
		{Shorten("àbcdefghij", 7), "àbc…hij"}, {Shorten("short", 5), "short"},
		{OneLine("a\nb\x1b[31m"), "a b [31m"},
		{Sentence("état unknown"), "État unknown."},
		{Hang("- ", strings.Repeat("word ", 20)), "- " + strings.Repeat("word ", 14) + "word\n  word word word word word"},
		{Hang("- ", strings.Repeat("模", 40)), "- " + strings.Repeat("模", 39) + "\n  模"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestNotFoundOffersNamesThatContainTheWord(t *testing.T) {
	known := []string{"opus", "gpt4", "20250807_openhands_GPT-5", "llama", "mistral-large"}
	const want = `no system "gpt5"; nearest: "20250807_openhands_GPT-5", "gpt4", "opus"`
	if got := NotFound("system", "gpt5", known).Error(); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
