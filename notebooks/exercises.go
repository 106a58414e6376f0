package notebooks

import "embed"

//go:generate go run ../kernel/course/handout/generate

// Solved holds the exercises with their solutions, from which the students'
// copies in [Files] are made, and nbgrader's settings.
//
//go:embed exercises/*.go.txt exercises/nbgrader_config.py
var Solved embed.FS
