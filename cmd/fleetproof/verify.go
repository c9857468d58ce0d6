package main

import (
	"errors"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/fleetproof/fleetproof/reports"
	"github.com/fleetproof/fleetproof/suites"
)

func bindSubject(command *cobra.Command, request *suites.Request) {
	flags := command.Flags()
	flags.StringVar(&request.Subject, "subject", suites.DefaultSubject, "a subject `file`, or one of "+strings.Join(suites.BundledSubjects(), ", "))
	flags.StringVar(&request.CRDs, "crds", "", "a `folder` of CRDs to test in place of the subject's")
	flags.StringArrayVar(&request.Filter.Contracts, "contract", nil, "only this `contract` (repeatable)")
	flags.StringVar(&request.Backend, "backend", suites.DefaultBackend, "where clusters come from")
	request.Progress = command.ErrOrStderr()
}

func bindFilter(command *cobra.Command, request *suites.Request) {
	flags := command.Flags()
	flags.StringVar(&request.Filter.Label, "label-filter", "", "only the cells that match this Ginkgo label `expression`")
	flags.StringArrayVar(&request.Filter.Cells, "cell", nil, "only this cell, or every cell of this scenario, by `id` (repeatable)")
	flags.StringArrayVar(&request.Filter.Scenarios, "scenario", nil, "the scenarios in this `file`, in place of the bundled ones (repeatable)")
	flags.BoolVar(&request.Slow, "slow", false, "include cells that wait minutes for one of the subject's timers")
}

func verifyCommand() *cobra.Command {
	var request suites.Request
	var workers int
	command := &cobra.Command{
		Use:   "verify",
		Short: "Run the contracts against a subject and write a report",
		Long: "Run the contracts against a subject and write a report.\n\n" +
			"Exit code 1: a cell failed or a known gap closed. 2: the run could not tell. 0: neither.",
		Args: cobra.NoArgs,
	}
	bindSubject(command, &request)
	bindFilter(command, &request)
	flags := command.Flags()
	flags.BoolVar(&request.Thorough, "thorough", false, "hold each check that something does not happen for at least 2s")
	flags.BoolVar(&request.Faults, "faults", false, "rerun each behavioural cell with crashes, lost responses and held watches")
	flags.IntVar(&workers, "parallel", 1, "run this many cells at once, each on a hub of its own")
	flags.StringVar(&request.Out, "out", suites.DefaultOut, "the `folder` for the report")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if workers < 1 {
			return errors.New("--parallel must be at least 1")
		}
		plan, err := request.Begin()
		if err != nil {
			return err
		}
		report := plan.Run(command.Context(), workers, func(result reports.Result) { say(command, "%s\n", result.Line()) })
		say(command, "%s", report.Summary())
		if err := report.Write(request.Out); err != nil {
			return err
		}
		say(command, "Report: %s\n", filepath.Join(request.Out, reports.MarkdownFile))
		return exitCode(report.ExitCode())
	}
	return command
}

func listCommand() *cobra.Command {
	var request suites.Request
	command := &cobra.Command{Use: "list", Short: "List the cells that apply to a subject", Args: cobra.NoArgs}
	bindSubject(command, &request)
	bindFilter(command, &request)
	command.RunE = func(command *cobra.Command, _ []string) error {
		plan, err := request.Plan()
		if err != nil {
			return err
		}
		table := tabwriter.NewWriter(command.OutOrStdout(), 0, 0, 2, ' ', 0)
		command.SetOut(table)
		for _, c := range plan.Cases {
			say(command, "%s\t%s [%s]", c.ID, c.Title, strings.Join(c.Labels, " "))
			if c.Unsupported != "" {
				say(command, " (unsupported: %s)", c.Unsupported)
			}
			say(command, "\n")
		}
		return table.Flush()
	}
	return command
}
