package clusters

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/fleetproof/fleetproof/clusters/internal/kind"
)

// Kind makes each cluster with kind's library, on Docker or Podman. It never touches the user's kubeconfig.
// The zero value is ready. Do not copy one that has been used.
type Kind struct {
	// Image is the node image. Empty means kind's own default.
	Image string
	// Images overrides Image for the clusters that it names.
	Images map[string]string
	// Prefix starts each cluster's name in kind. Empty means fleetproof and a random word.
	Prefix string
	// Expected is how many clusters will run at once, for the check of this machine's limits. Zero means one.
	Expected int
	// Keep leaves the clusters running.
	Keep bool
	// LogDir gets the logs of a cluster that fails to start, with any secrets in them. If it is empty, they come in a StartError.
	LogDir string
	// Progress is told what is being made or kept. Nil discards that.
	Progress io.Writer
	// APIServer holds further settings. A file that a flag names has to be in the node image.
	APIServer *APIServer

	once   sync.Once
	engine kind.Engine
	unfit  error
}

// Name returns "kind".
func (*Kind) Name() string { return "kind" }

func (k *Kind) say(format string, arguments ...any) {
	if k.Progress != nil {
		_, _ = fmt.Fprintf(k.Progress, format+"\n", arguments...)
	}
}

// prepare also deletes the clusters of any run that was killed.
func (k *Kind) prepare(ctx context.Context) error {
	k.once.Do(func() {
		k.Prefix = cmp.Or(k.Prefix, "fleetproof-"+strings.ToLower(rand.Text()[:6]))
		if k.engine == nil {
			k.engine, k.unfit = kind.Detect(ctx, max(k.Expected, 1))
		}
		if k.unfit == nil {
			k.unfit = kind.SweepAbandoned(k.engine, k.say)
		}
	})
	return k.unfit
}

// Create returns once the cluster's API server and controllers work.
func (k *Kind) Create(ctx context.Context, name string) (*Cluster, error) {
	if err := k.APIServer.Check(); err != nil {
		return nil, err
	}
	if err := k.prepare(ctx); err != nil {
		return nil, err
	}
	fullName, image := k.Prefix+"-"+name, cmp.Or(k.Images[name], k.Image, kind.DefaultImage)
	if err := k.engine.Fetch(ctx, image); err != nil {
		return nil, err
	}
	taken, err := k.engine.List()
	if err != nil {
		return nil, err
	}
	if slices.Contains(taken, fullName) {
		return nil, nameTaken(fullName)
	}
	record, err := kind.NewRecord(fullName)
	if err != nil {
		return nil, err
	}
	k.say("Creating kind cluster %s", fullName)
	// This takes no context, and a delete sent before it returns could miss a container.
	kubeconfig, err := k.engine.Create(fullName, image, record.Kubeconfig, k.APIServer.kindConfig())
	if errors.Is(err, kind.ErrTaken) {
		return nil, errors.Join(nameTaken(fullName), record.Remove())
	}
	cluster := k.describe(name, fullName, record)
	if err == nil {
		err = cluster.connect(ctx, kubeconfig)
	}
	if err == nil {
		return cluster, nil
	}
	failure := &StartError{Cluster: name, Err: fmt.Errorf("create kind cluster %s: %w", fullName, cmp.Or(context.Cause(ctx), err))}
	if k.LogDir != "" && ctx.Err() == nil {
		_ = cluster.ExportLogs(k.LogDir + "/" + name) // A node that never started has none.
	} else if ctx.Err() == nil {
		failure.Logs = readLogs(cluster.ExportLogs)
	}
	return nil, errors.Join(failure, cluster.Delete())
}

func nameTaken(name string) error {
	return fmt.Errorf("a kind cluster named %s already exists, and is left as it is; delete it, or choose another name", name)
}

func (k *Kind) describe(name, fullName string, record *kind.Record) *Cluster {
	return &Cluster{
		Name: name, HasControllers: true,
		ExportLogs:  func(dir string) error { return k.engine.CollectLogs(fullName, dir) },
		LoadArchive: func(_ context.Context, archive string) error { return k.engine.LoadArchive(fullName, archive) },
		LoadImage: func(ctx context.Context, image string) error {
			archive := record.Scratch("image.tar")
			if err := k.engine.Save(ctx, image, archive); err != nil {
				return err
			}
			return k.engine.LoadArchive(fullName, archive)
		},
		Delete: func() error {
			if k.Keep {
				k.say("Kept kind cluster %s, with its kubeconfig in %s. To remove it: kind delete cluster --name %[1]s", fullName, record.Kubeconfig)
				return record.Keep()
			}
			if err := k.engine.Delete(fullName, record.Kubeconfig); err != nil {
				return fmt.Errorf("delete kind cluster %s: %w", fullName, err)
			}
			return record.Remove()
		},
	}
}

// connect waits by itself, because kind's own wait reports success when it times out.
func (c *Cluster) connect(ctx context.Context, kubeconfig []byte) (err error) {
	if c.Config, err = clientcmd.RESTConfigFromKubeConfig(kubeconfig); err != nil {
		return err
	}
	c.Config.QPS = -1
	if wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, startTimeout, true, func(ctx context.Context) (bool, error) {
		err = reach(ctx, c.Config)
		return err == nil, nil
	}) != nil {
		return fmt.Errorf("its API server does not answer: %w", cmp.Or(err, ctx.Err()))
	}
	if collects, err := c.collectsGarbage(ctx, startTimeout); !collects {
		return cmp.Or(err, errors.New("its controller manager did not start"))
	}
	return nil
}
