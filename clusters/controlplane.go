package clusters

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/fleetproof/fleetproof/internal/process"
)

const (
	startTimeout    = 2 * time.Minute
	disabledPlugins = "disable-admission-plugins"
)

// controlPlane is an etcd and a kube-apiserver on this machine.
type controlPlane struct {
	etcd, apiServer *process.Leash
	// flags are the user's, for the API server.
	flags map[string]string
	log   process.Log
	// started is closed when the API server is healthy or has failed, and startErr then says which.
	started  chan struct{}
	startErr error
}

func (p *controlPlane) kill() {
	p.apiServer.Cut()
	p.etcd.Cut()
}

// start returns as soon as the API server takes an admin's requests.
func (p *controlPlane) start(ctx context.Context) (*rest.Config, error) {
	etcdLog := &process.Log{}
	etcd := &envtest.Etcd{Path: p.etcd.Path(), DataDir: filepath.Join(p.etcd.Dir, "data"), StartTimeout: startTimeout, Out: etcdLog, Err: etcdLog}
	// A lone member has only itself to wait for before it elects a leader. Each heartbeat costs CPU, and five is the least to a timeout.
	etcd.Configure().Set("heartbeat-interval", "30").Set("election-timeout", "150")
	if err := etcd.Start(); err != nil {
		return nil, fmt.Errorf("etcd did not start: %w\n%s", err, etcdLog.Tail())
	}

	output := &firstWrite{Writer: &p.log, seen: make(chan struct{})}
	server := &envtest.APIServer{
		Path: p.apiServer.Path(), CertDir: filepath.Join(p.apiServer.Dir, "certs"),
		EtcdURL: etcd.URL, StartTimeout: startTimeout, Out: output, Err: output,
	}
	// A client certificate would be verified anew for each request.
	token, tokens := rand.Text(), filepath.Join(p.apiServer.Dir, "tokens.csv")
	if err := errors.Join(os.Mkdir(server.CertDir, 0o700), os.WriteFile(tokens, []byte(token+",fleetproof,fleetproof,system:masters\n"), 0o600)); err != nil {
		return nil, err
	}
	server.Configure().Set("token-auth-file", tokens).
		// The watch cache stalls reads of quiet kinds, and answers a CRD's first watch with 429.
		Set("watch-cache", "false").
		// Without that cache, compaction would expire the watch of a quiet kind.
		Set("etcd-compaction-interval", "0").
		Set("enable-priority-and-fairness", "false").
		// The default is the host's outward address, and a machine may have none.
		Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none").
		// envtest's range has 254 addresses. This is as large as kind's.
		Set("service-cluster-ip-range", "10.0.0.0/16").
		// No controller is there to remove the finalizer that this plugin puts on volumes and their claims.
		Append(disabledPlugins, "StorageObjectInUseProtection")
	for name, value := range p.flags {
		if name == disabledPlugins {
			// Those that need a missing controller have to stay off.
			server.Configure().Append(name, value)
		} else {
			server.Configure().Set(name, value)
		}
	}
	starting, ended := context.WithCancel(ctx)
	go func() {
		defer ended()
		defer close(p.started)
		if err := server.Start(); err != nil {
			p.startErr = fmt.Errorf("kube-apiserver did not start: %w\n%s", err, p.log.Tail())
		}
	}()
	// Start chooses the port and the certificates, and has done so once the program prints anything.
	select {
	case <-output.seen:
	case <-p.started:
		if p.startErr != nil {
			return nil, p.startErr
		}
	}
	admin := &rest.Config{Host: "https://" + server.HostPort(), BearerToken: token, TLSClientConfig: rest.TLSClientConfig{CAData: server.CA}, QPS: -1}
	if wait.PollUntilContextCancel(starting, 20*time.Millisecond, true, func(ctx context.Context) (bool, error) { return reach(ctx, admin) == nil, nil }) != nil {
		return admin, p.awaitHealth(ctx)
	}
	return admin, nil
}

func (p *controlPlane) awaitHealth(ctx context.Context) error {
	select {
	case <-p.started:
		return p.startErr
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// firstWrite closes seen when it is first written to.
type firstWrite struct {
	io.Writer
	once sync.Once
	seen chan struct{}
}

func (w *firstWrite) Write(text []byte) (int, error) {
	w.once.Do(func() { close(w.seen) })
	return w.Writer.Write(text)
}
