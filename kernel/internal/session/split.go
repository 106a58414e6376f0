package session

import (
	"go/scanner"
	"go/token"
	"strings"
)

type spanKind int

const (
	statementSpan spanKind = iota
	declarationSpan
	packageSpan // a pasted package clause, which is ignored
)

// A span is the byte range of one top-level declaration or statement.
type span struct {
	kind       spanKind
	start, end int
}

type lexeme struct {
	token  token.Token
	offset int
	text   string
}

// scan returns the tokens of source and the scanner's complaints.
func scan(source string) (lexemes []lexeme, complaints []string) {
	file := token.NewFileSet().AddFile("", -1, len(source))
	var s scanner.Scanner
	s.Init(file, []byte(source), func(_ token.Position, message string) {
		complaints = append(complaints, message)
	}, 0)
	for {
		pos, tok, text := s.Scan()
		if tok == token.EOF {
			return lexemes, complaints
		}
		lexemes = append(lexemes, lexeme{tok, file.Offset(pos), text})
	}
}

func nesting(tok token.Token) int {
	switch tok {
	case token.LPAREN, token.LBRACK, token.LBRACE:
		return 1
	case token.RPAREN, token.RBRACK, token.RBRACE:
		return -1
	}
	return 0
}

// split cuts a cell at the semicolons outside all brackets. That also cuts the
// header of a for or an if, but every piece of it is classed as a statement.
func split(source string) []span {
	lexemes, _ := scan(source)
	var spans []span
	first, depth := 0, 0
	for i, l := range lexemes {
		depth += nesting(l.token)
		end := len(source)
		switch {
		case l.token == token.SEMICOLON && depth <= 0:
			end = l.offset + strings.Count(l.text, ";")
		case i < len(lexemes)-1:
			continue
		}
		spans = append(spans, span{classify(lexemes[first : i+1]), lexemes[first].offset, end})
		first = i + 1
	}
	return spans
}

func classify(lexemes []lexeme) spanKind {
	switch lexemes[0].token {
	case token.PACKAGE:
		return packageSpan
	case token.IMPORT, token.CONST, token.TYPE:
		return declarationSpan
	case token.FUNC:
		if declaresFunction(lexemes[1:]) {
			return declarationSpan
		}
	}
	return statementSpan
}

// declaresFunction tells a declaration from a function literal by what follows
// the keyword: a name, or a receiver, a name and an opening parenthesis.
func declaresFunction(lexemes []lexeme) bool {
	if len(lexemes) > 0 && lexemes[0].token == token.IDENT {
		return true
	}
	depth := 0
	for i, l := range lexemes {
		if depth += nesting(l.token); depth == 0 {
			rest := lexemes[i+1:]
			return len(rest) > 1 && rest[0].token == token.IDENT && rest[1].token == token.LPAREN
		}
	}
	return false
}
