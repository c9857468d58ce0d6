package main

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/reports"
	"github.com/fleetproof/fleetproof/suites"
)

func bindSubject(command *cobra.Command, request *suites.Request) {
	flags := command.Flags()
	flags.StringVar(&request.Subject, "subject", suites.DefaultSubject, "a subject `file`, or one of "+strings.Join(suites.BundledSubjects(), ", "))
	flags.StringVar(&request.CRDs, "crds", "", "a `folder` of CRDs to test in place of the subject's")
	flags.StringArrayVar(&request.Matrices, "matrix", nil, "a `folder` with a contract of your own (repeatable)")
	flags.StringArrayVar(&request.Filter.Contracts, "contract", nil, "only this `contract` (repeatable)")
	flags.StringVar(&request.Backend, "backend", suites.DefaultBackend, "where clusters come from: envtest, kind or existing")
	flags.StringVar(&request.Topology, "topology", "", "a `file` that names the hub and its members (default a hub and two members)")
	flags.StringVar(&request.KubernetesVersion, "kubernetes-version", "", "for envtest, a `release` such as 1.33 or 1.33.4")
	flags.StringVar(&request.NodeImage, "node-image", "", "for kind, the node `image`")
	flags.BoolVar(&request.Keep, "keep", false, "for kind, leave the clusters running")
	flags.Func("max-clusters", "never lead the subject to build more than `N` clusters", func(text string) error {
		limit, err := strconv.Atoi(text)
		request.MaxClusters = &limit
		return err
	})
	request.Progress = command.ErrOrStderr()
	complete(command, "backend", "envtest", "kind", "existing")
	_ = command.RegisterFlagCompletionFunc("subject", cobra.FixedCompletions(suites.BundledSubjects(), cobra.ShellCompDirectiveDefault))
}

// complete offers a flag's values to the shell. Registering fails only for a flag that does not exist.
func complete(command *cobra.Command, flag string, values ...string) {
	_ = command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

func bindFilter(command *cobra.Command, request *suites.Request) {
	flags := command.Flags()
	flags.StringVar(&request.Filter.Label, "label-filter", "", "only the cells that match this Ginkgo label `expression`")
	flags.StringArrayVar(&request.Filter.Cells, "cell", nil, "only this cell, or every cell of this scenario, by `id` (repeatable)")
	flags.StringArrayVar(&request.Filter.Scenarios, "scenario", nil, "the scenarios in this `file`, in place of the bundled ones (repeatable)")
	flags.StringVar(&request.Filter.Shard, "shard", "", "only share `i/n` of the cells; report merge joins the shares")
	flags.BoolVar(&request.Slow, "slow", false, "include cells that wait minutes for one of the subject's timers")
}

func verifyCommand() *cobra.Command {
	var request suites.Request
	var debug bool
	var attach, gapsFile string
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
	flags.BoolVar(&request.Refusals, "refusals", false, "with --faults, also put a conflict and a server error at each write")
	flags.BoolVar(&request.Upgrade, "upgrade", false, "start each cell on the subject's previous release, and upgrade before its last action")
	flags.BoolVar(&request.RequireComplete, "require-complete", false, "fail if any cell is unsupported")
	flags.IntVar(&request.Parallel, "parallel", 0, "use `N` workers, each with its own clusters and copy of the subject (default: the subject's parallel, else 1, or more for a bundled subject)")
	flags.IntVar(&request.Repeat, "repeat", 1, "run each cell `N` times, to hunt a flake")
	flags.Uint64Var(&request.Shuffle, "shuffle", 0, "run the cells in the random order that this `seed` gives")
	flags.BoolVar(&debug, "debug", false, "lift deadlines, stream logs, and pause before each teardown")
	flags.StringVar(&attach, "attach", "", "as --debug, and print this `process`'s command for you to start it")
	flags.StringVar(&gapsFile, "write-gaps", "", "write the subject, with this run's failures as known gaps, to this `file`")
	flags.StringVar(&request.Out, "out", suites.DefaultOut, "the `folder` for the report")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if debug || attach != "" {
			request.Debugger = &framework.Debugger{In: command.InOrStdin(), Out: command.ErrOrStderr(), Attach: attach}
		}
		if err := request.CheckGapsFile(gapsFile); err != nil {
			return err
		}
		plan, err := request.Begin()
		if err != nil {
			return err
		}
		line := reports.Result.Line
		if wantsColour() {
			line = reports.Result.ColourLine
		}
		report := plan.Run(command.Context(), request.Workers(plan), func(result reports.Result) { say(command, "%s\n", line(result)) })
		say(command, "%s", report.Summary())
		if err := report.Write(request.Out); err != nil {
			return err
		}
		say(command, "Report: %s\n", filepath.Join(request.Out, reports.HTMLFile))
		if gapsFile != "" {
			added, err := request.WriteGaps(gapsFile, report)
			if err != nil {
				return err
			}
			say(command, "Wrote %s with %d new known gaps. Give each its reason and link.\n", gapsFile, added)
		}
		return exitCode(report.ExitCode())
	}
	return command
}

func wantsColour() bool {
	return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && term.IsTerminal(int(os.Stdout.Fd()))
}

func listCommand() *cobra.Command {
	var request suites.Request
	command := &cobra.Command{Use: "list", Short: "List the cells that apply to a subject, and how many clusters they build", Args: cobra.NoArgs}
	bindSubject(command, &request)
	bindFilter(command, &request)
	command.RunE = func(command *cobra.Command, _ []string) error {
		plan, err := request.Plan()
		if err != nil {
			return err
		}
		var unsupported int
		for _, c := range plan.Cases {
			say(command, "%s  %s [%s]", c.ID, c.Title, strings.Join(c.Labels, " "))
			if c.Unsupported != "" {
				say(command, " (unsupported: %s)", c.Unsupported)
				unsupported++
			} else if c.Builds > 0 {
				say(command, " (clusters built: %d)", c.Builds)
			}
			say(command, "\n")
		}
		// Standard output holds one cell a line, for scripts.
		command.PrintErrf("Cells: %d, of which unsupported: %d. Clusters that the subject builds: %d.\n", len(plan.Cases), unsupported, framework.Builds(plan.Cases))
		return plan.CheckClusterLimit()
	}
	return command
}
