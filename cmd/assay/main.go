// Command assay tells whether a coding benchmark's scores mean what people
// take them to mean.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/assay-kernel/assay/stdlib/version"
)

const (
	exitFailed = 1
	exitUsage  = 2
)

func main() {
	os.Exit(execute(rootCommand()))
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "assay",
		Short:         "Tell whether a coding benchmark's scores mean what people take them to mean",
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate(versionLine())
	root.AddCommand(
		cardCommand(),
		verifyCommand(),
		dataCommand(),
		harnessCommand(),
		runCommand(),
		installCommand(),
		kernelCommand(),
		labCommand(),
		exercisesCommand(),
		doctorCommand(),
		versionCommand(),
	)
	addCompletions(root)
	return root
}

// usageError marks a wrong command line that only shows once a command runs.
type usageError struct{ error }

func usagef(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

// execute runs the command line and returns the exit status.
func execute(root *cobra.Command) int {
	// Cobra checks names, flags and arguments before this hook, so an error
	// without it is wrong usage.
	started := false
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }

	command, err := root.ExecuteC()
	switch {
	case err == nil:
		return 0
	case !started || errors.As(err, &usageError{}):
		root.PrintErrf("assay: %v; see '%s --help'\n", err, command.CommandPath())
		return exitUsage
	default:
		root.PrintErrf("assay: %v\n", err)
		return exitFailed
	}
}
