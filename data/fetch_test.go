package data

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

const hello = "hello\n"

var helloPin = pin{
	repository: "acme/results", commit: "0123abc", path: "runs/a+b@1.txt", size: len(hello),
	sha256: "5891b5b522d5df086d0ff0b110fbd9d21bb4fc7163af34d08286a2e846f6be03",
}

// mirror serves on loopback, with an empty cache.
func mirror(t *testing.T, serve http.HandlerFunc) *httptest.Server {
	t.Helper()
	server := httptest.NewServer(serve)
	t.Cleanup(server.Close)
	t.Setenv("ASSAY_MIRROR", server.URL+"/copy/")
	t.Setenv("ASSAY_CACHE", t.TempDir())
	return server
}

func wantHello(t *testing.T) {
	t.Helper()
	if content, err := helloPin.read(t.Context()); err != nil || string(content) != hello {
		t.Fatalf("got %q, %v", content, err)
	}
}

func TestDownloadIsCachedAndADamagedCopyReplaced(t *testing.T) {
	var requests atomic.Int32
	server := mirror(t, func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if r.URL.Path == "/copy/acme/results/0123abc/runs/a+b@1.txt" {
			_, _ = w.Write([]byte(hello))
		}
	})
	wantHello(t)
	path, _ := helloPin.fetch(t.Context())
	if err := os.WriteFile(path, []byte("hellO\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	wantHello(t)
	server.Close()
	wantHello(t)
	if requests.Load() != 2 {
		t.Errorf("%d requests, want 2", requests.Load())
	}

	// One machine's cache is another's mirror.
	t.Setenv("ASSAY_MIRROR", filepath.Join(os.Getenv("ASSAY_CACHE"), "files"))
	t.Setenv("ASSAY_CACHE", t.TempDir())
	wantHello(t)
}

func TestFailedDownloadsSayWhyAndCacheNothing(t *testing.T) {
	for want, serve := range map[string]http.HandlerFunc{
		"404 Not Found":       http.NotFound,
		"not the pinned file": func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(hello + "and more")) },
		"unexpected EOF": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "6")
			_, _ = w.Write([]byte("hel"))
		},
		"refused": nil,
	} {
		if server := mirror(t, serve); serve == nil {
			server.Close()
		}
		_, err := helloPin.fetch(t.Context())
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "ASSAY_MIRROR") {
			t.Errorf("got %v, want %q and a remedy", err, want)
		}
		if entries, _ := os.ReadDir(os.Getenv("ASSAY_CACHE")); len(entries) > 0 {
			t.Errorf("%s: something was cached", want)
		}
	}
}

func TestDownloadStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	mirror(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	if _, err := helloPin.fetch(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
