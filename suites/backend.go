package suites

import (
	"cmp"
	"errors"
	"path/filepath"

	"github.com/fleetproof/fleetproof/clusters"
	"github.com/fleetproof/fleetproof/internal/suggest"
	"github.com/fleetproof/fleetproof/matrix"
)

const (
	backendKind     = "kind"
	backendExisting = "existing"
)

// Clusters returns the request's topology, and the backend that makes its clusters.
func (r Request) Clusters() (*matrix.Topology, clusters.Backend, error) {
	name, topology := cmp.Or(r.Backend, DefaultBackend), matrix.DefaultTopology()
	switch {
	case name != DefaultBackend && name != backendKind && name != backendExisting:
		return nil, nil, errors.New(suggest.Unknown("backend", name, []string{DefaultBackend, backendKind, backendExisting}))
	case name != backendKind && (r.Keep || r.NodeImage != ""):
		return nil, nil, errors.New("--keep and --node-image go with --backend kind")
	case name != DefaultBackend && r.KubernetesVersion != "":
		return nil, nil, errors.New("--kubernetes-version goes with --backend envtest; with kind, choose a --node-image")
	case r.Topology != "":
		file, err := readFile(r.Topology)
		if err == nil {
			topology, err = matrix.ParseTopology(file)
		}
		if err != nil {
			return nil, nil, err
		}
	case name == backendExisting:
		return nil, nil, errors.New("--backend existing needs --topology FILE, which names a context or a url for each cluster: the current context is never assumed")
	}
	settings, err := apiServerOf(topology)
	if err != nil {
		return nil, nil, err
	}
	switch name {
	case backendKind:
		return topology, r.kind(topology, settings), nil
	case backendExisting:
		backend, err := r.existing(topology)
		return topology, backend, err
	}
	envtest := clusters.Envtest{Progress: r.Progress, Version: r.KubernetesVersion, APIServer: settings}
	return topology, clusters.Warm{Envtest: envtest}, envtest.Check()
}

// apiServerOf returns a topology's settings for a backend, or nil, and refuses those that no backend takes.
func apiServerOf(topology *matrix.Topology) (settings *clusters.APIServer, err error) {
	if given := topology.APIServer; given != nil {
		settings = &clusters.APIServer{Flags: given.Flags, FeatureGates: given.FeatureGates, RuntimeConfig: given.RuntimeConfig}
		if err := settings.Check(); err != nil {
			return nil, given.Position.Errorf("apiServer: %w", err)
		}
	}
	return settings, nil
}

func (r Request) kind(topology *matrix.Topology, settings *clusters.APIServer) clusters.Backend {
	backend := &clusters.Kind{
		Image: r.NodeImage, Images: map[string]string{}, Keep: r.Keep, Progress: r.Progress, APIServer: settings,
		Expected: len(topology.Clusters()) * max(r.Parallel, 1),
	}
	for _, cluster := range topology.Clusters() {
		backend.Images[cluster.Name] = cluster.Image
	}
	return backend
}

func (r Request) existing(topology *matrix.Topology) (clusters.Backend, error) {
	backend := clusters.Existing{Kubeconfig: topology.Kubeconfig, Endpoints: map[string]clusters.Endpoint{}}
	if backend.Kubeconfig != "" && !filepath.IsAbs(backend.Kubeconfig) {
		backend.Kubeconfig = filepath.Join(filepath.Dir(r.Topology), backend.Kubeconfig)
	}
	var faults []error
	if len(topology.APIServerFlags()) > 0 {
		faults = append(faults, topology.APIServer.Position.Errorf("apiServer goes with --backend envtest or kind: an existing cluster keeps the settings that it was started with"))
	}
	named := map[clusters.Endpoint]string{}
	for _, cluster := range topology.Clusters() {
		endpoint := clusters.Endpoint{Context: cluster.Context, URL: cluster.URL}
		if endpoint == (clusters.Endpoint{}) {
			faults = append(faults, cluster.Position.Errorf("cluster %s needs a context or a url: the current context is never assumed", cluster.Name))
		} else if other, taken := named[endpoint]; taken {
			faults = append(faults, cluster.Position.Errorf("clusters %s and %s are the same", other, cluster.Name))
		}
		backend.Endpoints[cluster.Name], named[endpoint] = endpoint, cluster.Name
	}
	return backend, errors.Join(faults...)
}
