package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/fleetproof/fleetproof/internal/suggest"
	"github.com/fleetproof/fleetproof/reports"
)

func reportCommand() *cobra.Command {
	var format string
	render := &cobra.Command{
		Use:   "render REPORT.json",
		Short: "Print a saved report in another format",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, files []string) error {
			report, err := reports.Read(files[0])
			if err != nil {
				return err
			}
			switch format {
			case "text":
				say(command, "%s", report.Summary())
			case "markdown":
				say(command, "%s", report.Markdown())
			case "junit":
				var text []byte
				text, err = report.JUnit()
				say(command, "%s", text)
			default:
				err = errors.New(suggest.Unknown("format", format, []string{"text", "markdown", "junit"}))
			}
			return err
		},
	}
	render.Flags().StringVar(&format, "format", "text", "text, markdown or junit")
	command := &cobra.Command{Use: "report", Short: "Work with saved reports", Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
		return errors.New("name what to do: render")
	}}
	command.AddCommand(render)
	return command
}
