package cache

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPath(t *testing.T) {
	here := t.TempDir()
	t.Chdir(here)
	setHome := func(folder string) {
		for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
			t.Setenv(name, folder)
		}
	}
	setHome(here)
	user, _ := os.UserCacheDir()
	for setting, want := range map[string]string{
		"":      filepath.Join(user, "assay", "a", "b"),
		"moved": filepath.Join(here, "moved", "a", "b"),
	} {
		t.Setenv("ASSAY_CACHE", setting)
		if got, err := Path("a", "b"); got != want || err != nil {
			t.Errorf("with %q: got %s, %v, want %s", setting, got, err, want)
		}
	}

	setHome("")
	t.Setenv("ASSAY_CACHE", "")
	if _, err := Path(); err == nil || !strings.Contains(err.Error(), "set ASSAY_CACHE") {
		t.Errorf("with no home: got %v", err)
	}
}
