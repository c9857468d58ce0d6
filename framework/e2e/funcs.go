package e2e

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/e2e-framework/klient"
	"sigs.k8s.io/e2e-framework/pkg/env"
	"sigs.k8s.io/e2e-framework/pkg/envconf"
	"sigs.k8s.io/e2e-framework/support"

	"github.com/fleetproof/fleetproof/clusters"
	"github.com/fleetproof/fleetproof/fakes"
	"github.com/fleetproof/fleetproof/matrix"
)

// undoKey holds what Finish has to do, oldest first.
type undoKey struct{}

type fakeKey string

func withUndo(ctx context.Context, undo func() error) context.Context {
	earlier, _ := ctx.Value(undoKey{}).([]func() error)
	return context.WithValue(ctx, undoKey{}, append(slices.Clip(earlier), undo))
}

// CreateTopology makes a topology's clusters in parallel, and points the environment's client at the hub.
// envfuncs.GetClusterFromContext finds each by name.
func CreateTopology(backend clusters.Backend, topology *matrix.Topology) env.Func {
	return func(ctx context.Context, config *envconf.Config) (context.Context, error) {
		var names []string
		for _, cluster := range topology.Clusters() {
			names = append(names, cluster.Name)
		}
		made, err := clusters.CreateAll(ctx, backend, names...)
		if err != nil {
			return ctx, err
		}
		var faults []error
		for _, cluster := range made {
			p := &provider{backend: backend, name: cluster.Name}
			faults = append(faults, p.adopt(cluster))
			ctx = withUndo(context.WithValue(ctx, support.ClusterNameContextKey(p.name), p), func() error { return p.Destroy(ctx) })
			if cluster == made[0] {
				client, err := klient.New(cluster.Config)
				faults = append(faults, err)
				config.WithKubeconfigFile(p.GetKubeconfig()).WithClient(client)
			}
		}
		if err := errors.Join(faults...); err != nil {
			_, undoing := Finish()(ctx, config)
			return ctx, errors.Join(err, undoing)
		}
		return ctx, nil
	}
}

func clusterOf(ctx context.Context, name string) (*clusters.Cluster, error) {
	p, _ := ctx.Value(support.ClusterNameContextKey(name)).(*provider)
	if p == nil {
		return nil, fmt.Errorf("no earlier step made a cluster named %s with fleetproof's provider", name)
	}
	return p.cluster, p.running()
}

// InstallCRDs installs definitions on the named cluster, and waits until it serves them.
func InstallCRDs(name string, crds []*apiextensionsv1.CustomResourceDefinition) env.Func {
	return func(ctx context.Context, _ *envconf.Config) (context.Context, error) {
		cluster, err := clusterOf(ctx, name)
		if err != nil {
			return ctx, err
		}
		return ctx, cluster.InstallCRDs(ctx, crds)
	}
}

// StartFake runs a fake against the named cluster until Finish. Pass it the fake's Start function and options.
func StartFake[F fakes.Fake, O any](name string, start func(context.Context, *rest.Config, O) (F, error), options O) env.Func {
	return func(ctx context.Context, _ *envconf.Config) (context.Context, error) {
		cluster, err := clusterOf(ctx, name)
		if err != nil {
			return ctx, err
		}
		running, stop := context.WithCancel(ctx)
		fake, err := start(running, cluster.Config, options)
		if err != nil {
			stop()
			return ctx, err
		}
		earlier, _ := ctx.Value(fakeKey(name)).([]fakes.Fake)
		return withUndo(context.WithValue(ctx, fakeKey(name), append(slices.Clip(earlier), fake)), func() error {
			stop()
			<-fake.Done()
			return nil
		}), nil
	}
}

// Fake returns the first fake of a type, such as *memberagent.Agent, that StartFake ran against the named cluster.
func Fake[F fakes.Fake](ctx context.Context, name string) (fake F, found bool) {
	started, _ := ctx.Value(fakeKey(name)).([]fakes.Fake)
	for _, candidate := range started {
		if fake, found = candidate.(F); found {
			break
		}
	}
	return fake, found
}

// Finish stops the fakes and deletes the clusters of CreateTopology, newest first.
func Finish() env.Func {
	return func(ctx context.Context, _ *envconf.Config) (context.Context, error) {
		undos, _ := ctx.Value(undoKey{}).([]func() error)
		var faults []error
		for _, undo := range slices.Backward(undos) {
			faults = append(faults, undo())
		}
		return context.WithValue(ctx, undoKey{}, nil), errors.Join(faults...)
	}
}
