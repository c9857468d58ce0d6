// Package e2e offers fleetproof's backends, topologies and fakes to sigs.k8s.io/e2e-framework.
package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/e2e-framework/klient"
	"sigs.k8s.io/e2e-framework/support"

	"github.com/fleetproof/fleetproof/clusters"
)

// provider is one cluster of a backend, made or not.
type provider struct {
	backend clusters.Backend
	name    string
	// misuse holds what a With method could not refuse, for Create to return.
	misuse error

	cluster *clusters.Cluster
	dir     string
}

// NewProvider returns a cluster provider for envfuncs.CreateCluster and the like. One can make many clusters.
// Give a version or a node image to the backend: the provider refuses them.
func NewProvider(backend clusters.Backend) support.E2EClusterProviderWithImageLoader {
	return &provider{backend: backend, name: "hub"}
}

func (p *provider) SetDefaults() support.E2EClusterProvider { return p }

// WithName returns a copy, so that a second cluster does not take the place of the first.
func (p *provider) WithName(name string) support.E2EClusterProvider {
	return &provider{backend: p.backend, name: name, misuse: p.misuse}
}

func (p *provider) WithVersion(string) support.E2EClusterProvider { return p.refuse("a version") }

func (p *provider) WithPath(string) support.E2EClusterProvider { return p.refuse("a path") }

func (p *provider) refuse(what string) support.E2EClusterProvider {
	p.misuse = unsupported(what)
	return p
}

func unsupported(what string) error {
	return fmt.Errorf("fleetproof's cluster provider does not take %s; configure its backend instead", what)
}

func (p *provider) WithOpts(options ...support.ClusterOpts) support.E2EClusterProvider {
	for _, option := range options {
		option(p)
	}
	return p
}

func (p *provider) CreateWithConfig(ctx context.Context, configFile string) (string, error) {
	if configFile != "" {
		return "", unsupported("a configuration file")
	}
	return p.Create(ctx)
}

func (p *provider) Create(ctx context.Context, arguments ...string) (string, error) {
	switch {
	case len(arguments) > 0:
		return "", unsupported("arguments")
	case p.misuse != nil || p.cluster != nil:
		return p.GetKubeconfig(), p.misuse
	}
	cluster, err := p.backend.Create(ctx, p.name)
	if err != nil {
		return "", err
	}
	if err := p.adopt(cluster); err != nil {
		return "", errors.Join(err, p.Destroy(ctx))
	}
	return p.GetKubeconfig(), nil
}

func (p *provider) adopt(cluster *clusters.Cluster) (err error) {
	p.cluster = cluster
	if p.dir, err = os.MkdirTemp("", "fleetproof-e2e-"); err != nil {
		return err
	}
	return clusters.WriteKubeconfig(p.GetKubeconfig(), p.name, cluster.Config)
}

func (p *provider) GetKubeconfig() string {
	if p.dir == "" {
		return ""
	}
	return filepath.Join(p.dir, "kubeconfig")
}

func (p *provider) GenerateKubeconfig(arguments ...string) (string, error) {
	if len(arguments) > 0 {
		return "", unsupported("arguments")
	}
	return p.GetKubeconfig(), p.running()
}

func (p *provider) GetKubectlContext() string { return p.name }

func (p *provider) KubernetesRestConfig() *rest.Config {
	if p.cluster == nil {
		return nil
	}
	return p.cluster.Config
}

func (p *provider) running() error {
	if p.cluster == nil {
		return fmt.Errorf("cluster %s has not been created", p.name)
	}
	return nil
}

// WaitForControlPlane has nothing to wait for, because a backend returns only clusters that are ready.
func (p *provider) WaitForControlPlane(context.Context, klient.Client) error { return p.running() }

func (p *provider) ExportLogs(_ context.Context, dir string) error {
	if err := p.running(); err != nil {
		return err
	}
	if p.cluster.ExportLogs == nil {
		return fmt.Errorf("the backend %s has no logs", p.backend.Name())
	}
	return p.cluster.ExportLogs(dir)
}

func (p *provider) LoadImage(ctx context.Context, image string, arguments ...string) error {
	if err := p.canLoad(arguments); err != nil {
		return err
	}
	return p.cluster.LoadImage(ctx, image)
}

func (p *provider) LoadImageArchive(ctx context.Context, archive string, arguments ...string) error {
	if err := p.canLoad(arguments); err != nil {
		return err
	}
	return p.cluster.LoadArchive(ctx, archive)
}

func (p *provider) canLoad(arguments []string) error {
	switch {
	case len(arguments) > 0:
		return unsupported("arguments")
	case p.cluster != nil && p.cluster.LoadImage == nil:
		return fmt.Errorf("the backend %s cannot load images", p.backend.Name())
	}
	return p.running()
}

func (p *provider) Destroy(context.Context) error {
	if p.cluster == nil {
		return nil
	}
	err := errors.Join(p.cluster.Delete(), os.RemoveAll(p.dir))
	p.cluster, p.dir = nil, ""
	return err
}
