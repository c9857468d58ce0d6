package clusters

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/fleetproof/fleetproof/clusters/internal/binaries"
	"github.com/fleetproof/fleetproof/internal/process"
)

// Envtest runs each cluster as a local kube-apiserver and etcd. The zero value is ready.
type Envtest struct {
	// Progress is told when binaries are being installed. Nil discards that.
	Progress io.Writer
	// Version is a Kubernetes release such as 1.33 or 1.33.4. Empty means the pinned one.
	Version string
	// Early makes Create return once the API server takes an admin's requests. It then idles for a second before it
	// writes its own RBAC rules, which is time enough to install CRDs. Call Cluster.AwaitReady before anything else.
	Early bool
	// APIServer holds further settings.
	APIServer *APIServer
}

// Name returns "envtest".
func (Envtest) Name() string { return "envtest" }

// Check refuses a Version that is not one, and settings that APIServer.Check refuses.
func (e Envtest) Check() error {
	return errors.Join(binaries.CheckVersion(e.Version), e.APIServer.Check())
}

// Create starts a control plane that ends with the calling process at the latest.
func (e Envtest) Create(ctx context.Context, name string) (*Cluster, error) {
	if err := e.Check(); err != nil {
		return nil, err
	}
	// envtest runs each program with --help to learn its flags; answering for them saves that start.
	etcd, err := e.leash(ctx, binaries.Etcd, "  --unsafe-no-fsync")
	if err != nil {
		return nil, err
	}
	apiServer, err := e.leash(ctx, binaries.APIServer, "none")
	if err != nil {
		etcd.Cut()
		return nil, err
	}
	plane := &controlPlane{etcd: etcd, apiServer: apiServer, flags: e.APIServer.flags(), started: make(chan struct{})}
	// Killing the programs is the only way to interrupt envtest's Start.
	defer context.AfterFunc(ctx, plane.kill)()
	config, err := plane.start(ctx)
	if err == nil && !e.Early {
		err = plane.awaitHealth(ctx)
	}
	if err != nil {
		plane.kill()
		return nil, fmt.Errorf("start cluster %s: %w", name, cmp.Or(context.Cause(ctx), err))
	}
	return &Cluster{
		Name: name, Config: config, Delete: func() error { plane.kill(); return nil }, ControllerManager: e.controllerManager, awaitReady: plane.awaitHealth,
		featureGates: plane.flags["feature-gates"],
		ExportLogs: func(dir string) error {
			return errors.Join(os.MkdirAll(dir, 0o750), os.WriteFile(filepath.Join(dir, "kube-apiserver.log"), []byte(plane.log.String()), 0o600))
		},
	}, nil
}

// Find returns the path of etcd, kube-apiserver or kube-controller-manager, which it installs if need be.
func (e Envtest) Find(ctx context.Context, program string) (string, error) {
	if e.Progress == nil {
		return binaries.Find(ctx, program, e.Version, io.Discard)
	}
	return binaries.Find(ctx, program, e.Version, e.Progress)
}

func (e Envtest) controllerManager(ctx context.Context) (string, error) {
	return e.Find(ctx, binaries.ControllerManager)
}

func (e Envtest) leash(ctx context.Context, program, help string) (*process.Leash, error) {
	path, err := e.Find(ctx, program)
	if err != nil {
		return nil, err
	}
	// A control plane spends a quarter of its time collecting garbage at Go's default, and has little live data here.
	return process.NewLeash(path, help, "GOGC=400", "GOMEMLIMIT=1500MiB")
}
