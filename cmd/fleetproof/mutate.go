package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fleetproof/fleetproof/framework/mutate"
	"github.com/fleetproof/fleetproof/reports"
	"github.com/fleetproof/fleetproof/suites"
)

func mutateCommand() *cobra.Command {
	var request suites.Request
	var options mutate.Options
	var derive bool
	var derived mutate.DeriveOptions
	command := &cobra.Command{
		Use:   "mutate",
		Short: "Give the subject each of a contract's mutants, and check that a cell catches it",
		Long: "Give the subject each of a contract's mutants, and check that a cell catches it.\n" +
			"With --derive, the mutants are made from what the subject writes in the cells that pass.\n\n" +
			"Exit code 1: a mutant survived. 2: the run could not tell, or caught none. 0: neither.",
		Args: cobra.NoArgs,
	}
	bindSubject(command, &request)
	command.Flags().StringVar(&options.Only, "only", "", "only the mutants of this clause, or the one with this CLAUSE.name as its `id`")
	command.Flags().IntVar(&request.Parallel, "parallel", 0, "use `N` workers, each with its own clusters and copy of the subject (default 1)")
	flags := command.Flags()
	flags.BoolVar(&derive, "derive", false, "derive the mutants from the subject's writes, in place of the contract's")
	flags.IntVar(&derived.Max, "max", 20, "with --derive, judge at most `N` mutants")
	flags.Uint64Var(&derived.Seed, "seed", 1, "with --derive, the `seed` that chooses them")
	flags.IntVar(&derived.Tries, "tries", 3, "with --derive, give each mutant at most `N` runs")
	flags.StringArrayVar(&request.Filter.Cells, "cell", nil, "with --derive, only this cell, or every cell of this scenario, by `id` (repeatable)")
	flags.StringVar(&request.Filter.Label, "label-filter", "", "with --derive, only the cells that match this Ginkgo label `expression`")
	command.MarkFlagsMutuallyExclusive("derive", "only")
	command.RunE = func(command *cobra.Command, _ []string) (err error) {
		if !derive && slices.ContainsFunc([]string{"max", "seed", "tries", "cell", "label-filter"}, flags.Changed) {
			return errors.New("--max, --seed, --tries, --cell and --label-filter go with --derive")
		}
		if options.Run, err = request.Options(); err != nil {
			return err
		}
		if derived.Run, derived.Workers = options.Run, request.Parallel; derive {
			return runDerived(command, derived)
		}
		options.Workers = request.Parallel
		results, uncovered, err := mutate.Run(command.Context(), options)
		if err != nil {
			return err
		}
		counts := map[mutate.Outcome]int{}
		for _, result := range results {
			counts[result.Outcome]++
			say(command, "%-11s %s in %s\n", result.Outcome, result.Mutant.ID(), result.Mutant.Cell)
			if result.Outcome == mutate.Unsupported {
				say(command, "  %s\n", reports.Printable(result.Reason))
			} else if result.Outcome != mutate.Caught {
				say(command, "  %s\n  %s", result.Reason, result.Cell.Explain())
			}
		}
		if len(uncovered) > 0 {
			say(command, "These clauses have no mutant in YAML: %s\n", strings.Join(uncovered, ", "))
		}
		say(command, "%d of %d mutants caught\n", counts[mutate.Caught], len(results))
		return mutantsExit(counts)
	}
	return command
}

func mutantsExit(counts map[mutate.Outcome]int) error {
	switch {
	case counts[mutate.Survived] > 0:
		return exitCode(reports.ExitFailed)
	case counts[mutate.Error] > 0 || counts[mutate.Caught] == 0:
		return exitCode(reports.ExitUnknown)
	}
	return nil
}
