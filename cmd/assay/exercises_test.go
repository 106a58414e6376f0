package main

import (
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/assay-kernel/assay/stdlib/testenv"
)

func TestNbgraderHandsOutAndMarks(t *testing.T) {
	testenv.Program(t, "nbgrader")
	testscript.Run(t, testscript.Params{
		Files: []string{filepath.Join("testdata", "nbgrader", "autograde.txtar")},
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir)
			return nil
		},
	})
}
