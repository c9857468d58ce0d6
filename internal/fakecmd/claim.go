package fakecmd

import (
	"context"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"

	"github.com/fleetproof/fleetproof/fakes"
	"github.com/fleetproof/fleetproof/fakes/approver"
	"github.com/fleetproof/fleetproof/fakes/hub"
	"github.com/fleetproof/fleetproof/fakes/issuer"
	"github.com/fleetproof/fleetproof/fakes/memberagent"
	"github.com/fleetproof/fleetproof/fakes/provisioner"
	"github.com/fleetproof/fleetproof/fakes/withdrawer"
	"github.com/fleetproof/fleetproof/internal/selection"
)

const (
	rawMatchUsage = "count a cluster as soon as it is registered, joined or not"
	timeoutUsage  = "how long a cluster may be silent or unhealthy"
)

func bindProvisioner(flags *pflag.FlagSet) starter {
	var options provisioner.Options
	flags.StringVar((*string)(&options.Mode), "mode", string(provisioner.Fulfill), "Fulfill, Fail or Ignore")
	flags.StringVar(&options.Name, "name", provisioner.DefaultName, "the provisionerName of the classes to serve")
	flags.BoolVar(&options.Finalizer, "finalizer", false, "hold each claim until its withdrawal has been seen")
	return func(ctx context.Context, config *rest.Config, _ loader) (fakes.Fake, error) {
		return provisioner.Start(ctx, config, options)
	}
}

func bindWithdrawer(flags *pflag.FlagSet) starter {
	var options withdrawer.Options
	flags.BoolVar(&options.RawMatch, "raw-match", false, rawMatchUsage)
	flags.DurationVar(&options.HeartbeatTimeout, "heartbeat-timeout", selection.DefaultTimeout, timeoutUsage)
	return func(ctx context.Context, config *rest.Config, _ loader) (fakes.Fake, error) {
		return withdrawer.Start(ctx, config, options)
	}
}

func bindIssuer(flags *pflag.FlagSet) starter {
	var options issuer.Options
	flags.IntVar(&options.ClaimsPerPolicy, "claims-per-policy", 1, "most claims that one policy has at once")
	flags.IntVar(&options.ClaimsPerFleet, "claims-per-fleet", 1, "most claims that exist at once")
	flags.StringSliceVar(&options.EligibleKeys, "eligible-keys", nil, "the only label and property keys that may lead to a claim (default all)")
	flags.DurationVar(&options.HeartbeatTimeout, "heartbeat-timeout", selection.DefaultTimeout, timeoutUsage)
	flags.BoolVar(&options.RawMatch, "raw-match", false, rawMatchUsage)
	flags.BoolVar(&options.NoCleanup, "no-cleanup", false, "leave the claims of a deleted policy behind")
	flags.BoolVar(&options.PlainNames, "plain-names", false, "name a claim after its policy alone, whatever the namespace")
	flags.BoolVar(&options.NoRecheck, "no-recheck", false, "act on events only, so a silent cluster still counts")
	return func(ctx context.Context, config *rest.Config, _ loader) (fakes.Fake, error) {
		return issuer.Start(ctx, config, options)
	}
}

func bindMemberAgent(flags *pflag.FlagSet) starter {
	var options memberagent.Options
	flags.BoolVar(&options.ThroughHub, "through-hub", false, "report on InternalMemberClusters; set this when a hub controller runs")
	flags.StringVar(&options.Cluster, "cluster", "", "the one cluster to play (default all)")
	flags.BoolVar(&options.ApplyWork, "apply-work", false, "also apply that cluster's Works to it")
	member := flags.String("member-kubeconfig", "", "kubeconfig `file` of that cluster, whose health each heartbeat then reports")
	return func(ctx context.Context, config *rest.Config, load loader) (_ fakes.Fake, err error) {
		if *member != "" {
			if options.Member, err = load(*member); err != nil {
				return nil, err
			}
		}
		return memberagent.Start(ctx, config, options)
	}
}

func bindHub(flags *pflag.FlagSet) starter {
	var options hub.Options
	flags.DurationVar(&options.LeaveTimeout, "leave-timeout", 15*time.Minute, "how long a deleted cluster waits for its agent to leave")
	return func(ctx context.Context, config *rest.Config, _ loader) (fakes.Fake, error) {
		return hub.Start(ctx, config, options)
	}
}

func bindApprover(flags *pflag.FlagSet) starter {
	mode := flags.String("mode", string(approver.Approve), "Approve or Deny")
	return func(ctx context.Context, config *rest.Config, _ loader) (fakes.Fake, error) {
		return approver.Start(ctx, config, approver.Options{Mode: approver.Mode(*mode)})
	}
}
