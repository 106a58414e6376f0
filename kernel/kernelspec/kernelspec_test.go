package kernelspec

import (
	"path/filepath"
	"strings"
	"testing"
)

// The expected folders are those of jupyter_core 5.9.
func TestUserFolder(t *testing.T) {
	for _, test := range []struct{ system, setting, want string }{
		{"linux", "", "home/.local/share/jupyter"},
		{"linux", "XDG_DATA_HOME=xdg", "xdg/jupyter"},
		{"darwin", "XDG_DATA_HOME=xdg", "home/Library/Jupyter"},
		{"darwin", "JUPYTER_PLATFORM_DIRS=1", "home/Library/Application Support/Jupyter"},
		{"darwin", "JUPYTER_PLATFORM_DIRS=off", "home/Library/Jupyter"},
		{"windows", "APPDATA=roaming", "roaming/jupyter"},
		{"windows", "", "home/.jupyter/data"},
		{"windows", "JUPYTER_DATA_DIR=own", "own"},
	} {
		name, value, _ := strings.Cut(test.setting, "=")
		getenv := func(key string) string { return map[string]string{name: value}[key] }
		if got := filepath.ToSlash(userFolder(test.system, "home", getenv)); got != test.want {
			t.Errorf("%s with %q: got %s, want %s", test.system, test.setting, got, test.want)
		}
	}
}

func TestIsTemporary(t *testing.T) {
	for program, want := range map[string]bool{
		`C:\Users\a\AppData\Local\Temp\go-build123\b001\exe\assay.exe`: true,
		"/home/a/.cache/go-build/0f/0f12-d/assay":                      true,
		"/cache/0f/" + strings.Repeat("0f", 32) + "-d/assay":           true,
		"/home/a/go/bin/assay":                                         false,
		"/home/a/go-builder/assay":                                     false,
	} {
		if got := isTemporary(program); got != want {
			t.Errorf("%s: got %v", program, got)
		}
	}
}
