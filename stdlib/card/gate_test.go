package card

import (
	"strings"
	"testing"
)

func TestGate(t *testing.T) {
	c := &Card{Sections: []Section{{ID: "precision", Status: Warn}, {ID: "items", Status: Fail}, {ID: "grader", Status: NotAssessed}, {ID: "setup", Status: Pass}}}
	for flag, want := range map[string]string{
		"fail":                            "items (fail)",
		"warn":                            "precision (warn) and items (fail)",
		"warn,fail":                       "precision (warn) and items (fail)",
		"not assessed":                    "precision (warn), items (fail) and grader (not assessed)",
		"grader=not-assessed":             "grader (not assessed)",
		"warn, items=never":               "precision (warn)",
		"precision=fail,setup=warn,never": "",
	} {
		var gate Gate
		if err := gate.Set(flag); err != nil {
			t.Fatal(err)
		}
		got := ""
		if err := gate.Check(c); err != nil {
			_, got, _ = strings.Cut(err.Error(), ": ")
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", flag, got, want)
		}
	}
	if err := Gate(nil).Check(c); err != nil {
		t.Errorf("with no gate: %v", err)
	}
	for _, flag := range []string{"", "pass", "bad", "item=fail", "items="} {
		if new(Gate).Set(flag) == nil {
			t.Errorf("%q was taken", flag)
		}
	}
}
