package formats

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/unicode/norm"

	"github.com/assay-kernel/assay/stdlib/table"
)

// maxWorkbookBytes limits a workbook once unpacked, all of which is held.
const maxWorkbookBytes = 256 << 20

type workbook struct {
	*excelize.File
	from1904 bool
	isDate   map[int]bool // by style
	// toRecalculate is set by libraries that cannot work out a formula. Some store
	// no result, and XlsxWriter stores 0.
	toRecalculate bool
	uncalculated  map[string]string // the first such cell of each sheet
}

func readWorkbook(ctx context.Context, content []byte, part string) (s *sheet, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			s, err = nil, damagedWorkbook(fmt.Errorf("%v", fault))
		}
	}()
	file, err := excelize.OpenReader(bytes.NewReader(content), excelize.Options{UnzipSizeLimit: maxWorkbookBytes, UnzipXMLSizeLimit: maxWorkbookBytes})
	if err != nil && strings.Contains(err.Error(), "limit") {
		return nil, fmt.Errorf("unpacked, the workbook is over the limit of %d MiB; save the sheet as CSV", maxWorkbookBytes>>20)
	} else if err != nil {
		return nil, damagedWorkbook(err)
	}
	defer file.Close()
	properties, _ := file.GetWorkbookProps() // without them, the defaults hold
	calculation, _ := file.GetCalcProps()
	w := &workbook{
		File: file, from1904: properties.Date1904 != nil && *properties.Date1904, isDate: map[int]bool{},
		toRecalculate: calculation.FullCalcOnLoad != nil && *calculation.FullCalcOnLoad, uncalculated: map[string]string{},
	}

	var filled, likely []string
	records := map[string][]record{}
	for _, name := range file.GetSheetList() {
		if visible, _ := file.GetSheetVisible(name); !visible && name != part {
			continue
		}
		if records[name], err = w.records(ctx, name); err != nil {
			return nil, fmt.Errorf("sheet %q: %w", name, err)
		}
		if rows := records[name]; len(rows) > 0 {
			if filled = append(filled, name); namesIDs(rows[headerRow(rows)].fields) {
				likely = append(likely, name)
			}
		}
	}
	if len(filled) == 0 {
		return nil, errors.New("the workbook is blank; it needs a header and at least one row")
	}
	s = &sheet{untyped: true, origin: origin{unit: "row"}}
	name, err := s.choosePart("sheet", part, filled, likely)
	if err != nil {
		return nil, err
	}
	if cell := w.uncalculated[name]; cell != "" {
		return nil, fmt.Errorf("sheet %q: cell %s has a formula that was never calculated; recalculate the workbook in a spreadsheet, and save it", name, cell)
	}
	return s, s.fillFrom(records[name])
}

func damagedWorkbook(err error) error {
	return fmt.Errorf("the Excel workbook is damaged (%w); save or download it again", err)
}

// records returns the rows that are not blank, all equally long.
func (w *workbook) records(ctx context.Context, name string) ([]record, error) {
	// The row iterator stops at broken XML without a word, whereas this parses it all.
	if _, err := w.GetCellStyle(name, "A1"); err != nil && strings.Contains(err.Error(), "not a worksheet") {
		return nil, nil // a chart
	} else if err != nil {
		return nil, damagedWorkbook(err)
	}
	rows, err := w.Rows(name)
	if err != nil {
		return nil, damagedWorkbook(err)
	}
	defer rows.Close()
	var records []record
	width := 0
	for line := 1; rows.Next(); line++ {
		fields, err := rows.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return nil, damagedWorkbook(fmt.Errorf("row %d: %w", line, err))
		}
		width = max(width, len(fields))
		if err := errors.Join(checkSize(int64(len(records)), int64(width)), interrupted(ctx, line)); err != nil {
			return nil, err
		}
		for i, raw := range fields {
			fields[i] = w.value(name, i+1, line, raw)
		}
		if r := (record{line, fields}); r.filled() > 0 {
			records = append(records, r)
		}
	}
	for i, r := range records {
		records[i].fields = slices.Concat(r.fields, make([]string, width-len(r.fields)))
	}
	return records, errors.Join(rows.Error(), w.fillMerged(name, records))
}

// fillMerged repeats a value down the cells that it is merged with, which is
// how pandas writes an index of several levels. A score is repeated across them
// too, but not a title.
func (w *workbook) fillMerged(name string, records []record) error {
	merged, err := w.GetMergeCells(name, true)
	if err != nil {
		return damagedWorkbook(err)
	}
	for _, cells := range merged {
		column, top, topErr := excelize.CellNameToCoordinates(cells.GetStartAxis())
		right, bottom, bottomErr := excelize.CellNameToCoordinates(cells.GetEndAxis())
		first, found := slices.BinarySearchFunc(records, top, func(r record, line int) int { return r.line - line })
		if topErr != nil || bottomErr != nil || !found || column > len(records[first].fields) {
			continue
		}
		value := records[first].fields[column-1]
		if _, err := parseCell(value); err != nil && column != right {
			continue
		}
		for row := first; row < len(records) && records[row].line <= bottom; row++ {
			for i := column - 1; i < min(right, len(records[row].fields)); i++ {
				records[row].fields[i] = value
			}
		}
	}
	return nil
}

var zeroPadded = regexp.MustCompile(`^0\d+$`)

// value writes a cell as its CSV field would be. Excel stores true as 1, a date
// as a count of days, and an id shown as 007 as 7.
func (w *workbook) value(sheet string, column, row int, raw string) string {
	cell, _ := excelize.CoordinatesToCellName(column, row) // both came from the sheet
	if raw == "" || raw == "0" && w.toRecalculate {
		if formula, _ := w.GetCellFormula(sheet, cell); formula != "" && w.kindOf(sheet, cell) != excelize.CellTypeFormula {
			w.uncalculated[sheet] = cmp.Or(w.uncalculated[sheet], cell)
			return "=" + formula
		}
	}
	number, isNumber := plainNumber(raw)
	if !isNumber {
		return norm.NFC.String(strings.TrimFunc(raw, isPadding))
	}
	switch kind := w.kindOf(sheet, cell); {
	case kind == excelize.CellTypeBool:
		return strconv.FormatBool(number != 0)
	case kind != excelize.CellTypeNumber && kind != excelize.CellTypeUnset:
		return raw
	}
	switch style, _ := w.GetCellStyle(sheet, cell); {
	case style == 0:
	case w.showsDate(style):
		if w.from1904 {
			number += 1462
		}
		return table.Times("", []time.Time{excelDate(number)}).Text(0)
	default:
		if shown, _ := w.GetCellValue(sheet, cell); zeroPadded.MatchString(shown) && strings.TrimLeft(shown, "0") == raw {
			return shown
		}
	}
	// Excel writes 0.1 as 0.10000000000000001.
	return strconv.FormatFloat(number, 'f', -1, 64)
}

func (w *workbook) kindOf(sheet, cell string) excelize.CellType {
	kind, _ := w.GetCellType(sheet, cell) // the sheet has been parsed
	return kind
}

var (
	literalInFormat = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].`)
	// The built-in number formats that show a day (ECMA-376, part 1, 18.8.30).
	dateFormats = []int{14, 15, 16, 17, 22, 27, 28, 29, 30, 31, 36, 50, 51, 54, 57, 58}
)

func (w *workbook) showsDate(id int) bool {
	isDate, known := w.isDate[id]
	if known {
		return isDate
	}
	if style, err := w.GetStyle(id); err == nil && style.CustomNumFmt != nil {
		isDate = strings.ContainsAny(literalInFormat.ReplaceAllString(*style.CustomNumFmt, ""), "yYdD")
	} else if err == nil {
		isDate = slices.Contains(dateFormats, style.NumFmt)
	}
	w.isDate[id] = isDate
	return isDate
}
