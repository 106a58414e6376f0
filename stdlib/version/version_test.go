package version

import (
	"runtime/debug"
	"testing"
)

func TestTheVersionIsAssaysOwn(t *testing.T) {
	other := debug.Module{Path: "example.com/tool", Version: "v9.0.0"}
	for name, c := range map[string]struct {
		build debug.BuildInfo
		want  string
	}{
		"installed":          {debug.BuildInfo{Main: debug.Module{Path: module, Version: "v1.2.0"}}, "v1.2.0"},
		"go run":             {debug.BuildInfo{Main: debug.Module{Path: module, Version: "(devel)"}}, "devel"},
		"as a library":       {debug.BuildInfo{Main: other, Deps: []*debug.Module{{Path: module, Version: "v1.1.0"}}}, "v1.1.0"},
		"a replaced library": {debug.BuildInfo{Main: other, Deps: []*debug.Module{{Path: module, Version: "v1.1.0", Replace: &debug.Module{Path: "../assay"}}}}, "devel"},
	} {
		if got := of(&c.build); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
