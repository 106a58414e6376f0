package published

import (
	"math"
	"strings"
	"testing"
)

func ledger(t *testing.T) *Ledger {
	t.Helper()
	figures, err := Figures(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return NewLedger(figures)
}

func TestEveryFigureHasASourceAndItsOwnID(t *testing.T) {
	l := ledger(t)
	for _, e := range l.entries {
		if l.find(e.id) != e || e.source == "" || e.reported == "" || e.figure == "" {
			t.Errorf("%+v is repeated or incomplete", *e)
		}
	}
}

func TestValuesAreFractions(t *testing.T) {
	for reported, want := range map[string]float64{"27.6%": 0.276, "about 68%": 0.68, "9.3 points": 0.093, "$0.11": 0.11, "5088": 5088} {
		if got := parse(reported).value; got != want {
			t.Errorf("%s is %v, want %v", reported, got, want)
		}
	}
	for _, reported := range []string{"2026-02-23", "about half", "5 of 5"} {
		if got := parse(reported).value; !math.IsNaN(got) {
			t.Errorf("%s is %v, want no number", reported, got)
		}
	}
}

func TestAFigureAgreesToItsLastDigit(t *testing.T) {
	for _, c := range []struct {
		id             string
		recomputed     float64
		shown, verdict string
	}{
		{"openai_floor", 0.16394, "16.39%", agrees},
		{"openai_floor", 0.1646, "16.46%", disagrees},
		{"openai_floor", math.NaN(), "NaN%", disagrees},
		{"metr_rejected", 0.6055, "60.6%", agrees},
		{"verified_tasks", 499, "499", disagrees},
	} {
		l := ledger(t)
		l.Check(c.id, c.recomputed)
		if e := l.find(c.id); e.recomputed != c.shown || e.verdict != c.verdict || !strings.Contains(l.String(), c.verdict+": 1") {
			t.Errorf("%v for %s: %q, %q", c.recomputed, c.id, e.recomputed, e.verdict)
		}
	}
}
