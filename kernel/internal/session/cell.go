package session

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"slices"
	"strings"
)

// cellFunction names the function that holds a cell's statements.
const cellFunction = "ˑcell"

// A cell is a notebook cell parsed as two Go files. Each is the cell's text
// with the other's part blanked out, so lines and columns are the cell's own.
type cell struct {
	declarations *ast.File // imports, constants, types and functions
	statements   *ast.File // the rest, as the body of cellFunction

	spans                              []span
	declarationsStart, statementsStart token.Pos // of the cell's first byte
}

func (c *cell) body() *ast.BlockStmt {
	return c.statements.Decls[0].(*ast.FuncDecl).Body
}

func (c *cell) pos(offset int) token.Pos {
	for _, s := range c.spans {
		if s.kind == declarationSpan && s.start <= offset && offset <= s.end {
			return c.declarationsStart + token.Pos(offset)
		}
	}
	return c.statementsStart + token.Pos(offset)
}

// parseCell returns as much of the cell as parses, and any syntax errors as a
// [scanner.ErrorList].
func parseCell(fset *token.FileSet, name, source string) (*cell, error) {
	c := &cell{spans: split(source)}
	var failures scanner.ErrorList
	parse := func(opening, text, closing string) (*ast.File, token.Pos) {
		opening = "package main;" + opening + "/*line " + name + ":1:1*/"
		file, err := parser.ParseFile(fset, "", opening+text+closing, parser.SkipObjectResolution|parser.ParseComments)
		var list scanner.ErrorList
		if errors.As(err, &list) {
			failures = append(failures, list...)
		}
		return file, file.FileStart + token.Pos(len(opening))
	}
	declarations, statements := separate(source, c.spans)
	c.declarations, c.declarationsStart = parse("", declarations, "")
	c.statements, c.statementsStart = parse("func "+cellFunction+"() {", statements, "\n}")
	// Imports may stand anywhere in a cell.
	failures = slices.DeleteFunc(failures, func(e *scanner.Error) bool {
		return strings.HasPrefix(e.Msg, "imports must appear before")
	})
	failures.Sort()
	return c, failures.Err()
}

func separate(source string, spans []span) (declarations, statements string) {
	blank := []byte(source)
	for i, b := range blank {
		if b != '\n' {
			blank[i] = ' '
		}
	}
	declared, rest := slices.Clone(blank), []byte(source)
	for _, s := range spans {
		if s.kind == declarationSpan {
			copy(declared[s.start:], source[s.start:s.end])
		}
		if s.kind != statementSpan {
			copy(rest[s.start:], blank[s.start:s.end])
		}
	}
	return string(declared), string(rest)
}
