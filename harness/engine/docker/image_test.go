package docker_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/assay-kernel/assay/harness/engine"
	"github.com/assay-kernel/assay/harness/engine/docker/dockertest"
	"github.com/assay-kernel/assay/harness/engine/enginetest"
	"github.com/assay-kernel/assay/stdlib/progress"
)

func digest(content []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(content)) }

const layerMiB = 2

// newRegistry serves an image as tiny:latest on loopback, and returns the
// image's id. Its repository "damaged" has the manifest but not the blobs. It
// asks for the login reader:secret.
func newRegistry(t *testing.T) (server *httptest.Server, id string) {
	var layer, packed bytes.Buffer
	files := tar.NewWriter(&layer)
	_ = files.WriteHeader(&tar.Header{Name: "noise", Size: layerMiB << 20})
	_, _ = io.CopyN(files, rand.Reader, layerMiB<<20)
	files.Close()
	zipper := gzip.NewWriter(&packed)
	_, _ = zipper.Write(layer.Bytes())
	zipper.Close()
	config := fmt.Appendf(nil, `{"architecture": %q, "os": "linux", "author": %q, "rootfs": {"type": "layers", "diff_ids": [%q]}}`,
		runtime.GOARCH, uuid.NewString(), digest(layer.Bytes()))
	const manifestType = "application/vnd.docker.distribution.manifest.v2+json"
	manifest := fmt.Appendf(nil, `{"schemaVersion": 2, "mediaType": %q,
		"config": {"mediaType": "application/vnd.docker.container.image.v1+json", "size": %d, "digest": %q},
		"layers": [{"mediaType": "application/vnd.docker.image.rootfs.diff.tar.gzip", "size": %d, "digest": %q}]}`,
		manifestType, len(config), digest(config), packed.Len(), digest(packed.Bytes()))
	served := map[string][]byte{
		"/v2/":                                      []byte("{}"),
		"/v2/tiny/manifests/latest":                 manifest,
		"/v2/tiny/manifests/" + digest(manifest):    manifest,
		"/v2/tiny/blobs/" + digest(config):          config,
		"/v2/tiny/blobs/" + digest(packed.Bytes()):  packed.Bytes(),
		"/v2/damaged/manifests/latest":              manifest,
		"/v2/damaged/manifests/" + digest(manifest): manifest,
	}
	server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "reader" || password != "secret" {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		content, ok := served[r.URL.Path]
		if !ok {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(http.StatusNotFound)
			fmt.Fprint(w, `{"errors": [{"code": "MANIFEST_UNKNOWN", "message": "manifest unknown"}]}`)
			return
		}
		w.Header().Set("Content-Type", manifestType)
		w.Header().Set("Content-Length", strconv.Itoa(len(content)))
		w.Header().Set("Docker-Content-Digest", digest(content))
		_, _ = w.Write(content)
	}))
	t.Cleanup(server.Close)
	return server, digest(config)
}

func TestMissingImageIsPulledOnce(t *testing.T) {
	docker := dockertest.Engine(t)
	registry, id := newRegistry(t)
	host := strings.TrimPrefix(registry.URL, "http://")
	settings := t.TempDir()
	t.Setenv("DOCKER_CONFIG", settings)
	_, err := docker.Prepare(t.Context(), engine.Image{Name: host + "/tiny"})
	enginetest.WantLine(t, err, "docker login")
	login := fmt.Appendf(nil, `{"auths": {%q: {"auth": %q}}}`, host, base64.StdEncoding.EncodeToString([]byte("reader:secret")))
	if err := os.WriteFile(filepath.Join(settings, "config.json"), login, 0o600); err != nil {
		t.Fatal(err)
	}

	for _, name := range []string{host + "/absent", host + "/damaged"} {
		_, err := docker.Prepare(t.Context(), engine.Image{Name: name})
		enginetest.WantLine(t, err, "cannot pull image "+name)
	}
	defer dockertest.RemoveImage(t, host+"/tiny")
	var updates []progress.Update
	ctx := progress.With(t.Context(), func(u progress.Update) { updates = append(updates, u) })
	for range 2 {
		if got, err := docker.Prepare(ctx, engine.Image{Name: host + "/tiny"}); err != nil || got != id {
			t.Fatalf("got %q, %v; want %q", got, err, id)
		}
		registry.Close()
	}
	for name, want := range map[string]bool{host + "/tiny": false, host + "/absent": false, dockertest.BaseImage(t): true} {
		if got, err := docker.AloneHolds(ctx, name); got != want || err != nil {
			t.Errorf("%s is only in Docker: got %v, %v", name, got, err)
		}
	}
	downloading := func(u progress.Update) bool { return u.Total == layerMiB+1 }
	if last := updates[len(updates)-1]; !slices.ContainsFunc(updates, downloading) || last.Done != last.Total {
		t.Errorf("got progress %v", updates)
	}
}
