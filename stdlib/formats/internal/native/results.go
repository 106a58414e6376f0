package native

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/assay-kernel/assay/stdlib/formats/internal/jsonfile"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/words"
)

// results gathers what the formats read.
type results struct {
	Options
	files          []*File
	builder        *responses.Builder
	systems, items facts
	notes          []string
	cells          int
	excused        int // cells without a verdict that count as failed

	// What one file must know of those before it.
	benchmark  string            // where a folder may hold several
	summarised map[string]bool   // systems of which a file had the whole run
	holders    map[string]string // files, by the id of a trial in them
	trialsIn   map[string]int    // by job folder
	epochs     map[[2]string]int // by system and task
}

func newResults(files []*File, options Options) *results {
	return &results{
		Options: options, files: files, builder: responses.NewBuilder(),
		summarised: map[string]bool{}, holders: map[string]string{}, trialsIn: map[string]int{}, epochs: map[[2]string]int{},
	}
}

// add records a cell of a format that has one run of each item.
func (r *results) add(system, item string, cell responses.Cell) error {
	if r.RepeatsAsRuns {
		return r.addRun(system, item, cell)
	}
	err := r.set(system, item, 1, cell)
	if errors.Is(err, responses.ErrDuplicate) {
		return fmt.Errorf("system %q on item %q is %w; remove one, or set LoadOptions.RepeatsAsRuns", system, item, responses.ErrDuplicate)
	}
	return err
}

// addRun records a cell as the system's next run of the item.
func (r *results) addRun(system, item string, cell responses.Cell) error {
	return r.set(system, item, r.builder.NextRun(r.builder.System(system), r.builder.Item(item)), cell)
}

func (r *results) set(system, item string, run int, cell responses.Cell) error {
	if system == "" || item == "" {
		return errors.New("a result names no system or no item; fill the name in")
	}
	r.cells++
	if err := r.builder.Add(system, item, run, cell); err != nil {
		return fmt.Errorf("item %q: %w", item, err)
	}
	return nil
}

// noVerdict is the cell for a try that was never graded, in a format whose own
// headline counts that as a failure.
func (r *results) noVerdict() responses.Cell {
	if r.ErrorsApart {
		return responses.Unscored(responses.Errored)
	}
	r.excused++
	return responses.Outcome(false)
}

// verdict reads true, false, a score from 0 to 1, or null for no verdict.
func (r *results) verdict(item string, value gjson.Result) (responses.Cell, error) {
	if value.Exists() && value.Type == gjson.Null {
		return r.noVerdict(), nil
	}
	return score(item, value)
}

func (r *results) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(r.notes, note) {
		r.notes = append(r.notes, note)
	}
}

func (r *results) build(layout string) (*responses.Responses, error) {
	if r.excused > 0 {
		r.notef(`%s had no verdict and %s as failed, as in the tool's own score; LoadOptions{Missing: "apart"} makes them harness errors.`,
			words.Count(r.excused, "run"), words.Agree(r.excused, "counts", "count"))
	}
	m, err := r.builder.Build(responses.Provenance{Layout: layout, Notes: r.notes})
	if err != nil {
		return nil, err
	}
	if m, _, err = m.JoinSystems(r.systems.table(responses.SystemColumn, m.SystemIDs())); err != nil {
		return nil, err
	}
	m, _, err = m.JoinItems(r.items.table(responses.ItemColumn, m.ItemIDs()))
	return m, err
}

// once refuses a trial or a log that an earlier file holds too, which would
// otherwise pass for another run.
func (r *results) once(f *File, id string) error {
	if other, ok := r.holders[id]; ok && id != "" {
		return fmt.Errorf("it repeats results (id %.40q) that are also in %s; keep one", id, other)
	}
	r.holders[id] = f.Path
	return nil
}

// choose returns the member of an object that LoadOptions.Score names, or else
// the usual one, or else the first. An empty object gives no value.
func (r *results) choose(noun string, object gjson.Result, usual string) (gjson.Result, error) {
	if !object.IsObject() || !jsonfile.First(object).Exists() {
		return gjson.Result{}, nil
	}
	names := texts(object.Get("@keys"))
	name := cmp.Or(r.Score, names[max(0, slices.Index(names, usual))])
	if !slices.Contains(names, name) {
		return gjson.Result{}, fmt.Errorf("LoadOptions.Score: %w", words.NotFound(noun, name, names))
	}
	if len(names) > 1 && r.Score == "" {
		r.notef("Of the %ss %s, %s was read; LoadOptions.Score chooses another.", noun, words.List(names, 6), name)
	}
	return jsonfile.Member(object, name), nil
}

// besideJSON reads a file of metadata. One that is absent is empty.
func (r *results) besideJSON(path string) (gjson.Result, error) {
	content, err := r.Beside(path)
	if content == nil {
		return gjson.Result{}, err
	}
	values, err := jsonfile.Parse(string(content))
	if err != nil {
		return gjson.Result{}, fmt.Errorf("%s: %w", path, err)
	}
	return values[0].Result, nil
}
