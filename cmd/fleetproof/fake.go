package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	kyaml "k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/rest"

	"github.com/fleetproof/fleetproof/fakes"
	"github.com/fleetproof/fleetproof/internal/fakecmd"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/suites"
)

// fakeCommand adds the fakes that a contract writes in YAML to the bundled ones.
func fakeCommand() *cobra.Command {
	command := fakecmd.New(nil)
	command.AddCommand(fakecmd.Custom("yaml", "Run the fake that a contract of your own gives a role", func(flags *pflag.FlagSet) fakecmd.Start {
		dir := flags.String("matrix", ".", "the `folder` of the contract")
		role := flags.String("role", "", "the `role` whose fake to run")
		options := flags.String("options", "{}", "its options, as a YAML `mapping`")
		return func(ctx context.Context, config *rest.Config) (fakes.Fake, error) {
			contract, err := matrix.ReadContract(*dir)
			if err != nil {
				return nil, err
			}
			var values matrix.Object
			if err := kyaml.Unmarshal([]byte(*options), &values); err != nil {
				return nil, fmt.Errorf("--options: %w", err)
			}
			fake, _, err := suites.StartFake(ctx, config, contract, *role, values)
			return fake, err
		}
	}))
	return command
}
