package forge

import (
	"reflect"
	"testing"
)

func TestThisReleaseIsUnderstood(t *testing.T) {
	if err := Verify(); err != nil {
		t.Fatal(err)
	}
}

// A forged copy of a probe stands for what another release might write.
func TestAnotherLayoutIsNoticed(t *testing.T) {
	compiled := probes
	defer func() { probes = compiled }()
	original := reflect.TypeFor[probeDirect]()
	for name, change := range map[string]func(*header){
		"none":          func(*header) {},
		"moved flag":    func(h *header) { h.flags &^= flagDirect },
		"moved field":   func(h *header) { h.pointerBytes = 0 },
		"longer body":   func(h *header) { *h.extras() = extras{} },
		"longer extras": func(h *header) { h.extras().methodsAt += 4 },
		"other order":   func(h *header) { h.methods(2)[0] = h.methods(2)[1] },
	} {
		made := Declare(Declaration{Name: "main.T", Layout: original, Methods: 4}).value
		*made.extras() = *headerOf(original).extras()
		copy(made.methods(2), headerOf(original).methods(2))
		change(made)
		probes = []reflect.Type{made.reflect()}
		if err := verify(); (err == nil) != (name == "none") {
			t.Errorf("with the change %q, got %v", name, err)
		}
	}
}
