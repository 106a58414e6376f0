package main

import (
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/assay-kernel/assay/kernel/course/handout"
	"github.com/assay-kernel/assay/kernel/course/marking"
	"github.com/assay-kernel/assay/kernel/notebook"
	"github.com/assay-kernel/assay/stdlib/words"
)

func exercisesCommand() *cobra.Command {
	var options handout.Options
	command := &cobra.Command{
		Use:   "exercises DIR",
		Short: "Hand out the course's notebooks, or mark one",
		Long: `Write the exercise notebooks to DIR. Their data is simulated from the student's name, so
each student has other answers. A file that is already there is left as it is.`,
		Example: `  assay exercises course --student ada
  assay exercises check course/01-scores.ipynb
  assay exercises teacher --solved`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if strings.TrimSpace(options.Student) == "" {
				return errNoName
			}
			if notebook.IsNotebookName(args[0]) {
				return usagef("DIR must be a folder; to mark a notebook, use 'assay exercises check %s'", args[0])
			}
			made, kept, err := handout.Write(args[0], options)
			if err != nil {
				return err
			}
			for _, path := range made {
				fmt.Fprintln(command.OutOrStdout(), path)
			}
			if len(kept) > 0 {
				command.PrintErrf("Kept %s already there; delete one to get a new copy.\n", words.Count(len(kept), "file"))
			}
			if len(made) > 0 && !options.Solved {
				command.PrintErrln("To begin, run 'assay install', and open the first one in Jupyter.")
			}
			return nil
		},
	}
	command.Flags().StringVar(&options.Student, "student", handout.Anyone, "the `name` or number that seeds the data; a student can also type it into the notebook")
	command.Flags().BoolVar(&options.Solved, "solved", false, "write a teacher's folder for nbgrader, with the solutions")
	command.AddCommand(exercisesCheckCommand(), &cobra.Command{
		Use: "worker", Hidden: true, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return marking.Serve() },
	})
	return command
}

var errNoName = usagef("--student needs a name or a number")

func exercisesCheckCommand() *cobra.Command {
	var (
		options marking.Options
		output  string
	)
	command := &cobra.Command{
		Use:   "check NOTEBOOK",
		Short: "Run a student's notebook, and mark it",
		Long: `Give points and a hint for each question, and exit with 0 only for full marks.
The checks are assay's own, so editing those in the notebook earns nothing.

This runs the student's code with your rights. Mark strangers' work in a container.`,
		Example: "  assay exercises check handed-in/ada/01-scores.ipynb --student ada -o marks.json",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			switch {
			case command.Flags().Changed("student") && strings.TrimSpace(options.Student) == "":
				return errNoName
			case options.Timeout <= 0 || options.Timeout > time.Hour:
				return usagef("--timeout must be over 0 and at most 1h, as in 30s")
			}
			book, err := notebook.Read(args[0])
			if err != nil {
				return err
			}
			program, err := os.Executable()
			if err != nil {
				return err
			}
			options.Worker = []string{program, "exercises", "worker"}
			ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			sheet, err := marking.Mark(ctx, book, options)
			if err != nil {
				return fmt.Errorf("cannot mark %s: %w", args[0], err)
			}
			fmt.Fprintln(command.OutOrStdout(), sheet)
			if output != "" {
				if err := sheet.Report().Save(output); err != nil {
					return err
				}
			}
			if earned, possible := sheet.Points(); earned < possible {
				return fmt.Errorf("%s short of full marks", words.Count(possible-earned, "point"))
			}
			return nil
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.Student, "student", "", "give no points unless the notebook uses the data of this `name`")
	flags.DurationVar(&options.Timeout, "timeout", 30*time.Second, "the limit for each cell; the whole notebook gets ten times as long")
	flags.StringVarP(&output, "output", "o", "", "also save the marks to this .json, .html or .md `file`")
	return command
}
