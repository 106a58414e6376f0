package card

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-kernel/assay/stdlib/defects"
	"github.com/assay-kernel/assay/stdlib/describe"
	"github.com/assay-kernel/assay/stdlib/internal/column"
	"github.com/assay-kernel/assay/stdlib/stats"
	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/words"
)

// Thresholds change the numbers in the sections' rules, by name. Those left out
// keep their defaults, and [Thresholds.Table] lists them all. Scores and shares
// are fractions.
//
//	Thresholds{"saturation.warn": 0.85}
type Thresholds map[string]float64

// A unit is how a threshold is written in a rule.
type unit uint8

const (
	plain unit = iota
	whole
	percent
	points
)

type threshold struct {
	name               string
	value, least, most float64
	unit               unit
	meaning            string
}

// The least levels of items and dimensionality are the least p-values that their
// simulations can give.
var defaults = []threshold{
	{"provenance.runs", 5, 1, 1000, whole, "Warn if a result rests on fewer runs"},
	{"provenance.stale_days", describe.StaleDays, 1, 36500, whole, "Warn if the newest system is older, on the date given"},
	{"provenance.tolerance", describe.PublishedTolerance, 0, 1, points, "A published score that is further from the results is contradicted"},
	{"precision.warn", 0.8, 0, 1, plain, "Warn if reliability among the leaders is lower"},
	{"precision.fail", 0.8, 0, 1, plain, "Fail if reliability over all systems is lower"},
	{"comparisons.warn", 1, 1, 1e6, whole, "Warn if more systems could be first"},
	{"comparisons.fail", 0.5, 0, 1, percent, "Fail if the system this far down the board could be first"},
	{"items.level", stats.Alpha, 0.01, 0.5, percent, "Warn if chance gives so many odd items at most this often"},
	{"items.fail", 0.2, 0, 1, percent, "Fail if the odd items beyond chance are also this share of all"},
	{"dimensionality.level", stats.Alpha, 0.005, 0.5, percent, "Warn if one trait leaves so much pattern at most this often"},
	{"dimensionality.fail", 1, 1, 5, whole, "Fail if more traits are counted"},
	{"saturation.warn", 0.8, 0, 1, percent, "Warn if the best score reaches this"},
	{"saturation.fail", 0.9, 0, 1, percent, "Fail if the best score reaches this"},
	{"saturation.separating_warn", 0.5, 0, 1, percent, "Warn if a smaller share of the items separates the leaders"},
	{"saturation.separating_fail", 0.2, 0, 1, percent, "Fail if a smaller share of the items separates the leaders"},
	{"contamination.warn", stats.Alpha, 0, 0.5, percent, "Warn if a system is flagged at this level"},
	{"contamination.fail", 0.01, 0, 0.5, percent, "Fail if a system is flagged at this level"},
	{"defects.fail", defects.Bar, 0.001, 1, percent, "Fail if the broken share is shown to reach this; warn unless shown to be under it"},
	{"setup.level", stats.Alpha, 0, 0.5, percent, "An agent or effort level matters if it is flagged at this level"},
	{"agreement.warn", 0.8, 0, 1, plain, "Warn if agreement is lower"},
	{"agreement.fail", 0.5, 0, 1, plain, "Fail if agreement is lower, and shown to be under agreement.warn"},
	{"agreement.gap_warn", 0, 0, 1, points, "Warn if the merge gap is shown to be wider"},
	{"agreement.gap_fail", 0.2, 0, 1, points, "Fail if the merge gap also reaches this; warn if it may"},
}

func findThreshold(name string) (threshold, error) {
	if at := slices.IndexFunc(defaults, func(d threshold) bool { return d.name == name }); at >= 0 {
		return defaults[at], nil
	}
	return threshold{}, words.NotFound("threshold", name, table.Each(defaults, func(d threshold) string { return d.name }))
}

// Check is an error if a name is unknown or a value out of range.
func (t Thresholds) Check() error {
	for _, name := range slices.Sorted(maps.Keys(t)) {
		d, err := findThreshold(name)
		if err != nil {
			return err
		}
		if value := t[name]; !(value >= d.least && value <= d.most) || d.unit == whole && value != math.Trunc(value) {
			kind := map[unit]string{plain: "a number", whole: "a whole number", percent: "a fraction", points: "a fraction"}[d.unit]
			return fmt.Errorf("the threshold %s is %s; give %s from %s to %s, such as the default, %s",
				name, number(value), kind, number(d.least), number(d.most), number(d.value))
		}
	}
	return nil
}

// Set changes thresholds from text such as "saturation.warn=0.85". Several may be
// joined by commas. After an error, none has changed.
func (t *Thresholds) Set(text string) error {
	changed := Thresholds{}
	maps.Copy(changed, *t)
	for setting := range strings.SplitSeq(text, ",") {
		name, digits, _ := strings.Cut(setting, "=")
		value, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
		if err != nil {
			return fmt.Errorf("cannot read the threshold %q; write a name and a number, as saturation.warn=0.85", setting)
		}
		changed[strings.TrimSpace(name)] = value
	}
	if err := changed.Check(); err != nil {
		return err
	}
	*t = changed
	return nil
}

// String writes the thresholds that were set, as [Thresholds.Set] reads them.
func (t Thresholds) String() string {
	return strings.Join(table.Each(slices.Sorted(maps.Keys(t)), func(name string) string { return name + "=" + number(t[name]) }), ",")
}

// Type names the value in a command's help.
func (Thresholds) Type() string { return "name=value" }

// Table lists every threshold: name, value (in force), default and meaning.
func (t Thresholds) Table() *table.Table {
	return table.Of(
		column.Texts("name", defaults, func(d threshold) string { return d.name }),
		column.Numbers("value", defaults, func(d threshold) float64 { return t.value(d.name) }),
		column.Numbers("default", defaults, func(d threshold) float64 { return d.value }),
		column.Texts("meaning", defaults, func(d threshold) string { return d.meaning }),
	)
}

func (t Thresholds) value(name string) float64 {
	if value, ok := t[name]; ok {
		return value
	}
	d, err := findThreshold(name)
	if err != nil {
		panic(err) // the names in the code are fixed
	}
	return d.value
}

// fill replaces each {name} in text with that threshold.
func (t Thresholds) fill(text string) string {
	for _, d := range defaults {
		written := number(t.value(d.name))
		if suffix, scaled := map[unit]string{percent: "%", points: " points"}[d.unit]; scaled {
			written = number(math.Round(1e12*t.value(d.name))/1e10) + suffix
		}
		text = strings.ReplaceAll(text, "{"+d.name+"}", written)
	}
	return text
}

func number(x float64) string { return strconv.FormatFloat(x, 'g', 12, 64) }
