package fakecmd

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"path/filepath"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"

	"github.com/fleetproof/fleetproof/fakes"
	"github.com/fleetproof/fleetproof/fakes/alias"
	"github.com/fleetproof/fleetproof/fakes/annotator"
	"github.com/fleetproof/fleetproof/fakes/workapplier"
)

func bindWorkApplier(flags *pflag.FlagSet) starter {
	cluster := flags.String("cluster", "", "the member's `name` on the hub")
	member := flags.String("member-kubeconfig", "", "kubeconfig `file` of the member")
	return func(ctx context.Context, hub *rest.Config, load loader) (fakes.Fake, error) {
		if *member == "" {
			return nil, errors.New("give --member-kubeconfig")
		}
		config, err := load(*member)
		if err != nil {
			return nil, err
		}
		return workapplier.Start(ctx, hub, workapplier.Options{Cluster: *cluster, Member: config})
	}
}

func bindAnnotator(flags *pflag.FlagSet) starter {
	var options annotator.Options
	flags.StringSliceVar(&options.SkippedNamespaces, "skipped-namespaces", nil, "namespaces to leave alone, besides default, kube-* and fleet-*")
	return func(ctx context.Context, config *rest.Config, _ loader) (fakes.Fake, error) {
		return annotator.Start(ctx, config, options)
	}
}

func bindAliaser(*pflag.FlagSet) starter {
	return func(ctx context.Context, config *rest.Config, _ loader) (fakes.Fake, error) {
		return alias.Start(ctx, config)
	}
}

func bindAliasWebhook(flags *pflag.FlagSet) starter {
	address := flags.String("address", "127.0.0.1:9443", "serve at `host:port`")
	certificates := flags.String("cert-dir", "", "`folder` with tls.crt and tls.key")
	admins := flags.StringSlice("admins", nil, "users who may change an alias, besides system:masters")
	return func(ctx context.Context, config *rest.Config, _ loader) (fakes.Fake, error) {
		handler, err := alias.Webhook(config, *admins...)
		identity, unreadable := tls.LoadX509KeyPair(filepath.Join(*certificates, "tls.crt"), filepath.Join(*certificates, "tls.key"))
		if err = errors.Join(err, unreadable); err != nil {
			return nil, err
		}
		listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", *address)
		if err != nil {
			return nil, err
		}
		server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, TLSConfig: &tls.Config{Certificates: []tls.Certificate{identity}, MinVersion: tls.VersionTLS12}}
		context.AfterFunc(ctx, func() { _ = server.Close() })
		done := make(serving)
		go func() {
			defer close(done)
			_ = server.ServeTLS(listener, "", "")
		}()
		return done, nil
	}
}

// serving is a fake that only answers requests, and so has no queue.
type serving chan struct{}

func (serving) Idle() bool              { return true }
func (s serving) Done() <-chan struct{} { return s }
