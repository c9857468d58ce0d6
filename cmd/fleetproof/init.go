package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/fleetproof/fleetproof/suites"
)

func initCommand() *cobra.Command {
	var starter suites.Starter
	var out string
	command := &cobra.Command{
		Use:     "init [flags] [-- COMMAND [ARGUMENT...]]",
		Short:   "Write a subject file",
		Example: "  fleetproof init --name acme-provisioner --role provisioner -- ./bin/provisioner --leader-elect=false",
	}
	command.Flags().StringVar(&starter.Name, "name", "my-controller", "the subject's `name`")
	command.Flags().StringVar(&starter.Version, "version", "v0.1.0", "the subject's `version`")
	command.Flags().StringSliceVar(&starter.Roles, "role", []string{"provisioner"}, "a `role` that the program plays (repeatable)")
	command.Flags().StringArrayVar(&starter.Matrices, "matrix", nil, "a `folder` with a contract of your own (repeatable)")
	command.Flags().StringVar(&out, "out", "subject.yaml", "the `file` to write")
	command.RunE = func(command *cobra.Command, arguments []string) error {
		starter.Command = arguments
		text, err := starter.Text(out)
		if err != nil {
			return err
		}
		file, err := os.OpenFile(out, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644) //nolint:gosec // It is for committing.
		if errors.Is(err, os.ErrExist) {
			return fmt.Errorf("%s exists, and is left as it is; choose another file with --out", out)
		} else if err != nil {
			return err
		}
		_, err = file.Write(text)
		if err = errors.Join(err, file.Close()); err == nil {
			say(command, "Wrote %s. Next: %s\n", out, suites.Request{Subject: out, Matrices: starter.Matrices}.Command(""))
		}
		return err
	}
	return command
}
