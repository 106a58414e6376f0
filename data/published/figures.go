// Package published holds figures that others have reported about coding
// benchmarks, and sets them against what a notebook recomputes.
package published

import (
	"context"
	_ "embed"
	"encoding/csv"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/assay-kernel/assay/stdlib/table"
)

//go:embed figures.csv
var figuresCSV string

// Figures returns the catalogue's table "published-figures". Its column
// "reported" has each figure as it was written, and "value" the number in it,
// with percentages and points as fractions.
func Figures(context.Context) (*table.Table, error) {
	records, err := csv.NewReader(strings.NewReader(figuresCSV)).ReadAll()
	if err != nil {
		return nil, err
	}
	var columns []table.Column
	for i, name := range records[0] {
		columns = append(columns, table.Texts(name, table.Each(records[1:], func(record []string) string { return record[i] })))
		if name == "reported" {
			columns = append(columns, table.Numbers("value", table.Each(records[1:], func(record []string) float64 { return parse(record[i]).value })))
		}
	}
	return table.New(columns...)
}

// A number is a figure with the way that it was written.
type number struct {
	value    float64 // NaN for a date or words
	scale    float64 // 100 for a percentage or points
	decimals int
	unit     string
}

var numberPattern = regexp.MustCompile(`^(?:about |\$)?(\d+(?:\.(\d+))?)(%| points)?$`)

func parse(reported string) number {
	match := numberPattern.FindStringSubmatch(reported)
	if match == nil {
		return number{value: math.NaN()}
	}
	n := number{scale: 1, decimals: len(match[2]), unit: match[3]}
	exponent := ""
	if n.unit != "" {
		n.scale, exponent = 100, "e-2"
	}
	n.value, _ = strconv.ParseFloat(match[1]+exponent, 64) // the pattern admits only numbers
	return n
}

// rounding is half a unit in the last digit written.
func (n number) rounding() float64 { return 0.5 * math.Pow10(-n.decimals) / n.scale }

// format writes x like the number, with one more digit unless it is a count.
func (n number) format(x float64) string {
	decimals := n.decimals + 1
	if n.unit == "" && x == math.Round(x) {
		decimals = 0
	}
	return strconv.FormatFloat(x*n.scale, 'f', decimals, 64) + n.unit
}
