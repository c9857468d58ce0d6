// Package fakecmd is the `fake` command. The CLI and the test binaries serve it alike,
// because the bundled subjects run whichever program the harness is.
package fakecmd

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/fleetproof/fleetproof/fakes"
	"github.com/fleetproof/fleetproof/fakes/hub"
	"github.com/fleetproof/fleetproof/fakes/issuer"
	"github.com/fleetproof/fleetproof/fakes/memberagent"
	"github.com/fleetproof/fleetproof/fakes/provisioner"
	"github.com/fleetproof/fleetproof/fakes/withdrawer"
	"github.com/fleetproof/fleetproof/internal/selection"
)

// starter gets the hub's config, and a way to load any other.
type starter func(context.Context, *rest.Config, loader) (fakes.Fake, error)

type loader func(kubeconfig string) (*rest.Config, error)

// Interpose may change the configuration that a fake is about to start with.
type Interpose func(context.Context, *rest.Config) error

// New returns the command. interpose may be nil.
func New(interpose Interpose) *cobra.Command {
	command := &cobra.Command{
		Use:   "fake ROLE",
		Short: "Run one fake as a process, against the cluster in KUBECONFIG",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return errors.Join(errors.New("name a role"), command.Usage())
		},
	}
	add := func(name, short string, bind func(*pflag.FlagSet) starter) {
		command.AddCommand(roleCommand(name, short, bind, interpose))
	}
	add("provisioner", "Answer claims by registering member clusters", bindProvisioner)
	add("withdrawer", "Delete each claim that a cluster matches", bindWithdrawer)
	add("issuer", "Issue and withdraw claims for placement policies", bindIssuer)
	add("member-agent", "Join registered clusters and send their heartbeats", bindMemberAgent)
	add("hub", "Run the hub's side of the join handshake", bindHub)
	add("work-applier", "Apply a member cluster's Works to it", bindWorkApplier)
	add("annotator", "Keep a placement policy for each annotated object", bindAnnotator)
	add("aliaser", "Give each member cluster an alias", bindAliaser)
	add("alias-webhook", "Warn of duplicate aliases, and guard them", bindAliasWebhook)
	return command
}

func roleCommand(name, short string, bind func(*pflag.FlagSet) starter, interpose Interpose) *cobra.Command {
	command := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs}
	start := bind(command.Flags())
	kubeconfig := command.Flags().String("kubeconfig", "", "kubeconfig `file` (default $KUBECONFIG)")
	metrics := command.Flags().String("metrics-address", "", "serve the work queue's state at `host:port`/metrics")
	command.RunE = func(command *cobra.Command, _ []string) error {
		ctx := logr.NewContext(command.Context(), logr.FromSlogHandler(slog.NewTextHandler(command.ErrOrStderr(), nil)))
		load := func(path string) (*rest.Config, error) {
			config, err := loadConfig(path)
			if err == nil && interpose != nil {
				err = interpose(ctx, config)
			}
			return config, err
		}
		config, err := load(*kubeconfig)
		if err != nil {
			return err
		}
		fake, err := start(ctx, config, load)
		if err == nil && *metrics != "" {
			err = serveMetrics(ctx, *metrics, fake)
		}
		if err != nil {
			return fmt.Errorf("start the %s: %w", name, err)
		}
		<-fake.Done()
		return nil
	}
	return command
}

// loadConfig never falls back to ~/.kube/config: a fake deletes claims and forges heartbeats.
func loadConfig(path string) (*rest.Config, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = path, nil
	if path == "" && os.Getenv(clientcmd.RecommendedConfigPathEnvVar) == "" {
		return nil, errors.New("set KUBECONFIG or --kubeconfig: a fake does not pick a cluster by default")
	}
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, nil).ClientConfig()
}

// serveMetrics uses controller-runtime's name for the gauge, which is what settling reads.
func serveMetrics(ctx context.Context, address string, fake fakes.Fake) error {
	listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", address)
	if err != nil {
		return err
	}
	server := &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		active := 1
		if fake.Idle() {
			active = 0
		}
		_, _ = fmt.Fprintf(w, "# TYPE controller_runtime_active_workers gauge\ncontroller_runtime_active_workers %d\n", active)
	})}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	go func() { _ = server.Serve(listener) }()
	return nil
}

const (
	rawMatchUsage = "count a cluster as soon as it is registered, joined or not"
	timeoutUsage  = "how long a cluster may be silent or unhealthy"
)

func bindProvisioner(flags *pflag.FlagSet) starter {
	var options provisioner.Options
	flags.StringVar((*string)(&options.Mode), "mode", string(provisioner.Fulfill), "Fulfill, Fail or Ignore")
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
