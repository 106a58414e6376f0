package table

import (
	"fmt"
	"math"
	"regexp"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// summaries reduce a group's values, which are sorted and at least one.
var summaries = map[string]func([]float64) float64{
	"mean":   func(x []float64) float64 { return floats.Sum(x) / float64(len(x)) },
	"median": func(x []float64) float64 { return (x[(len(x)-1)/2] + x[len(x)/2]) / 2 },
	"sum":    floats.Sum,
	"min":    floats.Min,
	"max":    floats.Max,
	"count":  func(x []float64) float64 { return float64(len(x)) },
}

var summaryCall = regexp.MustCompile(`^\s*(\w+)\(\s*(.*?)\s*\)\s*$`)

// Summarise returns a row for each combination of values in the columns by, in
// order of first appearance: those values, the number of rows "n", and each
// summary. "mean(score)" makes the column "mean_score"; the others are median,
// sum, min, max and count. They pass over missing values.
func (t *Table) Summarise(by, calls []string) (*Table, error) {
	keys, err := t.keys(by)
	if err != nil {
		return nil, err
	}
	var groups [][]int
	position := map[string]int{}
	for row, key := range keys {
		if _, ok := position[key]; !ok {
			position[key], groups = len(groups), append(groups, nil)
		}
		groups[position[key]] = append(groups[position[key]], row)
	}
	named, _ := t.Select(by...)
	columns := named.Take(Each(groups, func(rows []int) int { return rows[0] })).columns
	columns = append(columns, Integers("n", Each(groups, func(rows []int) int { return len(rows) })))
	for _, call := range calls {
		column, err := t.summary(call, groups)
		if err != nil {
			return nil, err
		}
		columns = append(columns, column)
	}
	return New(columns...)
}

func (t *Table) summary(call string, groups [][]int) (Column, error) {
	match := summaryCall.FindStringSubmatch(call)
	if match == nil || summaries[match[1]] == nil {
		return Column{}, fmt.Errorf(`%q is not a summary; write it like "mean(score)", with mean, median, sum, min, max or count`, call)
	}
	name := match[1]
	column, err := t.Column(match[2])
	if err != nil {
		return Column{}, err
	}
	result := Column{name: name + "_" + column.name, kind: Number, style: column.style}
	switch {
	case name == "count":
		result.kind, result.style = Integer, Decimal
	case column.kind == Text || column.kind == Time && name == "sum":
		return Column{}, fmt.Errorf("column %q is %s, so it has no %s; choose a column of numbers", column.name, column.kind, name)
	case column.kind == Time || name == "min" || name == "max":
		result.kind = column.kind
	case name == "sum" && column.kind != Number:
		result.kind = Integer
	case column.style == Count:
		result.style = Decimal
	}
	result.numbers = Each(groups, func(rows []int) float64 {
		values := column.Take(slices.DeleteFunc(slices.Clone(rows), column.Missing)).Numbers()
		if len(values) == 0 && name != "count" {
			return math.NaN()
		}
		slices.Sort(values)
		return summaries[name](values)
	})
	return result, nil
}
