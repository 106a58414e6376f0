package simulate

import (
	"fmt"
	"time"

	"github.com/assay-kernel/assay/stdlib/internal/column"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/table"
)

func systemName(s int) string { return fmt.Sprintf("system-%03d", s+1) }

func itemName(i int) string { return fmt.Sprintf("item-%03d", i+1) }

// The items appear over so many days.
const days = 720

func date(day int) time.Time { return time.Date(2023, time.January, 1+day, 0, 0, 0, 0, time.UTC) }

// describe adds the metadata that the options call for, and the truth.
func (w *world) describe(m *responses.Responses) (*responses.Responses, error) {
	m, _, err := m.JoinSystems(w.systemTable())
	if err == nil {
		m, _, err = m.JoinItems(w.itemTable())
	}
	return m, err
}

func (w *world) systemTable() *table.Table {
	rows := table.Sequence(w.Systems)
	columns := []table.Column{column.Texts(responses.SystemColumn, rows, systemName)}
	if w.Biased > 0 {
		groups := map[bool]string{false: "a", true: "b"}
		columns = append(columns, column.Texts("group", rows, func(s int) string { return groups[disfavoured(s)] }))
	}
	if w.Leaks > 0 {
		columns = append(columns, table.Times("cutoff", table.Each(w.cutoffs, date)),
			table.Bools("true_leak", table.Each(rows, func(s int) bool { return s < w.Leaks })))
	}
	for trait := range w.Traits {
		name := "true_ability"
		if w.Traits > 1 {
			name = fmt.Sprint(name, "_", trait+1)
		}
		columns = append(columns, column.Numbers(name, rows, func(s int) float64 { return w.abilities[s][trait] }))
	}
	if w.NearCopies > 0 {
		columns = append(columns, originals(rows, w.originalSystem, systemName))
	}
	return table.Of(columns...)
}

func (w *world) itemTable() *table.Table {
	rows := table.Sequence(w.Items)
	columns := []table.Column{column.Texts(responses.ItemColumn, rows, itemName)}
	if w.Clusters > 0 {
		columns = append(columns, column.Texts(responses.ClusterColumn, rows, func(i int) string { return fmt.Sprintf("cluster-%02d", w.cluster(i)+1) }))
	}
	if w.Leaks > 0 {
		columns = append(columns, table.Times("date", table.Each(w.published, date)))
	}
	columns = append(columns,
		column.Numbers("true_discrimination", w.items, func(i Item) float64 { return i.Discrimination }),
		column.Numbers("true_difficulty", w.items, func(i Item) float64 { return i.Difficulty }),
		column.Texts("true_flaw", w.items, func(i Item) string { return i.Flaw.String() }))
	if w.Traits > 1 {
		columns = append(columns, column.Texts("true_trait", w.items, func(i Item) string { return fmt.Sprint("trait-", i.Trait+1) }))
	}
	if w.Duplicates > 0 {
		columns = append(columns, originals(rows, w.originalItem, itemName))
	}
	return table.Of(columns...)
}

func originals(rows []int, originalOf func(int) (int, bool), name func(int) string) table.Column {
	return column.Texts("true_copy_of", rows, func(row int) string {
		if original, copies := originalOf(row); copies {
			return name(original)
		}
		return ""
	})
}
