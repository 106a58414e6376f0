package formats

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/assay-kernel/assay/stdlib/formats/internal/jsonfile"
	"github.com/assay-kernel/assay/stdlib/formats/internal/native"
	"github.com/assay-kernel/assay/stdlib/responses"
)

// ReadFiles loads the JSON files that another tool wrote as one set of responses.
func ReadFiles(ctx context.Context, paths []string, _ Options) (*responses.Responses, error) {
	var files []*native.File
	for _, path := range paths {
		content, err := readFile(path)
		if err != nil {
			return nil, err
		}
		values, err := jsonfile.Parse(string(content))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if file := (&native.File{Path: path, Values: values}); file.Recognised() {
			files = append(files, file)
		}
	}
	if len(files) == 0 {
		return nil, errors.New("none of the files holds results")
	}
	return native.Read(ctx, files, native.Options{Beside: func(path string) ([]byte, error) {
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		}
		return readFile(path)
	}})
}
