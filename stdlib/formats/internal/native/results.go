package native

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/assay-kernel/assay/stdlib/formats/internal/jsonfile"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/words"
)

// results gathers what the formats read.
type results struct {
	Options
	files          []*File
	builder        *responses.Builder
	systems, items facts
	runs           map[[2]int]int // so far, by system and item
	seen           map[string]bool
	benchmark      string // of the files so far, where a folder may hold several
	cells          int
	excused        int // cells without a verdict that count as failed
	notes          []string
}

func newResults(files []*File, options Options) *results {
	return &results{Options: options, files: files, builder: responses.NewBuilder(), runs: map[[2]int]int{}, seen: map[string]bool{}}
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
	pair := [2]int{r.builder.System(system), r.builder.Item(item)}
	r.runs[pair]++
	return r.set(system, item, r.runs[pair], cell)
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

// score reads true, false, a score from 0 to 1, or null for not run.
func score(item string, value gjson.Result) (responses.Cell, error) {
	switch {
	case value.IsBool():
		return responses.Outcome(value.Bool()), nil
	case value.Type == gjson.Number && value.Num >= 0 && value.Num <= 1:
		return responses.Score(value.Num), nil
	case value.Exists() && value.Type == gjson.Null:
		return responses.Unscored(responses.NotRun), nil
	}
	return responses.Cell{}, fmt.Errorf("item %q: %s is not a score; it must be true, false or a number from 0 to 1",
		item, words.Shorten(words.OneLine(cmp.Or(value.Raw, "a missing value")), 60))
}

func withCost(cell responses.Cell, cost gjson.Result) responses.Cell {
	if cost.Type == gjson.Number {
		cell.Cost = cost.Num
	}
	return cell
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

// facts is the metadata of systems or of items.
type facts struct {
	names  []string
	values map[[2]string]string // by id and name; empty where files disagree
}

func (f *facts) set(id, name, value string) {
	if value == "" || name == responses.SystemColumn || name == responses.ItemColumn {
		return
	}
	if f.values == nil {
		f.values = map[[2]string]string{}
	}
	if !slices.Contains(f.names, name) {
		f.names = append(f.names, name)
	}
	if earlier, ok := f.values[[2]string{id, name}]; ok && earlier != value {
		value = ""
	}
	f.values[[2]string{id, name}] = value
}

// copy sets facts from an object. Each field is "name=path", or a name that is
// its own path.
func (f *facts) copy(id string, object gjson.Result, fields ...string) {
	for _, field := range fields {
		name, path, _ := strings.Cut(field, "=")
		f.set(id, name, jsonfile.Text(object.Get(cmp.Or(path, name))))
	}
}

// Columns that stay text even if they look like numbers.
var labels = []string{"name", "model", "agent", "agent_version", "effort", "task", responses.ClusterColumn}

func (f *facts) table(noun string, ids []string) *table.Table {
	columns := []table.Column{table.Texts(noun, ids)}
	for _, name := range f.names {
		column := table.Texts(name, table.Each(ids, func(id string) string { return f.values[[2]string{id, name}] }))
		if !slices.Contains(labels, name) {
			column = column.Infer()
		}
		if name == responses.PublishedColumn {
			column = column.As(table.Percent)
		}
		columns = append(columns, column)
	}
	return table.Of(columns...)
}

// fraction writes a percentage as a fraction, without the error of dividing.
func fraction(percent gjson.Result) string {
	if percent.Type != gjson.Number {
		return ""
	}
	return strconv.FormatFloat(hundredth(percent.Num), 'f', -1, 64)
}

func hundredth(x float64) float64 {
	shifted, err := strconv.ParseFloat(strconv.FormatFloat(x, 'f', -1, 64)+"e-2", 64)
	if err != nil {
		return x
	}
	return shifted
}

// day cuts the time off an ISO timestamp.
func day(timestamp gjson.Result) string {
	return timestamp.Str[:min(len(timestamp.Str), len(time.DateOnly))]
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
