package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/assay-kernel/assay/data"
	"github.com/assay-kernel/assay/kernel/progressbar"
	"github.com/assay-kernel/assay/stdlib/describe"
	"github.com/assay-kernel/assay/stdlib/formats"
	"github.com/assay-kernel/assay/stdlib/words"
)

func dataCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "data",
		Short: "List and download public results, and convert files",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return usagef("data needs a command: list, pull or convert") },
	}
	command.AddCommand(dataListCommand(), dataPullCommand(), dataConvertCommand())
	return command
}

func dataListCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the results that load by name, with their makers and licences",
		Args:  cobra.NoArgs,
		Run: func(command *cobra.Command, _ []string) {
			columns := data.List().Columns()
			name, kind, about, credit, work := columns[0], columns[1], columns[2], columns[3], columns[4]
			for row := range name.Len() {
				fmt.Fprintf(command.OutOrStdout(), "%s (%s)\n", name.Text(row), kind.Text(row))
				if work.Text(row) != "" {
					fmt.Fprintln(command.OutOrStdout(), words.Hang("    Work: ", work.Text(row)))
				}
				fmt.Fprintln(command.OutOrStdout(), words.Hang("    ", about.Text(row)+". "+credit.Text(row)))
			}
		},
	}
}

func dataPullCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "pull NAME...",
		Short:   "Download catalogue entries, so that they load with no network",
		Example: "  assay data pull swe-bench-verified terminal-bench-2",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, names []string) error {
			for _, name := range names {
				ctx, stop := progressbar.OnTerminal(command.Context(), os.Stderr)
				paths, err := data.Pull(ctx, name)
				if stop(); err != nil {
					return err
				}
				if len(paths) == 0 {
					fmt.Fprintf(command.OutOrStdout(), "%s is built in\n", name)
				} else {
					fmt.Fprintf(command.OutOrStdout(), "%s: %s checked and in the cache\n", name, words.Count(len(paths), "file"))
				}
			}
			return nil
		},
	}
}

func dataConvertCommand() *cobra.Command {
	var (
		output string
		wide   bool
		load   formats.Options
	)
	command := &cobra.Command{
		Use:   "convert DATA -o OUT.parquet",
		Short: "Save any results that assay reads as one long table",
		Long: `Read DATA, say how it was understood, and save it as Parquet, CSV or Excel.
DATA is a catalogue name, a file, a folder, a glob in quotes, or a URL.`,
		Example: `  assay data convert jobs/ -o results.parquet
  assay data convert 'logs/**/*.eval' -o results.csv`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if !hasExtension(output, []string{".parquet", ".csv", ".xlsx"}) {
				return usagef("-o must name a .parquet, .csv or .xlsx file")
			}
			if sameFile(args[0], output) {
				return usagef("-o names the file that is being read; choose another name")
			}
			ctx, stop := progressbar.OnTerminal(command.Context(), os.Stderr)
			m, err := data.Open(ctx, args[0], load)
			if stop(); err != nil {
				return err
			}
			write := formats.Write
			if wide {
				write = formats.WriteWide
			}
			if err := write(command.Context(), m, output); err != nil {
				return err
			}
			fmt.Fprintln(command.OutOrStdout(), describe.Summarise(m).Brief().Text())
			command.PrintErrf("\nSaved %s\n", output)
			return nil
		},
	}
	command.Flags().StringVarP(&output, "output", "o", "", "the .parquet, .csv or .xlsx `file` to write")
	command.Flags().BoolVar(&wide, "wide", false, "write a row for each system and a column for each item")
	addLoadFlags(command, &load)
	return command
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// addLoadFlags gives a flag to each option. Errors name the options, so the
// help does too.
func addLoadFlags(command *cobra.Command, load *formats.Options) {
	flags := command.Flags()
	flags.StringVar(&load.Rows, "rows", "", "what the rows of a wide table are: `systems or items` (LoadOptions.Rows)")
	flags.StringVar(&load.System, "system", "", "the `column` of a long table that names the system (LoadOptions.System)")
	flags.StringVar(&load.Item, "item", "", "the `column` of a long table that names the item (LoadOptions.Item)")
	flags.StringVar(&load.Score, "score", "", "the `column`, scorer or metric that holds the score (LoadOptions.Score)")
	flags.Float64Var(&load.OutOf, "out-of", 0, "the full `mark`, where scores do not run from 0 to 1 (LoadOptions.OutOf)")
	flags.StringArrayVar(&load.Metadata, "metadata-column", nil, "a `column` of a wide table that holds no scores (LoadOptions.Metadata)")
	flags.StringVar(&load.Part, "part", "", "the `name` of the sheet, list, board, benchmark or filter to read (LoadOptions.Part)")
	flags.BoolVar(&load.RepeatsAsRuns, "repeats-as-runs", false, "read a second result for a system and item as another run (LoadOptions.RepeatsAsRuns)")
	flags.Func("items", "a `file` with every item id of the benchmark: one to a line, or a table of items (LoadOptions.Items)", func(path string) error {
		ids, err := formats.ReadItems(context.Background(), path)
		load.Items = append(load.Items, ids...)
		return err
	})
	flags.StringVar(&load.Missing, "missing", "", "how to count what has no score: `failed or apart` (LoadOptions.Missing)")
	flags.StringVar(&load.Name, "name", "", "the `name` of the system, where there is only one (LoadOptions.Name)")
	flags.StringArrayVar(&load.Join, "join", nil, "a `file` of metadata about the items or the systems (LoadOptions.Join)")
}
