package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/assay-kernel/assay/dsl"
	"github.com/assay-kernel/assay/harness"
	"github.com/assay-kernel/assay/kernel/progressbar"
	"github.com/assay-kernel/assay/stdlib/words"
)

func harnessCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "harness",
		Short: "Grade patches in containers, and test the grader",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return usagef("name what to do: eval, regrade, probe, mine, agent or review")
		},
	}
	command.AddCommand(evalCommand(), regradeCommand(), probeCommand(), mineCommand(), agentCommand(), reviewCommand())
	command.SetGlobalNormalizationFunc(ownSpelling)
	return command
}

// harnessCall is what the harness's commands share: tasks in, a result out.
type harnessCall struct {
	tasks, output string
	items         []string
	load          dsl.TasksOptions
	options       harness.Options
	reports       reportFlags
}

func evalCommand() *cobra.Command {
	var (
		call        harnessCall
		predictions []string
		gold        bool
		rewrite     bool
	)
	command := &cobra.Command{
		Use:   "eval --tasks T --predictions P",
		Short: "Grade patches as SWE-bench does, and strictly",
		Long: `Apply each patch in a new container, run its task's tests and grade them.
Results are kept as they come, so the same command resumes after an interruption.
The exit status is 1 if any attempt ended in a harness error.
The flags of SWE-bench's own harness are accepted too.`,
		Example: `  assay harness eval --tasks sample --predictions gold
  assay harness eval --tasks swe-bench-verified --predictions run.jsonl -o results.parquet
  assay harness eval --dataset_name SWE-bench/SWE-bench_Verified --predictions_path gold --run_id first`,
		RunE: func(command *cobra.Command, args []string) error {
			if gold {
				predictions = append(predictions, "gold")
			}
			if err := call.check(args); err != nil {
				return err
			}
			switch {
			case rewrite && call.reports.runID == "":
				return usagef("--rewrite_reports needs the --run_id whose logs to read")
			case !rewrite && len(predictions) == 0:
				return usagef("--predictions is missing; give a file, or gold")
			}
			return call.run(command, func(verbs *dsl.Env, tasks *dsl.TaskSet) any {
				if rewrite {
					return tasks.Regrade(filepath.Join(call.reports.folder, "logs", "run_evaluation", call.reports.runID))
				}
				return verbs.Evaluate(tasks, predictions, call.options)
			})
		},
	}
	flags := command.Flags()
	call.taskFlags(flags, "a result as .json, .html, .md or .txt, or responses as .parquet or .csv")
	call.containerFlags(flags)
	call.runsFlag(flags, "to run each patch (default 1)")
	call.reports.add(flags)
	flags.StringArrayVarP(&predictions, "predictions", "p", nil, "a `file` of patches, or gold; may be repeated")
	flags.BoolVar(&gold, "gold", false, "grade the gold patches")
	flags.BoolVar(&call.options.SkipStrict, "skip-strict", false, "do not look for tampering")
	officialFlags(flags, &rewrite)
	return command
}

func regradeCommand() *cobra.Command {
	var call harnessCall
	command := &cobra.Command{
		Use:   "regrade --tasks T [--item ID] LOG",
		Short: "Grade saved logs again, without Docker",
		Long:  "LOG is what one item's tests printed, or a run's folder of SYSTEM/ITEM/test_output.txt.",
		Example: `  assay harness regrade --tasks swe-bench-verified --item django__django-11179 eval.log
  assay harness regrade --tasks swe-bench-verified logs/run_evaluation/first`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if err := call.check(nil); err != nil {
				return err
			}
			return call.run(command, func(_ *dsl.Env, tasks *dsl.TaskSet) any { return tasks.Regrade(args[0]) })
		},
	}
	call.taskFlags(command.Flags(), "a result as .json, .html, .md or .txt, or responses as .parquet or .csv")
	call.reports.add(command.Flags())
	return command
}

func probeCommand() *cobra.Command {
	var call harnessCall
	command := &cobra.Command{
		Use:   "probe --tasks T",
		Short: "Find out whether each item's grader can be trusted",
		Long: `Run each item's gold patch several times, no patch, patches that only tamper and
gold with a hunk left out, and search the image's git history for the fix.
The exit status is 0 whatever is found.`,
		Example: "  assay harness probe --tasks sample -o probes.json",
		RunE: func(command *cobra.Command, args []string) error {
			if err := call.check(args); err != nil {
				return err
			}
			return call.run(command, func(verbs *dsl.Env, tasks *dsl.TaskSet) any {
				return verbs.Probe(tasks, dsl.ProbeOptions{Runs: call.options.Runs, Containers: call.options.Containers})
			})
		},
	}
	call.taskFlags(command.Flags(), "a result as .json, .html, .md or .txt, or its items as .parquet or .csv")
	call.containerFlags(command.Flags())
	call.runsFlag(command.Flags(), "to run each gold patch (default 5)")
	return command
}

var (
	resultFormats = []string{".json", ".html", ".md", ".txt"}
	tableFormats  = []string{".parquet", ".csv"}
)

// check refuses now what would fail after hours of work. As with SWE-bench's
// harness, bare arguments are the data set and further ids.
func (c *harnessCall) check(args []string) error {
	if c.tasks == "" && len(args) > 0 {
		c.tasks, args = args[0], args[1:]
	}
	formats := slices.Concat(resultFormats, tableFormats)
	switch {
	case c.tasks == "":
		return usagef("--tasks is missing; give a file, or a catalogue name such as sample")
	case len(args) > 0 && len(c.items) == 0:
		return usagef("unexpected argument %q", args[0])
	case c.output != "" && !hasExtension(c.output, formats):
		return usagef("cannot write %s; the formats are %s", c.output, words.List(formats, len(formats)))
	}
	c.items = append(c.items, args...)
	if err := c.options.Check(); err != nil {
		return usageError{err}
	}
	if err := harness.CheckRunID(c.reports.runID); err != nil && c.reports.runID != "" {
		return usageError{err}
	}
	return nil
}

func hasExtension(path string, extensions []string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}

// untilInterrupted does work that resumes. The work prints its result with show.
func untilInterrupted(command *cobra.Command, work func(verbs *dsl.Env, show func(result any))) error {
	ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second interrupt does not wait for the containers to be removed.
	context.AfterFunc(ctx, stop)
	ctx, erase := progressbar.OnTerminal(ctx, os.Stderr)
	defer erase()
	err := dsl.Try(func() {
		work(dsl.NewEnv(func() context.Context { return ctx }), func(result any) {
			erase()
			fmt.Fprintln(command.OutOrStdout(), result)
		})
	})
	if err != nil && ctx.Err() != nil {
		return errors.New("interrupted; what was finished is kept, and the same command resumes")
	}
	return err
}

// run does the work on the tasks, and prints and saves its result.
func (c *harnessCall) run(command *cobra.Command, work func(*dsl.Env, *dsl.TaskSet) any) error {
	var result any
	err := untilInterrupted(command, func(verbs *dsl.Env, show func(any)) {
		tasks := verbs.Tasks(c.tasks, c.load)
		if len(c.items) > 0 {
			tasks = tasks.Only(c.items)
		}
		result = work(verbs, tasks)
		show(result)
		for _, saved := range c.save(verbs, result) {
			command.PrintErrln(saved)
		}
	})
	return cmp.Or(err, failures(result))
}

// failures is an error if part of the work could not be done.
func failures(result any) error {
	var errored dsl.Figure
	noun, kind := "attempt", "a harness error"
	switch result := result.(type) {
	case *dsl.Evaluation:
		errored = result.Figure("errors")
	case *dsl.AgentRuns:
		errored = result.Figure("errors")
	case *dsl.Mined:
		errored, noun = result.Figure("errors"), "commit"
	case *dsl.Reviewed:
		errored, noun, kind = result.Figure("errors"), "review", "an error"
	}
	if errored.Estimate == 0 {
		return nil
	}
	return fmt.Errorf("%s ended in %s; mend the cause in the warning, and the same command tries again", words.Count(int(errored.Estimate), noun), kind)
}

func (c *harnessCall) save(verbs *dsl.Env, result any) (saved []dsl.Saved) {
	var rows any
	switch result := result.(type) {
	case *dsl.Probes:
		rows = result.Items()
	case *dsl.AgentRuns:
		rows = result.Responses()
	case *dsl.Reviewed:
		rows = result.Reviews()
	case *dsl.Evaluation:
		rows = result.Responses()
		if c.reports.runID != "" {
			saved = append(saved, result.SaveReports(c.reports.folder, c.reports.runID))
		}
	}
	if hasExtension(c.output, tableFormats) {
		result = rows
	}
	if c.output != "" {
		saved = append(saved, verbs.Save(result, c.output))
	}
	return saved
}
