// Package kernel has no code of its own. The packages below it run Go cells for
// Jupyter, scripts, card folders and the course.
package kernel

// The reference is made from the other two, so it comes last.
//go:generate go -C internal/bindings run ./generate
//go:generate go -C internal/assist run ./generate
//go:generate go run ./internal/assist/reference ../docs/reference.md
