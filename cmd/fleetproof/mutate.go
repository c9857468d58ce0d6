package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/fleetproof/fleetproof/framework/mutate"
	"github.com/fleetproof/fleetproof/reports"
	"github.com/fleetproof/fleetproof/suites"
)

func mutateCommand() *cobra.Command {
	var request suites.Request
	var options mutate.Options
	command := &cobra.Command{
		Use:   "mutate",
		Short: "Give the subject each of a contract's mutants, and check that a cell catches it",
		Long: "Give the subject each of a contract's mutants, and check that a cell catches it.\n\n" +
			"Exit code 1: a mutant survived. 2: the run could not tell, or caught none. 0: neither.",
		Args: cobra.NoArgs,
	}
	bindSubject(command, &request)
	command.Flags().StringVar(&options.Only, "only", "", "only the mutants whose CLAUSE.name starts with this `text`")
	command.Flags().IntVar(&request.Parallel, "parallel", 0, "use `N` workers, each with its own clusters and copy of the subject (default 1)")
	command.RunE = func(command *cobra.Command, _ []string) (err error) {
		if options.Run, err = request.Options(); err != nil {
			return err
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
		switch {
		case counts[mutate.Survived] > 0:
			return exitCode(reports.ExitFailed)
		case counts[mutate.Error] > 0 || counts[mutate.Caught] == 0:
			return exitCode(reports.ExitUnknown)
		}
		return nil
	}
	return command
}
