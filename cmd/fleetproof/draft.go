package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/framework/draft"
	"github.com/fleetproof/fleetproof/reports"
	"github.com/fleetproof/fleetproof/suites"
)

func draftCommand() *cobra.Command {
	var options draft.Options
	var release string
	command := &cobra.Command{
		Use:   "draft --sample FILE [flags] -- COMMAND [ARGUMENT...]",
		Short: "Run an operator on a sample, and write a contract and a subject file for it",
		Long: "Run an operator on a sample, and write a contract and a subject file for it.\n\n" +
			"The operator gets KUBECONFIG, PATH, an empty home folder and the variables of --env. Its command may hold the\n" +
			"references of a subject file, such as '--kubeconfig=${cluster.kubeconfig}' or '--metrics-bind-address=${address.metrics}'.",
		Example: "  fleetproof draft --crds config/crd --sample config/samples/app.yaml --out contract -- ./bin/manager",
	}
	flags := command.Flags()
	flags.StringVar(&options.CRDs, "crds", "", "a file or `folder` with the operator's CRDs")
	flags.StringArrayVar(&options.Samples, "sample", nil, "a `file` of objects to create; a later object of the same name is an edit (repeatable)")
	flags.StringArrayVar(&options.Env, "env", nil, "give the operator the variable `NAME`, or NAME=VALUE (repeatable)")
	flags.DurationVar(&options.Watch, "watch", draft.DefaultWatch, "the longest `time` that the operator may be silent before it acts")
	flags.StringVar(&release, "kubernetes-version", "", "a `release` such as 1.33 or 1.33.4")
	flags.StringVar(&options.Out, "out", "contract", "the `folder` to write to")
	command.RunE = func(command *cobra.Command, arguments []string) error {
		options.Command, options.Progress = arguments, command.ErrOrStderr()
		options.Load = func(contract, subject string) (framework.Options, error) {
			return suites.Request{Matrices: []string{contract}, Subject: subject, KubernetesVersion: release, Progress: options.Progress}.Options()
		}
		result, err := draft.Run(command.Context(), options)
		if err != nil {
			return err
		}
		for _, note := range result.Notes {
			say(command, "%s\n", reports.Printable(note))
		}
		next := suites.Request{Matrices: []string{options.Out}, Subject: result.Subject, KubernetesVersion: release, Faults: true}
		say(command, "Wrote %s, with %d clauses: %s\nNext: %s\n", options.Out, len(result.Clauses), strings.Join(result.Clauses, ", "), next.Command(""))
		return nil
	}
	return command
}
