package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// GoldSystem is the system that the reference solutions are scored as.
const GoldSystem = "gold"

// Prediction is one system's patch for one item.
type Prediction struct {
	System, Item string
	// Patch is a unified diff. It is empty if the system gave none.
	Patch string
}

// Empty reports whether the system gave no patch.
func (p Prediction) Empty() bool { return strings.TrimSpace(p.Patch) == "" }

// ReadPredictions reads a SWE-bench predictions file, in the file's order and
// with any repeats. A row that names no system takes the file's stem.
func ReadPredictions(ctx context.Context, path string) ([]Prediction, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, err
	}
	rows, err := readRows(ctx, path, data)
	if err != nil {
		return nil, err
	}
	stem := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	predictions := make([]Prediction, len(rows))
	for i, r := range rows {
		if predictions[i], err = newPrediction(r, stem); err != nil {
			return nil, fmt.Errorf("%s: %s: %w", path, r.place, err)
		}
	}
	return predictions, nil
}

func newPrediction(r *row, system string) (Prediction, error) {
	p := Prediction{
		System: cmp.Or(r.name("model_name_or_path"), system),
		Item:   r.name("instance_id"),
		Patch:  r.text("model_patch"),
	}
	// Without this check, a misspelt key would score as no patch at all.
	_, hasPatch := r.fields["model_patch"]
	if r.err == nil && (p.Item == "" || !hasPatch) {
		return p, errors.New("a prediction needs instance_id and model_patch, which is null if there is no patch")
	}
	return p, r.err
}
