package docker

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Docker files its login for Docker Hub under an old address, not under docker.io.
func TestLoginComesFromTheCredentialHelper(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a shell")
	}
	folder := t.TempDir()
	t.Setenv("DOCKER_CONFIG", folder)
	t.Setenv("PATH", folder)
	for name, content := range map[string]string{
		"config.json":            `{"credsStore": "echo"}`,
		"docker-credential-echo": "#!/bin/sh\nread -r server\n" + `printf '{"Username": "reader", "Secret": "for %s"}' "$server"`,
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	for image, want := range map[string]string{
		"swebench/task:latest":       "for https://index.docker.io/v1/",
		"registry.invalid:5000/task": "for registry.invalid:5000",
	} {
		if got, err := login(image); err != nil || got.Username != "reader" || got.Password != want {
			t.Errorf("%s: got %+v, %v", image, got, err)
		}
	}
}
