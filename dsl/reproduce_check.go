package dsl

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/assay-kernel/assay/stdlib/difference"
	"github.com/assay-kernel/assay/stdlib/report"
	"github.com/assay-kernel/assay/stdlib/words"
)

// A savedReport is the numbers of a report's JSON. Its words are left out, as
// they follow the thresholds and the version.
type savedReport struct {
	Analysis string                      `json:"analysis"`
	Figures  map[string]map[string]any   `json:"figures"`
	Tables   map[string][]map[string]any `json:"tables"`
}

func readReport(text []byte) (read savedReport) {
	raise(json.Unmarshal(text, &read))
	return read
}

func (r *Reproduction) report(analysis string) savedReport {
	if !r.Has(analysis) {
		raise(fmt.Errorf("the card's section %s has no analysis %q; ask Has first", r.section.ID, analysis))
	}
	return r.reports[analysis]
}

func errDiffers(format string, args ...any) error {
	return fmt.Errorf("this differs from the card: %s; check the parameters, or run 'assay verify' on the card", fmt.Sprintf(format, args...))
}

// Check raises an error unless every figure and every row of a result is the
// card's.
func (r *Reproduction) Check(result interface{ Report() *report.Report }) string {
	now := readReport(must(json.Marshal(result.Report())))
	found := must(difference.JSON(must(json.Marshal(r.report(now.Analysis))), must(json.Marshal(now))))
	for _, d := range found.Differences {
		if d.Kind != difference.LastDigit {
			raise(errDiffers("%s > %v", now.Analysis, d))
		}
	}
	if at := slices.Index(r.unchecked, now.Analysis); at >= 0 {
		r.unchecked, r.numbers = slices.Delete(r.unchecked, at, at+1), r.numbers+found.Numbers
	}
	return fmt.Sprintf("✓ %s: the card has the same %s.", now.Analysis, words.Count(found.Numbers, "number"))
}

// CheckFigure raises an error unless a number worked out by hand is the estimate
// of one of the card's figures. They must agree to a millionth, or to the share
// given, where one of the two methods is approximate.
//
//	card := Reproduce("saturation", Recipe{Data: "sample"})
//	card.CheckFigure("saturation", "best_score", t.Numbers("score")[0])
func (r *Reproduction) CheckFigure(analysis, figure string, byHand float64, within ...float64) string {
	figures := r.report(analysis).Figures
	if figures[figure] == nil {
		raise(words.NotFound("figure", figure, slices.Sorted(maps.Keys(figures))))
	}
	return r.agree(figure, byHand, figures[figure]["estimate"], optional(within))
}

// CheckColumn is [Reproduction.CheckFigure] for some rows of one of the card's
// tables. A row's key is its system or item, or "term, level, against".
//
//	card := Reproduce("precision", Recipe{Data: "sample"})
//	card.CheckColumn("leaderboard", "systems", "score", map[string]float64{"alder-5/loom/high": m.Score("alder-5/loom/high")})
func (r *Reproduction) CheckColumn(analysis, table, column string, byHand map[string]float64) string {
	rows := map[string]map[string]any{}
	for _, row := range r.report(analysis).Tables[table] {
		var key []string
		for _, name := range []string{"system", "item", "term", "level", "against"} {
			if part, ok := row[name].(string); ok {
				key = append(key, part)
			}
		}
		rows[strings.Join(key, ", ")] = row
	}
	said := ""
	for _, key := range slices.Sorted(maps.Keys(byHand)) {
		value, ok := rows[key][column]
		if !ok {
			raise(errDiffers("its table %s has no %s for %q", table, column, key))
		}
		said = r.agree(column+" of "+key, byHand[key], value, 0)
	}
	if len(byHand) != 1 {
		return fmt.Sprintf("✓ %s: %s by hand, all as on the card.", column, words.Count(len(byHand), "value"))
	}
	return said
}

func (r *Reproduction) agree(name string, byHand float64, saved any, within float64) string {
	number, isNumber := saved.(float64)
	if !isNumber {
		number = math.NaN()
	}
	if !difference.Close(byHand, number) && !(math.Abs(byHand-number) <= within*math.Abs(number)) {
		raise(errDiffers("%s is %.8g by hand, and %.8g there", name, byHand, number))
	}
	r.byHand++
	if !isNumber {
		return fmt.Sprintf("✓ %s: cannot be told by hand, nor on the card.", name)
	}
	if math.Abs(number) < 1e-12 && math.Abs(byHand) < 1e-12 && !strings.HasPrefix(name, "p_value") {
		number, byHand = 0, 0 // what is left is rounding, which differs by processor
	}
	return fmt.Sprintf("✓ %s: %.5g by hand, and %.5g on the card.", name, byHand, number)
}
