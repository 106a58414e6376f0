package server

import (
	"context"
	"runtime"
	"strings"
	"unicode/utf8"

	"github.com/assay-kernel/assay/kernel/display"
	"github.com/assay-kernel/assay/kernel/internal/repl"
	"github.com/assay-kernel/assay/kernel/internal/session"
	"github.com/assay-kernel/assay/kernel/internal/wire"
	"github.com/assay-kernel/assay/kernel/kernelspec"
	"github.com/assay-kernel/assay/stdlib/version"
)

func (s *server) answerShell(ctx context.Context, request *wire.Message) (object, error) {
	switch request.Type {
	case "execute_request":
		return withContent(request, func(cell executeRequest) object { return s.execute(ctx, request, cell) })
	case "complete_request":
		return withContent(request, s.complete)
	case "inspect_request":
		return withContent(request, s.inspect)
	case "is_complete_request":
		return withContent(request, s.isComplete)
	case "history_request":
		return object{"history": []any{}}, nil
	case "comm_info_request":
		return object{"comms": object{}}, nil
	case "comm_open":
		// There are no comm targets, and the protocol says to close at once.
		return withContent(request, func(comm object) object {
			s.publish(request, "comm_close", object{"comm_id": comm["comm_id"], "data": object{}})
			return nil
		})
	default:
		return s.answerControl(ctx, request) // older clients send these on the shell
	}
}

func (s *server) answerControl(_ context.Context, request *wire.Message) (object, error) {
	switch request.Type {
	case "kernel_info_request":
		return kernelInfo(), nil
	case "interrupt_request":
		s.running.interrupt()
		return object{}, nil
	case "shutdown_request":
		return withContent(request, func(shutdown struct{ Restart bool }) object {
			s.shutDown()
			return object{"restart": shutdown.Restart}
		})
	default:
		return nil, nil
	}
}

func kernelInfo() object {
	language := kernelspec.LanguageInfo()
	language["version"] = strings.TrimPrefix(runtime.Version(), "go")
	return object{
		"protocol_version":       wire.ProtocolVersion,
		"implementation":         kernelspec.Name,
		"implementation_version": version.String(),
		"language_info":          language,
		"banner":                 "assay: Go, with verbs for checking benchmarks. Type ? for the verbs and %help for the commands.",
		"help_links":             []any{},
	}
}

// codeAtCursor counts the cursor in characters, as the protocol does.
type codeAtCursor struct {
	Code   string `json:"code"`
	Cursor int    `json:"cursor_pos"`
}

func (c codeAtCursor) byteOffset() int {
	characters := 0
	for offset := range c.Code {
		if characters >= c.Cursor {
			return offset
		}
		characters++
	}
	return len(c.Code)
}

func (s *server) complete(at codeAtCursor) object {
	found := s.repl.Complete(at.Code, at.byteOffset())
	start, end := utf8.RuneCountInString(at.Code[:found.Start]), utf8.RuneCountInString(at.Code[:found.End])
	matches, details := []string{}, []object{}
	for _, match := range found.Matches {
		matches = append(matches, match.Text)
		details = append(details, object{"start": start, "end": end, "text": match.Text, "type": match.Kind, "signature": match.Detail})
	}
	return object{"matches": matches, "cursor_start": start, "cursor_end": end, "metadata": object{"_jupyter_types_experimental": details}}
}

func (s *server) inspect(at codeAtCursor) object {
	forms := object{}
	text, found := s.repl.Inspect(at.Code, at.byteOffset())
	if found {
		forms[display.MIMETypeText] = text
	}
	return object{"found": found, "data": forms, "metadata": object{}}
}

func (s *server) isComplete(typed struct{ Code string }) object {
	status := repl.Completeness(typed.Code)
	if status == session.IsIncomplete {
		return object{"status": status, "indent": "\t"}
	}
	return object{"status": status}
}
