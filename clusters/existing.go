package clusters

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/fleetproof/fleetproof/internal/suggest"
)

const (
	reachTimeout = 15 * time.Second
	// collectorPatience is far longer than a running garbage collector takes.
	collectorPatience = 3 * time.Second
)

// Existing borrows clusters that are already running. It never falls back to the current context.
type Existing struct {
	// Kubeconfig is the file with the contexts. Empty means KUBECONFIG, or else ~/.kube/config.
	Kubeconfig string
	// Endpoints says where the cluster of each name is.
	Endpoints map[string]Endpoint
}

// Endpoint is a context, a URL, or a context whose server the URL replaces.
type Endpoint struct{ Context, URL string }

// Name returns "existing".
func (Existing) Name() string { return "existing" }

// Create checks that the cluster answers. Its Delete removes only the CRDs that InstallCRDs created, and undoes AggregateRoles.
func (e Existing) Create(ctx context.Context, name string) (*Cluster, error) {
	config, err := e.config(e.Endpoints[name])
	if err != nil {
		return nil, fmt.Errorf("cluster %s: %w", name, err)
	}
	config.QPS = -1
	if err := reach(ctx, config); err != nil {
		return nil, fmt.Errorf("cluster %s does not answer; check that it is running, and its context and url in the topology: %w", name, err)
	}
	cluster := &Cluster{Name: name, Config: config, Borrowed: true, Shared: true}
	cluster.Delete = func() error { return errors.Join(cluster.restoreRoles(), cluster.removeCRDs()) }
	if cluster.HasControllers, err = cluster.collectsGarbage(ctx, collectorPatience); err != nil {
		return nil, fmt.Errorf("cluster %s refuses a ConfigMap in namespace default; give it a context with admin rights: %w", name, err)
	}
	return cluster, nil
}

func (e Existing) config(endpoint Endpoint) (*rest.Config, error) {
	if endpoint == (Endpoint{}) {
		return nil, errors.New("the topology gives it neither a context nor a url, and the current context is never assumed")
	}
	if endpoint.Context == "" {
		return &rest.Config{Host: endpoint.URL}, nil
	}
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = e.Kubeconfig, nil
	file, err := rules.Load()
	if err != nil {
		return nil, err
	}
	if file.Contexts[endpoint.Context] == nil {
		return nil, errors.New(suggest.Unknown("context", endpoint.Context, slices.Sorted(maps.Keys(file.Contexts))))
	}
	overrides := &clientcmd.ConfigOverrides{}
	overrides.ClusterInfo.Server = endpoint.URL
	return clientcmd.NewNonInteractiveClientConfig(*file, endpoint.Context, overrides, rules).ClientConfig()
}

// reach asks for something that needs credentials, unlike /version.
func reach(ctx context.Context, config *rest.Config) error {
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, reachTimeout)
	defer cancel()
	return client.RESTClient().Get().AbsPath("/api/v1/namespaces/default").Do(ctx).Error()
}
