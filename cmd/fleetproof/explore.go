package main

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/fleetproof/fleetproof/framework/explore"
	"github.com/fleetproof/fleetproof/reports"
	"github.com/fleetproof/fleetproof/suites"
)

func exploreCommand() *cobra.Command {
	var request suites.Request
	var options explore.Options
	var out string
	command := &cobra.Command{
		Use:   "explore",
		Short: "Run random sequences of actions and faults, and shrink a failure to a scenario",
		Long: "Run random sequences of actions and faults, and shrink a failure to a scenario.\n\n" +
			"Exit code 1: a finding. 2: the run could not tell. 0: neither.",
		Args: cobra.NoArgs,
	}
	bindSubject(command, &request)
	command.Flags().Uint64Var(&options.Seed, "seed", 1, "fixes the sequences")
	command.Flags().DurationVar(&options.Duration, "duration", time.Minute, "how long to begin new sequences")
	command.Flags().StringVar(&out, "out", suites.DefaultOut, "the `folder` for a finding's scenario")
	command.RunE = func(command *cobra.Command, _ []string) (err error) {
		if options.Duration <= 0 {
			return errors.New("--duration must be above zero")
		}
		if options.Run, err = request.Options(); err != nil {
			return err
		}
		// A finding must not be lost for want of a place to write it.
		if err := os.MkdirAll(out, 0o750); err != nil {
			return err
		}
		options.Progress = func(line string) { say(command, "%s\n", reports.Printable(line)) }
		outcome, err := explore.Run(command.Context(), options)
		for _, gap := range slices.Sorted(maps.Keys(outcome.Skipped)) {
			say(command, "Sequences that met known gap %s: %d\n", gap, outcome.Skipped[gap])
		}
		if outcome.Finding != nil {
			return reportFinding(command, request, outcome.Finding, out, err)
		}
		if err == nil {
			say(command, "No finding in %d sequences with seed %d.\n", outcome.Sequences, options.Seed)
		}
		return err
	}
	return command
}

func reportFinding(command *cobra.Command, request suites.Request, finding *explore.Finding, out string, cutShort error) error {
	path, err := writeNew(filepath.Join(out, finding.Scenario.Name), finding.Scenario.Text)
	request.Filter = reports.Filter{Scenarios: []string{path}}
	finding.Result.Rerun = request.Command("")
	say(command, "\nFOUND %s\n%s\n", finding.Result.Explain(), finding.Scenario.Text)
	if err != nil {
		return err
	}
	if cutShort != nil {
		say(command, "Shrinking ended early: %v\n", cutShort)
	}
	say(command, "Wrote %s: %d steps, which failed the same way in %d of %d replays.\n", path, finding.Steps, finding.Reproduced, explore.Replays)
	return exitCode(reports.ExitFailed)
}

// writeNew picks another name rather than overwrite an earlier finding, which someone may have edited.
func writeNew(path string, text []byte) (string, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, os.ErrExist) {
		file, err = os.CreateTemp(filepath.Dir(path), strings.TrimSuffix(filepath.Base(path), ".yaml")+"-*.yaml")
	}
	if err != nil {
		return path, err
	}
	_, err = file.Write(text)
	return file.Name(), errors.Join(err, file.Close())
}
