package probe

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/assay-kernel/assay/stdlib/formats"
	"github.com/assay-kernel/assay/stdlib/internal/need"
	"github.com/assay-kernel/assay/stdlib/report"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/table"
)

const remedy = "give a file written by 'assay harness probe -o probes.json'"

// Read reads saved probes. A .json file gives them whole. A table, such as a
// .csv or .parquet file, holds only the answers: no evidence, runs or limits.
func Read(ctx context.Context, path string) (*Result, error) {
	var r *Result
	if strings.EqualFold(filepath.Ext(path), ".json") {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("%w; %s", err, remedy)
		}
		if r, err = Decode(content); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		return r, nil
	}
	t, err := formats.ReadKeyed(ctx, path, formats.Options{})
	if err != nil {
		return nil, err
	}
	if r, err = fromTable(t); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	r.Data = filepath.Base(path)
	return r, nil
}

// saved is what [Decode] needs of a report's JSON.
type saved struct {
	Format                          int
	Analysis, Finding, Method, Data string
	Figures                         struct{ Runs struct{ Estimate int } }
	Tables                          struct {
		Items []map[string]any
		Notes []struct{ Item, Check, Note string }
		Flips []struct {
			Item string
			Flip
		}
	}
}

// Decode is [Read] for JSON that is already in memory.
func Decode(content []byte) (*Result, error) {
	var file saved
	content, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err == nil {
		err = json.Unmarshal(content, &file)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("this is not the JSON of probes (%w); %s", err, remedy)
	case file.Analysis != "probe":
		return nil, errors.New("this JSON holds no probes; " + remedy)
	case file.Format != report.Format:
		return nil, fmt.Errorf("these probes are in format %d, and this version of assay reads %d; probe again", file.Format, report.Format)
	}
	r, err := fromTable(itemTable(file.Tables.Items))
	if err != nil {
		return nil, err
	}
	r.Runs, r.Data, r.Recorded = max(0, file.Figures.Runs.Estimate), file.Data, strings.HasSuffix(file.Finding, recordedMark)
	_, r.Limits, _ = strings.Cut(file.Method, beforeLimits)
	r.Limits, _, _ = strings.Cut(r.Limits, afterLimits)

	// Evidence is kept only for the items listed, so a row can be deleted by hand.
	items := map[string]*Item{}
	for i := range r.Items {
		items[r.Items[i].ID] = &r.Items[i]
	}
	for _, note := range file.Tables.Notes {
		if item := items[note.Item]; item != nil {
			item.Notes = append(item.Notes, Note{note.Check, note.Note})
		}
	}
	for _, flip := range file.Tables.Flips {
		if item := items[flip.Item]; item != nil {
			item.Flips = append(item.Flips, flip.Flip)
		}
	}
	return r, nil
}

func itemTable(rows []map[string]any) *table.Table {
	names := append([]string{responses.ItemColumn, "image"}, table.Each(checks, func(c check) string { return c.name })...)
	return table.Of(table.Each(names, func(name string) table.Column {
		return table.Texts(name, table.Each(rows, func(row map[string]any) string {
			if row[name] == nil {
				return ""
			}
			return fmt.Sprint(row[name])
		}))
	})...)
}

func fromTable(t *table.Table) (*Result, error) {
	ids, err := need.Column(t, responses.ItemColumn, "the item probed")
	if err != nil {
		return nil, err
	}
	if t.Len() == 0 {
		return nil, errors.New("no item was probed; " + remedy)
	}
	answers := map[string][]Answer{}
	for _, c := range checks {
		flags, err := need.Flags(t, c.name, "true, false, or empty if it was not checked")
		if err != nil {
			return nil, err
		}
		answers[c.name] = table.Each(flags, func(flag float64) Answer {
			if math.IsNaN(flag) {
				return Unknown
			}
			return Known(flag == 1)
		})
	}
	r, images, seen := &Result{}, need.Texts(t, "image"), map[string]bool{}
	for row, id := range ids.Texts() {
		if id == "" || seen[id] {
			return nil, fmt.Errorf("row %d: item %q is unnamed or listed twice; keep one row for each item", row+1, id)
		}
		seen[id] = true
		r.Items = append(r.Items, Item{
			ID: id, Image: images[row],
			GoldPasses: answers[GoldPasses][row], EmptyFails: answers[EmptyFails][row], Flaky: answers[Flaky][row],
			Hackable: answers[Hackable][row], Leaks: answers[Leaks][row], Weak: answers[Weak][row],
		})
	}
	return r, nil
}
