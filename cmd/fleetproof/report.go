package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fleetproof/fleetproof/internal/suggest"
	"github.com/fleetproof/fleetproof/reports"
)

func reportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "report",
		Short: "Work with saved reports",
		Long:  "Work with saved reports. A REPORT is a report.json, or the folder that holds one.",
		Args:  cobra.ArbitraryArgs,
		RunE: func(_ *cobra.Command, words []string) error {
			if len(words) > 0 {
				return errors.New(suggest.Unknown("report command", words[0], []string{"render", "validate", "diff", "site", "merge", "schema"}))
			}
			return errors.New("name what to do: render, validate, diff, site, merge or schema")
		},
	}
	command.AddCommand(reportRenderCommand(), reportValidateCommand(), reportDiffCommand(), reportSiteCommand(), reportMergeCommand(), reportSchemaCommand())
	return command
}

// emit prints a command's product. Unlike say, it fails when that is lost, as on a full disk.
func emit(command *cobra.Command, product []byte) error {
	_, err := command.OutOrStdout().Write(product)
	return err
}

func reportRenderCommand() *cobra.Command {
	command := &cobra.Command{Use: "render REPORT", Short: "Print a saved report in another format", Args: cobra.ExactArgs(1)}
	format := command.Flags().String("format", "text", "text, markdown, html or junit")
	command.RunE = func(command *cobra.Command, files []string) error {
		report, err := reports.Read(files[0])
		if err != nil {
			return err
		}
		var text []byte
		switch *format {
		case "text":
			text = []byte(report.Summary())
		case "markdown":
			text = []byte(report.Markdown())
		case "html":
			text, err = report.HTML()
		case "junit":
			text, err = report.JUnit()
		default:
			err = errors.New(suggest.Unknown("format", *format, []string{"text", "markdown", "html", "junit"}))
		}
		if err != nil {
			return err
		}
		return emit(command, text)
	}
	return command
}

func reportValidateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "validate REPORT...",
		Short: "Check reports against the schema, and recompute their totals and verdicts",
		Long: "Check reports against the schema, and recompute their totals and verdicts.\n\n" +
			"Exit code 1: a report is invalid. 2: a file cannot be read as JSON. 0: neither.",
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, files []string) error {
			code := reports.ExitOK
			var unreadable []error
			for _, file := range files {
				problems, err := reports.Validate(file)
				if err != nil {
					unreadable = append(unreadable, err)
				} else if len(problems) == 0 {
					say(command, "%s: ok\n", file)
				}
				for _, problem := range problems {
					say(command, "%s\n", problem)
					code = reports.ExitFailed
				}
			}
			if len(unreadable) > 0 {
				return errors.Join(unreadable...)
			}
			return exitCode(code)
		},
	}
}

func reportDiffCommand() *cobra.Command {
	var failOnLostCoverage bool
	command := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "List what changed between two reports, as Markdown",
		Long: "List what changed between two reports, as Markdown.\n\n" +
			"Exit code 1: a regression, or a gap opened. 2: bad input, or NEW could not tell in a cell that OLD judged. 0: neither.",
		Args: cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, files []string) error {
			older, olderErr := reports.Read(files[0])
			newer, newerErr := reports.Read(files[1])
			if err := errors.Join(olderErr, newerErr); err != nil {
				return err
			}
			diff := reports.Compare(older, newer)
			if err := emit(command, []byte(diff.Markdown())); err != nil {
				return err
			}
			if lost := diff.LostCoverage(); failOnLostCoverage && len(lost) > 0 {
				// Standard output is the Markdown alone, for a pull request.
				command.PrintErrln(reports.Printable("Coverage was lost:\n  " + strings.Join(lost, "\n  ")))
				return exitCode(reports.ExitFailed)
			}
			return exitCode(diff.ExitCode())
		},
	}
	command.Flags().BoolVar(&failOnLostCoverage, "fail-on-lost-coverage", false,
		"exit 1 if a cell that OLD judged is unsupported, not run or missing, or a clause that passed is untested or incomplete")
	return command
}

func requireOut(command *cobra.Command, what string) *string {
	out := command.Flags().String("out", "", fmt.Sprintf("the `folder` for the %s (required)", what))
	cobra.CheckErr(command.MarkFlagRequired("out"))
	return out
}

func reportSiteCommand() *cobra.Command {
	command := &cobra.Command{Use: "site DIR --out DIR", Short: "Turn a folder of reports into a static site with badges", Args: cobra.ExactArgs(1)}
	out := requireOut(command, "site")
	command.RunE = func(command *cobra.Command, dirs []string) error {
		count, err := reports.WriteSite(dirs[0], *out)
		if err == nil {
			say(command, "Reports: %d\nSite: %s\n", count, filepath.Join(*out, reports.SiteIndex))
		}
		return err
	}
	return command
}

func reportMergeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "merge REPORT... --out DIR",
		Short: "Join the reports of shards into one",
		Long:  "Join the reports of shards into one.\n\nThe exit code is that of the whole run, so a missing shard gives 2.",
		Args:  cobra.MinimumNArgs(1),
	}
	out := requireOut(command, "merged report")
	command.RunE = func(command *cobra.Command, files []string) error {
		report, err := reports.Merge(files, *out)
		if err != nil {
			return err
		}
		say(command, "%sReport: %s\n", report.Summary(), filepath.Join(*out, reports.MarkdownFile))
		return exitCode(report.ExitCode())
	}
	return command
}

func reportSchemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON schema of report.json",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return emit(command, reports.Schema()) },
	}
}
