package formats

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/words"
)

// A layout is one way that a table can hold responses.
type layout interface {
	fmt.Stringer
	// fill adds the table's cells, and returns the metadata of systems and of items.
	fill(ctx context.Context, b *responses.Builder) (systems, items *table.Table, err error)
}

// noResultsError says that a table holds something other than responses, as
// many files in a folder of results do.
type noResultsError struct{ error }

func (s *sheet) responses(ctx context.Context, options Options) (*responses.Responses, error) {
	if s.Len() == 0 {
		return nil, errors.New("there is a header but no rows; add the results under it")
	}
	m, err := s.build(ctx, options)
	if errors.Is(err, errNeedsAllRows) {
		if err = s.readAll(ctx); err == nil {
			m, err = s.build(ctx, options)
		}
	}
	// Assay's own columns give the status of every run, passed or not.
	if err != nil || s.stamp != nil || s.first("status") != nil && s.first("trials") != nil {
		return m, err
	}
	return refuseOnlyPasses(m, options)
}

func (s *sheet) build(ctx context.Context, options Options) (*responses.Responses, error) {
	l, err := s.layout(options)
	if _, isLong := l.(*long); !isLong && s.rest != nil {
		return nil, errNeedsAllRows
	} else if err != nil {
		return nil, err
	}
	b := responses.NewBuilder()
	systems, items, err := l.fill(ctx, b)
	if err != nil {
		return nil, err
	}
	m, err := b.Build(responses.Provenance{})
	if err != nil {
		return nil, err
	}
	if missing, errored := m.Gaps(); missing == m.NumSystems()*m.NumItems() && errored == 0 && s.stamp == nil {
		return nil, fmt.Errorf("read as %s, but every score is empty; fill them in, or name the right columns in LoadOptions", l)
	}
	systems, simulated := takeSimulatedMark(systems)
	if m, _, err = m.JoinSystems(systems); err != nil {
		return nil, err
	}
	if m, _, err = m.JoinItems(items); err != nil {
		return nil, err
	}
	return m.WithProvenance(s.provenance(m, l, simulated)), nil
}

func (s *sheet) layout(options Options) (layout, error) {
	switch {
	case len(s.Names()) == 0:
		return nil, noResultsError{errors.New("there are no columns; add the results")}
	case options.Rows != "":
		return s.wide(options)
	case s.stamp != nil && s.stamp.Wide:
		return s.wide(Options{Rows: "systems"})
	}
	system, systemErr := s.find(options.System, systemNames...)
	item, itemErr := s.find(options.Item, itemNames...)
	if err := errors.Join(systemErr, itemErr); err != nil {
		return nil, errors.New(words.OneLine(err.Error()))
	}
	scores, err := s.scoreColumns(options.Score)
	if err != nil {
		return nil, err
	}
	// With a row for each system, an "id" is no item.
	if vague := s.first(vagueItemNames...); item == nil && len(scores) > 0 && (system == nil || len(system.Levels()) < s.Len()) {
		item = vague
	}

	// Without a system column, "score" may be one system's results or the total
	// of a wide table.
	var beside []table.Column
	if system == nil && len(scores) > 0 && options.Score == "" {
		beside = s.scoresBeside(scores)
	}
	if len(beside) > 0 && (item != nil || shareOfBenchmarkIDs(s.rowLabels().Texts()) >= 0.5) && !sumsUp(scores[0], beside) {
		return nil, fmt.Errorf(`%q may be one system's scores, or %s may be systems; set LoadOptions.Score to %[1]q, or Rows to "items"`,
			scores[0].Name(), quotedList(table.Each(beside, table.Column.Name)))
	}
	long := item != nil && len(scores) > 0 && len(beside) == 0
	switch {
	case long && len(scores) > 1:
		return nil, fmt.Errorf("both %q and %q could be the score; choose with LoadOptions.Score", scores[0].Name(), scores[1].Name())
	case long:
		return s.long(system, *item, scores[0], options), nil
	case system != nil && item != nil:
		return nil, noResultsError{fmt.Errorf(`no column of scores among %s; name it "score", or set LoadOptions.Score`, s.quotedNames())}
	case system != nil:
		return s.wideBy(*system, responses.SystemColumn, options)
	case item != nil:
		return s.wideBy(*item, responses.ItemColumn, options)
	case shareOfBenchmarkIDs(s.Names()) >= 0.5:
		return s.wideBy(s.rowLabels(), responses.SystemColumn, options)
	case shareOfBenchmarkIDs(s.rowLabels().Texts()) >= 0.5 && len(scores) == 1 && len(beside) == 0:
		return s.long(nil, s.rowLabels(), scores[0], options), nil
	case shareOfBenchmarkIDs(s.rowLabels().Texts()) >= 0.5:
		return s.wideBy(s.rowLabels(), responses.ItemColumn, options)
	}
	return nil, noResultsError{fmt.Errorf(
		`cannot tell systems from items in the columns %s; name the first "system" or "item", or set LoadOptions.Rows (wide) or System, Item and Score (long)`,
		s.quotedNames())}
}

// scoreColumns returns the candidates for a long table's score.
func (s *sheet) scoreColumns(chosen string) ([]table.Column, error) {
	if chosen != "" {
		column, err := s.Column(chosen)
		return []table.Column{column}, err
	}
	if counts := s.first(successNames...); counts != nil && s.trialsBeside(*counts) != nil && !isNamed(counts.Name(), []string{"k"}) {
		return []table.Column{*counts}, nil
	}
	found := s.named(scoreNames)
	if len(found) > 0 && s.stamp == nil {
		return found, nil
	}
	if k := s.first("k"); k != nil && s.trialsBeside(*k) != nil {
		found = append(found, *k)
	}
	found = append(found, s.named(vagueScoreNames)...)
	return found[:min(1, len(found))], nil
}

// scoresBeside returns the columns of which the first score could be the total.
func (s *sheet) scoresBeside(scores []table.Column) []table.Column {
	if !isNamed(scores[0].Name(), summaryNames) {
		return nil
	}
	bookkeeping := slices.Concat(itemNames, runNames, trialsNames, costNames, []string{"status"})
	return slices.DeleteFunc(slices.Clone(s.Columns()), func(column table.Column) bool {
		taken := slices.ContainsFunc(scores, func(score table.Column) bool { return score.Name() == column.Name() })
		return taken || isNamed(column.Name(), bookkeeping) || isRowNumber(column) || isStatistic(column.Name()) || describesRow(column, 0)
	})
}

// sumsUp reports whether each total is the sum, the mean or the percentage of
// the scores in its row, give or take rounding.
func sumsUp(total table.Column, scores []table.Column) bool {
	for row := range total.Len() {
		sum, n := 0.0, 0.0
		for i := range scores {
			if cell, err := scale(0).cellAt(&scores[i], row); err == nil && cell.Status.Scored() {
				sum, n = sum+cell.Score, n+1
			}
		}
		stated, isNumber := plainNumberAt(&total, row)
		if cell, err := scale(0).cellAt(&total, row); !isNumber && err == nil && cell.Status.Scored() {
			stated, isNumber = cell.Score, true
		}
		near := func(x, y float64) bool { return math.Abs(x-y) < 0.01 }
		if isNumber && n > 0 && !near(stated, sum) && !near(stated, sum/n) && !near(stated/100, sum/n) {
			return false
		}
	}
	return len(scores) > 1
}

func (s *sheet) quotedNames() string { return quotedList(s.Names()) }

func quotedList(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = fmt.Sprintf("%q", words.Shorten(name, 40))
	}
	return words.List(quoted, 6)
}

// idAt reads a system's name or an item's id.
func (s *sheet) idAt(column *table.Column, row int) (string, error) {
	id := column.Text(row)
	if s.stamp == nil {
		id = strings.TrimSpace(id)
	}
	if id == "" {
		return "", s.cellError(row, *column, errors.New("the name is empty; fill it in, or remove the row"))
	}
	return id, nil
}

func (s *sheet) provenance(m *responses.Responses, l layout, simulated bool) responses.Provenance {
	p := responses.Provenance{Source: filepath.Base(s.path)}
	if s.stamp != nil {
		p = s.stamp.Provenance
	}
	p.Simulated = p.Simulated || simulated
	s.noteLookalikes("systems", m.SystemIDs())
	s.noteLookalikes("items", m.ItemIDs())
	if s.stamp == nil {
		s.noteStatistics("a system", m.SystemIDs())
		s.noteStatistics("an item", m.ItemIDs())
	}
	p.Layout = l.String()
	p.Files = append(p.Files, s.files...)
	for _, note := range s.notes {
		if !slices.Contains(p.Notes, note) {
			p.Notes = append(p.Notes, note)
		}
	}
	return p
}

func (s *sheet) noteStatistics(noun string, ids []string) {
	if at := slices.IndexFunc(ids, isStatistic); at >= 0 {
		s.notef("%q was read as %s. If it sums up the others, remove it.", ids[at], noun)
	}
}

func (s *sheet) noteLookalikes(plural string, ids []string) {
	seen := make(map[string]string, len(ids))
	for _, id := range ids {
		if other, ok := seen[strings.ToLower(id)]; ok {
			s.notef("%q and %q differ only in letter case, and were read as two %s.", other, id, plural)
			return
		}
		seen[strings.ToLower(id)] = id
	}
}
