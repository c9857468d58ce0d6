package clusters

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/fleetproof/fleetproof/clusters/internal/binaries"
	"github.com/fleetproof/fleetproof/internal/process"
)

const startTimeout = 2 * time.Minute

// Envtest runs each cluster as a local kube-apiserver and etcd. The zero value is ready.
type Envtest struct {
	// Progress is told when binaries are being installed. Nil discards that.
	Progress io.Writer
	// Version is a Kubernetes release such as 1.33 or 1.33.4. Empty means the pinned one.
	Version string
}

// Name returns "envtest".
func (Envtest) Name() string { return "envtest" }

// Check refuses a Version that is not one.
func (e Envtest) Check() error { return binaries.CheckVersion(e.Version) }

// Create starts a control plane that ends with the calling process at the latest.
func (e Envtest) Create(ctx context.Context, name string) (*Cluster, error) {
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
	kill := func() {
		apiServer.Cut()
		etcd.Cut()
	}
	// Killing the programs is the only way to interrupt envtest's Start.
	defer context.AfterFunc(ctx, kill)()
	log := &process.Log{}
	config, err := startControlPlane(etcd, apiServer, log)
	if err != nil {
		kill()
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		return nil, fmt.Errorf("start cluster %s: %w", name, err)
	}
	return &Cluster{
		Name: name, Config: config, Delete: func() error { kill(); return nil }, ControllerManager: e.controllerManager,
		ExportLogs: func(dir string) error {
			return errors.Join(os.MkdirAll(dir, 0o750), os.WriteFile(filepath.Join(dir, "kube-apiserver.log"), []byte(log.String()), 0o600))
		},
	}, nil
}

func (e Envtest) find(ctx context.Context, program string) (string, error) {
	if e.Progress == nil {
		return binaries.Find(ctx, program, e.Version, io.Discard)
	}
	return binaries.Find(ctx, program, e.Version, e.Progress)
}

func (e Envtest) controllerManager(ctx context.Context) (string, error) {
	return e.find(ctx, binaries.ControllerManager)
}

func (e Envtest) leash(ctx context.Context, program, help string) (*process.Leash, error) {
	path, err := e.find(ctx, program)
	if err != nil {
		return nil, err
	}
	// A control plane spends a quarter of its time collecting garbage at Go's default, and has little live data here.
	return process.NewLeash(path, help, "GOGC=400", "GOMEMLIMIT=1500MiB")
}

func startControlPlane(etcdLeash, apiServerLeash *process.Leash, log *process.Log) (*rest.Config, error) {
	etcdLog := &process.Log{}
	etcd := &envtest.Etcd{Path: etcdLeash.Path(), DataDir: filepath.Join(etcdLeash.Dir, "data"), StartTimeout: startTimeout, Out: etcdLog, Err: etcdLog}
	// A lone member has only itself to wait for before it elects a leader.
	etcd.Configure().Set("heartbeat-interval", "10").Set("election-timeout", "100")
	if err := etcd.Start(); err != nil {
		return nil, fmt.Errorf("etcd did not start: %w\n%s", err, etcdLog.Tail())
	}

	server := &envtest.APIServer{
		Path: apiServerLeash.Path(), CertDir: filepath.Join(apiServerLeash.Dir, "certs"),
		EtcdURL: etcd.URL, StartTimeout: startTimeout, Out: log, Err: log,
	}
	if err := os.Mkdir(server.CertDir, 0o700); err != nil {
		return nil, err
	}
	server.Configure().
		// The watch cache stalls reads of quiet kinds, and answers a CRD's first watch with 429.
		Set("watch-cache", "false").
		// Without that cache, compaction would expire the watch of a quiet kind.
		Set("etcd-compaction-interval", "0").
		Set("enable-priority-and-fairness", "false").
		// The default is the host's outward address, and a machine may have none.
		Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none")
	if err := server.Start(); err != nil {
		return nil, fmt.Errorf("kube-apiserver did not start: %w\n%s", err, log.Tail())
	}
	plane := &envtest.ControlPlane{APIServer: server, Etcd: etcd}
	admin, err := plane.AddUser(envtest.User{Name: "fleetproof", Groups: []string{"system:masters"}}, &rest.Config{QPS: -1})
	if err != nil {
		return nil, err
	}
	return admin.Config(), nil
}
