package table

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/assay-kernel/assay/stdlib/words"
)

// Style is how a number is shown to a reader. Files always get the full value.
type Style uint8

// The styles of number.
const (
	Decimal Style = iota // three decimals, fewer as the number grows
	Count                // 34,485
	Percent              // 0.792 as 79.2%
	Points               // a difference of scores: 0.016 as +1.6 pts
	Spread               // the size of a difference or of its error: 0.016 as 1.6 pts
	PValue               // 0.24, 0.015, <0.001
	YesNo                // 1 as yes, 0 as no
)

// Blank stands for a missing value.
const Blank = "–"

// Format writes x in the style.
func (s Style) Format(x float64) string {
	switch {
	case math.IsNaN(x):
		return Blank
	case math.IsInf(x, 0):
		return strings.Replace(strconv.FormatFloat(x, 'g', -1, 64), "+", "", 1)
	}
	switch s {
	case Count:
		return words.Int(int(math.Round(x)))
	case Percent:
		return percent(x)
	case Points:
		if x == 0 {
			return "0.0 pts"
		}
		return fmt.Sprintf("%+.1f pts", 100*x)
	case Spread:
		return fmt.Sprintf("%.1f pts", 100*x)
	case PValue:
		return pValue(x)
	case YesNo:
		if x == 0 {
			return "no"
		}
		return "yes"
	default:
		return decimal(x)
	}
}

// PEquals writes a p-value for a sentence: "p = 0.24" or "p < 0.001".
func PEquals(p float64) string {
	if bound, ok := strings.CutPrefix(pValue(p), "<"); ok {
		return "p < " + bound
	}
	return "p = " + pValue(p)
}

// percent never rounds a score to none or all.
func percent(x float64) string {
	switch {
	case x > 0 && x < 0.0005:
		return "<0.1%"
	case x >= 0.9995 && x < 1:
		return ">99.9%"
	}
	return fmt.Sprintf("%.1f%%", 100*x)
}

// pValue keeps enough decimals for a reader to compare with 0.05.
func pValue(p float64) string {
	switch {
	case p < 0.001:
		return "<0.001"
	case p >= 0.0495 && p < 0.05:
		return fmt.Sprintf("%.4f", math.Floor(p*1e4+1e-9)/1e4)
	case p < 0.0995:
		return fmt.Sprintf("%.3f", p)
	}
	return fmt.Sprintf("%.2f", p)
}

func decimal(x float64) string {
	switch size := math.Abs(x); {
	case x == 0:
		return "0"
	case size < 0.0005 || size >= 1e15:
		return fmt.Sprintf("%.1e", x)
	case size < 10:
		return fmt.Sprintf("%.3f", x)
	case size < 100:
		return fmt.Sprintf("%.2f", x)
	}
	return fmt.Sprintf("%.1f", x)
}

// Display writes a row's value for a reader, on one line.
func (c Column) Display(row int) string {
	switch {
	case c.Missing(row):
		return Blank
	case c.kind == Number, c.kind == Integer && c.style != Decimal:
		return c.style.Format(c.numbers[row])
	case c.kind == Bool && c.numbers[row] != 0:
		return "yes"
	case c.kind == Bool:
		return "no"
	}
	return words.OneLine(c.Text(row))
}
