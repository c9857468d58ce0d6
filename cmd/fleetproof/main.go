// Command fleetproof tells whether multi-cluster Kubernetes controllers keep a contract.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/internal/process"
	"github.com/fleetproof/fleetproof/reports"
	"github.com/fleetproof/fleetproof/suites"
)

// exitCode ends the program with a code whose reason has already been printed.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

func main() { os.Exit(run()) }

func run() int {
	root := &cobra.Command{
		Use:               "fleetproof",
		Short:             "Verify that multi-cluster Kubernetes controllers keep a contract",
		Version:           framework.Version(),
		SilenceUsage:      true,
		SilenceErrors:     true,
		PersistentPreRunE: refuseEmptyFlags,
	}
	root.AddCommand(verifyCommand(), exploreCommand(), mutateCommand(), listCommand(), lintCommand(), reportCommand(), fakeCommand(),
		initCommand(), draftCommand(), upCommand(), downCommand(), versionCommand())
	ctx, stop := process.Interruptible(context.Background())
	defer stop()
	err := root.ExecuteContext(ctx)
	var code exitCode
	if err != nil && !errors.As(err, &code) {
		// An error may end with a subject's log.
		fmt.Fprintln(os.Stderr, "fleetproof:", reports.Printable(err.Error()))
		return reports.ExitUnknown
	}
	return int(code)
}

// refuseEmptyFlags keeps --subject "$UNSET" from testing the bundled subject and passing.
func refuseEmptyFlags(command *cobra.Command, _ []string) (err error) {
	command.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Value.String() == "" && flag.Name != "label-filter" && flag.Name != "max-clusters" {
			err = fmt.Errorf("--%s is empty; give it a value or leave it out", flag.Name)
		}
	})
	return err
}

func versionCommand() *cobra.Command {
	return &cobra.Command{Use: "version", Short: "Print the version", Args: cobra.NoArgs, Run: func(command *cobra.Command, _ []string) {
		say(command, "fleetproof %s %s/%s %s\n", framework.Version(), runtime.GOOS, runtime.GOARCH, runtime.Version())
	}}
}

func lintCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "lint FILE...",
		Short: "Check subject, scenario and topology files, and contract folders, without starting anything",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, files []string) error {
			warnings, err := suites.LintWithWarnings(files)
			if err != nil {
				return err
			}
			for _, warning := range warnings {
				say(command, "warning: %s\n", reports.Printable(warning))
			}
			for _, file := range files {
				say(command, "%s: ok\n", file)
			}
			return nil
		},
	}
}

// say prints to standard output. Cobra's own Printf goes to standard error.
func say(command *cobra.Command, format string, arguments ...any) {
	_, _ = fmt.Fprintf(command.OutOrStdout(), format, arguments...)
}
