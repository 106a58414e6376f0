package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/assay-kernel/assay/data"
	"github.com/assay-kernel/assay/data/sample"
	"github.com/assay-kernel/assay/kernel/progressbar"
	"github.com/assay-kernel/assay/stdlib/card"
	"github.com/assay-kernel/assay/stdlib/formats"
	"github.com/assay-kernel/assay/stdlib/words"
)

func cardCommand() *cobra.Command {
	var (
		output  string
		load    formats.Options
		options card.Options
	)
	command := &cobra.Command{
		Use:   "card [DATA]",
		Short: "Say what a benchmark's scores can and cannot support",
		Long: `Make a benchmark's validity card, print its summary and save it in full.
DATA is a file, a folder, a glob, a URL, or a name from 'assay data list'.
The default, sample, is simulated and needs no network.`,
		Example: `  assay card
  assay card swe-bench-verified -o card.html
  assay card results.csv --rows items -o card.json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if _, err := card.IsFolder(output); err != nil {
				return usageError{err}
			}
			source := sample.Name
			if len(args) == 1 {
				source = args[0]
			}
			made, err := makeCard(command.Context(), source, load, options)
			if err != nil {
				return err
			}
			fmt.Fprintln(command.OutOrStdout(), made.Text())
			files, err := made.Save(output)
			if err != nil {
				return err
			}
			command.PrintErrf("\nSaved %s\n", words.List(files, len(files)))
			return nil
		},
	}
	flags := command.Flags()
	flags.StringVarP(&output, "output", "o", "validity-card", "where to save the card: a .html, .md or .json `path`, or a folder")
	flags.Uint64Var(&options.Seed, "seed", 0, "seed of the simulations behind the tests")
	addLoadFlags(command, &load)
	return command
}

func makeCard(ctx context.Context, source string, load formats.Options, options card.Options) (*card.Card, error) {
	ctx, stop := progressbar.OnTerminal(ctx, os.Stderr)
	defer stop()
	m, err := data.Open(ctx, source, load)
	if err != nil {
		return nil, err
	}
	if options, err = data.WithCompanions(ctx, m, options); err != nil {
		return nil, err
	}
	return card.Make(ctx, m, options)
}
