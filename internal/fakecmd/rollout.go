package fakecmd

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"

	"github.com/fleetproof/fleetproof/fakes"
	"github.com/fleetproof/fleetproof/fakes/stageapprover"
	"github.com/fleetproof/fleetproof/internal/drainer"
	"github.com/fleetproof/fleetproof/internal/placer"
)

func bindPlacer(flags *pflag.FlagSet) starter {
	rollouts := flags.Bool("rollouts", false, "also serve staged update runs and evictions")
	return func(ctx context.Context, config *rest.Config, _ loader) (fakes.Fake, error) {
		return placer.Start(ctx, config, *rollouts)
	}
}

func bindStageApprover(flags *pflag.FlagSet) starter {
	var options stageapprover.Options
	flags.StringSliceVar(&options.Stages, "stages", nil, "the only stages to approve (default all)")
	return func(ctx context.Context, config *rest.Config, _ loader) (fakes.Fake, error) {
		return stageapprover.Start(ctx, config, options)
	}
}

func drainCommand(interpose Interpose) *cobra.Command {
	command := &cobra.Command{Use: "drainer", Short: "Cordon a cluster and evict its placements", Args: cobra.NoArgs}
	cluster := command.Flags().String("cluster-name", "", "the member's `name` on the hub")
	timeout := command.Flags().Duration("timeout", 5*time.Minute, "how long to wait for the evictions")
	command.RunE = func(command *cobra.Command, _ []string) error {
		ctx, cancel := context.WithTimeout(command.Context(), *timeout)
		defer cancel()
		config, err := loadConfig("")
		if err == nil && interpose != nil {
			err = interpose(ctx, config)
		}
		if err == nil {
			err = drainer.Drain(ctx, config, *cluster)
		}
		if err != nil {
			return fmt.Errorf("the drain of %s was not successful: %w", *cluster, err)
		}
		command.Println("The drain of", *cluster, "was successful.")
		return nil
	}
	return command
}
