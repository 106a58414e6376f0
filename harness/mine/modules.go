package mine

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/assay-kernel/assay/harness/internal/history"
	"github.com/assay-kernel/assay/stdlib/words"
)

var (
	requirement = regexp.MustCompile(`(?m)^\s*require\b`)
	summedGoMod = regexp.MustCompile(`(?m)^(\S+) (\S+)/go\.mod `)
)

// supplyModules returns the Dockerfile lines that give a module its dependencies,
// and the file that they copy, if any. This machine's Go fetches them, so private
// modules need no credentials in an image, and the engine needs no network.
func (b *builder) supplyModules(ctx context.Context, tree history.Tree, folder string) (r recipe, err error) {
	manifests := map[string]string{}
	for _, file := range tree.Files(func(file string) bool { return matches(goManifests, file) && filepath.IsLocal(file) }) {
		if manifests[file], err = b.repository.Content(ctx, tree[file]); err != nil {
			return r, unreadable(err)
		}
	}
	if !requirement.MatchString(manifests[path.Join(folder, "go.mod")]) || tree.Has(path.Join(folder, "vendor/modules.txt")) {
		return r, nil
	}
	if _, missing := exec.LookPath("go"); missing != nil {
		return recipe{lines: []string{runLine("go mod download")}}, nil //nolint:nilerr // the image's Go does it
	}
	downloads, files, err := b.downloadModules(ctx, manifests, folder)
	if err != nil {
		return r, err
	}
	name := "modules-" + digest(files...) + ".tar"
	return recipe{
		// go.sum still checks every module.
		lines: []string{"ADD " + name + " /opt/modules/", "ENV GOPROXY=file:///opt/modules GONOPROXY=none GOSUMDB=off"},
		files: []string{name},
	}, b.keep(name, func(w io.Writer) error { return archive(w, downloads, files) })
}

// downloadModules returns the files that a module needs in the folder of Go's
// downloads, which is laid out as a module proxy is. Modules that cannot be had
// give a warning, as the tests may do without them.
func (b *builder) downloadModules(ctx context.Context, manifests map[string]string, folder string) (downloads string, files []string, err error) {
	work, err := os.MkdirTemp("", "assay-modules")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(work)
	for file, content := range manifests {
		file = filepath.Join(work, file)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(content), 0o600)); err != nil {
			return "", nil, err
		}
	}
	moduleCache, problem := runGo(ctx, work, "env", "GOMODCACHE")
	downloads = filepath.Join(string(bytes.TrimSpace(moduleCache)), "cache", "download")
	listing, failure := runGo(ctx, filepath.Join(work, folder), "mod", "download", "-json")
	for decoder := json.NewDecoder(bytes.NewReader(listing)); ; {
		var m struct{ Info, GoMod, Zip, Error string }
		if decoder.Decode(&m) != nil {
			break
		}
		problem, files = cmp.Or(problem, m.Error), append(files, m.Info, m.GoMod, m.Zip)
	}
	if problem = cmp.Or(problem, failure); problem != "" {
		b.warn("Not every Go module could be downloaded on this machine, so tests that need one fail: " + words.OneLine(problem))
	}
	// Go also reads the go.mod of versions that it then does not choose.
	for _, content := range manifests {
		for _, summed := range summedGoMod.FindAllStringSubmatch(content, -1) {
			name, badName := module.EscapePath(summed[1])
			version, badVersion := module.EscapeVersion(summed[2])
			if badName == nil && badVersion == nil {
				files = append(files, filepath.Join(downloads, name, "@v", version+".mod"))
			}
		}
	}
	return downloads, existing(downloads, files), ctx.Err()
}

func runGo(ctx context.Context, folder string, args ...string) (output []byte, failure string) {
	command := exec.CommandContext(ctx, "go", args...)
	var complaint strings.Builder
	// The user's own flags and workspace are for another tree.
	command.Dir, command.Env, command.Stderr = folder, append(os.Environ(), "GOFLAGS=", "GOWORK="), &complaint
	output, err := command.Output()
	if err != nil {
		failure = cmp.Or(strings.TrimSpace(complaint.String()), err.Error())
	}
	return output, failure
}

// existing returns those of the files that are in a folder, as seen from there, sorted.
func existing(folder string, files []string) (found []string) {
	for _, file := range files {
		name, inside := strings.CutPrefix(file, folder+string(filepath.Separator))
		if _, err := os.Stat(file); err == nil && inside {
			found = append(found, filepath.ToSlash(name))
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func archive(w io.Writer, folder string, files []string) error {
	writer := tar.NewWriter(w)
	// Docker unpacks only an archive that has an entry.
	if err := writer.WriteHeader(&tar.Header{Name: "./", Typeflag: tar.TypeDir, Mode: 0o755}); err != nil {
		return err
	}
	for _, name := range files {
		content, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			return err
		}
		if err := writer.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(content))}); err != nil {
			return err
		}
		if _, err := writer.Write(content); err != nil {
			return err
		}
	}
	return writer.Close()
}
