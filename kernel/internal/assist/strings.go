package assist

import (
	"go/ast"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-kernel/assay/data"
	"github.com/assay-kernel/assay/kernel/internal/bindings"
	"github.com/assay-kernel/assay/kernel/internal/session"
	"github.com/assay-kernel/assay/stdlib/table"
)

// completeString offers what the function's parameter takes, going by its name.
func completeString(s *session.Session, source string, cursor int, open surroundings) Completion {
	start := open.quote + 1
	if open.afterImport {
		return Choose(named("module", bindings.Paths()), source, start, cursor)
	}
	at, _ := siteOf(s, source[:open.quote], open.quote, open.quote, `""`)
	function, parameter := at.argumentOf()
	known := namesInUse(s, at)

	var candidates []Match
	switch {
	case parameter == "condition":
		return completeCondition(known.tablesFor(function), source, start, cursor)
	case parameter == "source":
		candidates = append(named("data set", data.Names()), Paths(source[start:cursor])...)
	case parameter == "", parameter == "path":
		candidates = Paths(source[start:cursor])
	case function == "Figure":
		candidates = known.figures
	case function == "Table":
		candidates = known.tableNames
	case strings.HasPrefix(parameter, "column"):
		if strings.HasPrefix(source[start:cursor], "-") {
			start++ // sorts downwards
		}
		candidates = columnsOf(known.tablesFor(function))
	case parameter == "system", parameter == "a", parameter == "b":
		candidates = known.systems
	case parameter == "item":
		candidates = known.items
	case parameter == "selection":
		candidates = slices.Concat(known.systems, known.items)
	default:
		candidates = slices.Concat(columnsOf(known.tablesFor(function)), known.systems, Paths(source[start:cursor]))
	}
	return chooseText(candidates, source, start, cursor, source[open.quote])
}

// chooseText escapes names for the string that they go into. Failing a name
// that starts with what was typed, it offers those that contain it, since the
// names of systems often start with a date.
func chooseText(candidates []Match, source string, start, end int, quote byte) Completion {
	var writable []Match
	for _, candidate := range candidates {
		if quote == '"' {
			quoted := strconv.Quote(candidate.Text)
			candidate.Text = quoted[1 : len(quoted)-1]
		} else if strings.ContainsAny(candidate.Text, "`\n"+string(quote)) {
			continue
		}
		writable = append(writable, candidate)
	}
	found := Choose(writable, source, start, end)
	if typed := strings.ToLower(source[start:end]); len(found.Matches) == 0 {
		found.Matches = keep(writable, func(text string) bool { return strings.Contains(strings.ToLower(text), typed) })
	}
	return found
}

// openValue matches a condition that ends inside a quoted value.
var openValue = regexp.MustCompile(`^((?:[^"']|"[^"]*"|'[^']*')*)(["'])[^"']*$`)

// completeCondition offers columns, or in quotes the values of the last column.
func completeCondition(tables []*table.Table, source string, start, cursor int) Completion {
	parts := openValue.FindStringSubmatch(source[start:cursor])
	if parts == nil {
		word, _ := wordAround(source, cursor)
		return Choose(columnsOf(tables), source, word, cursor)
	}
	valueStart := start + len(parts[1]) + 1
	for _, word := range slices.Backward(strings.FieldsFunc(parts[1], func(r rune) bool { return !isNameRune(r) })) {
		for _, rows := range tables {
			if column, ok := rows.Lookup(word); ok {
				return chooseText(named("value", column.Levels()), source, valueStart, cursor, parts[2][0])
			}
		}
	}
	return Completion{Start: cursor, End: cursor}
}

// argumentOf names the function of assay's, and the parameter, that the site
// is passed to. Both are empty for any other site.
func (at site) argumentOf() (function, parameter string) {
	for _, parent := range at.parents {
		call, ok := parent.(*ast.CallExpr)
		if !ok {
			continue
		}
		name, _ := call.Fun.(*ast.Ident)
		if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
			name = selector.Sel
		}
		callee, _ := behindVerb(at.Info.Uses[name]).(*types.Func)
		index := slices.IndexFunc(call.Args, func(argument ast.Expr) bool { return argument.End() > at.node.Pos() })
		if callee == nil || !isOwn(callee.Pkg()) || callee.Signature().Params().Len() == 0 || index < 0 {
			break
		}
		parameters := callee.Signature().Params()
		return callee.Name(), parameters.At(min(index, parameters.Len()-1)).Name()
	}
	return "", ""
}

func columnsOf(tables []*table.Table) []Match {
	var columns []Match
	for _, rows := range tables {
		columns = append(columns, named("column", rows.Names())...)
	}
	return columns
}

func named(kind string, names []string) []Match {
	matches := make([]Match, len(names))
	for i, name := range names {
		matches[i] = Match{Text: name, Kind: kind}
	}
	return matches
}

// Paths offers the entries of the folder in which a partly typed path lies.
func Paths(typed string) []Match {
	folder, name := filepath.Split(typed)
	entries, _ := os.ReadDir(filepath.Clean(folder))
	var paths []string
	for _, entry := range entries {
		switch {
		case strings.HasPrefix(entry.Name(), ".") && !strings.HasPrefix(name, "."):
		case entry.IsDir():
			paths = append(paths, folder+entry.Name()+"/")
		default:
			paths = append(paths, folder+entry.Name())
		}
	}
	return named("path", paths)
}
