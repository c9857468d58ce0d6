package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fleetproof/fleetproof/framework/mutate"
	"github.com/fleetproof/fleetproof/reports"
)

// runDerived is mutate --derive.
func runDerived(command *cobra.Command, options mutate.DeriveOptions) error {
	options.Progress = func(result mutate.Derived) {
		switch result.Outcome {
		case mutate.Caught:
			say(command, "%-9s %s: %s in %s\n", result.Outcome, reports.Printable(result.Description), result.Cell.Failures[0].Clause, cellOf(result))
		case mutate.Error:
			line, _, _ := strings.Cut(result.Cell.Message, "\n")
			say(command, "%-9s %s\n", result.Outcome, reports.Printable(result.Description+": in "+cellOf(result)+", "+line))
		case mutate.Survived:
			say(command, "%-9s %s\n", result.Outcome, reports.Printable(result.Description))
		}
	}
	results, possible, err := mutate.Derive(command.Context(), options)
	if err != nil {
		return err
	}
	counts := map[mutate.Outcome]int{}
	for _, result := range results {
		if counts[result.Outcome]++; result.Outcome != mutate.Survived {
			continue
		}
		if counts[mutate.Survived] == 1 {
			say(command, "\nNo check saw these. Each has the key that makes it one of the contract's mutants.\n")
		}
		say(command, "  %s (tried in %d of the %d cells that write it, such as %s)\n    %s\n",
			reports.Printable(result.Description), result.Tried, result.Cells, cellOf(result), reports.Printable(result.YAML))
	}
	if skipped := counts[mutate.Unsupported]; skipped > 0 {
		i := slices.IndexFunc(results, func(result mutate.Derived) bool { return result.Outcome == mutate.Unsupported })
		say(command, "\nSkipped %d that took no effect, such as: %s", skipped, reports.Printable(results[i].Description+" ("+results[i].Reason+")"))
	}
	say(command, "\n%d of %d derived mutants caught; seed %d chose them from %d\n", counts[mutate.Caught], len(results)-counts[mutate.Unsupported], options.Seed, possible)
	return mutantsExit(counts)
}

func cellOf(result mutate.Derived) string {
	id, _, _ := strings.Cut(result.Cell.ID, "+")
	return id
}
