// Package fakecmd is the `fake` command. The CLI and the test binaries serve it alike,
// because the bundled subjects run whichever program the harness is.
package fakecmd

import (
	"context"
	"errors"
	"fmt"
	"io"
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
	add("approver", "Approve or deny each claim that has a class", bindApprover)
	add("work-applier", "Apply a member cluster's Works to it", bindWorkApplier)
	add("annotator", "Keep a placement policy for each annotated object", bindAnnotator)
	add("aliaser", "Give each member cluster an alias", bindAliaser)
	add("alias-webhook", "Warn of duplicate aliases, and guard them", bindAliasWebhook)
	add("stage-approver", "Approve the stages of staged update runs", bindStageApprover)
	// These are the bundled subjects' references, and no fakes that users are offered.
	for _, reference := range []*cobra.Command{roleCommand("placement-controller", "Turn placements into Works", bindPlacer, interpose), drainCommand(interpose)} {
		reference.Hidden = true
		command.AddCommand(reference)
	}
	return command
}

// Start runs a fake until the context ends.
type Start func(context.Context, *rest.Config) (fakes.Fake, error)

// Custom returns a subcommand with the flags that every fake has, for one that this package cannot know.
func Custom(name, short string, bind func(*pflag.FlagSet) Start) *cobra.Command {
	return roleCommand(name, short, func(flags *pflag.FlagSet) starter {
		start := bind(flags)
		return func(ctx context.Context, config *rest.Config, _ loader) (fakes.Fake, error) {
			return start(ctx, config)
		}
	}, nil)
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
		if own, has := fake.(interface{ WriteMetrics(io.Writer) }); has {
			own.WriteMetrics(w)
		}
	})}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	go func() { _ = server.Serve(listener) }()
	return nil
}
