// Package data is the catalogue of data sets that load by name. Public results
// belong to their makers: they are pinned here, and downloaded on first use.
package data

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/assay-kernel/assay/data/sample"
	"github.com/assay-kernel/assay/stdlib/formats"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/words"
)

type entry struct {
	name  string
	load  func(context.Context) (*responses.Responses, error)
	tasks *pin // rows for the harness, if they are a download
}

var catalogue = []entry{
	{name: sample.Name, load: sample.Load},
	{name: verifiedName, load: loadVerified, tasks: &verifiedItems},
}

// Names lists the catalogue.
func Names() []string {
	names := make([]string, len(catalogue))
	for i, e := range catalogue {
		names[i] = e.name
	}
	return names
}

func lookUp(name string) (entry, error) {
	names := Names()
	if index := slices.Index(names, name); index >= 0 {
		return catalogue[index], nil
	}
	return entry{}, words.NotFound("data set", name, names)
}

// Load returns the responses of a catalogue entry.
func Load(ctx context.Context, name string) (*responses.Responses, error) {
	e, err := lookUp(name)
	if err != nil {
		return nil, err
	}
	m, err := e.load(ctx)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return m, nil
}

// Open returns the responses of a catalogue entry or of a file. A file with an
// entry's name is reached as "./name".
func Open(ctx context.Context, source string, options formats.Options) (*responses.Responses, error) {
	if slices.Contains(Names(), source) {
		if !reflect.ValueOf(options).IsZero() {
			return nil, fmt.Errorf("%s is in the catalogue and its layout is known; leave the options out", source)
		}
		return Load(ctx, source)
	}
	if _, err := os.Stat(source); errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(source, `./\`) {
		return nil, words.NotFound("data set or file", source, Names())
	}
	return formats.Read(ctx, source, options)
}

// TaskFile returns the path of a catalogue entry's task rows, downloading them
// if need be.
func TaskFile(ctx context.Context, name string) (string, error) {
	e, err := lookUp(name)
	if err != nil {
		return "", err
	}
	if e.tasks == nil {
		return "", fmt.Errorf("%s has no task file to download; give the path of one", name)
	}
	path, err := e.tasks.fetch(ctx)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return path, nil
}
