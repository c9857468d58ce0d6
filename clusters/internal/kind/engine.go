// Package kind holds the few calls that the kind backend makes to kind's library and to the container engine.
package kind

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"sigs.k8s.io/kind/pkg/apis/config/defaults"
	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"
	"sigs.k8s.io/kind/pkg/cluster"
	"sigs.k8s.io/kind/pkg/cluster/nodeutils"
	kindexec "sigs.k8s.io/kind/pkg/exec"

	"github.com/fleetproof/fleetproof/internal/process"
)

// DefaultImage is the node image of this release of kind.
const DefaultImage = defaults.Image

// ErrTaken means that a cluster of that name exists. It must not be deleted.
var ErrTaken = errors.New("the name is taken")

// Engine is all that the backend needs of kind and of Docker or Podman.
type Engine interface {
	// Fetch makes sure that the engine has an image.
	Fetch(ctx context.Context, image string) error
	// Save writes a local image to an archive.
	Save(ctx context.Context, image, archive string) error
	List() ([]string, error)
	// Create returns the cluster's kubeconfig, which it also writes to a file. After a failure it keeps the nodes, for their logs.
	Create(name, image, kubeconfig string, config *v1alpha4.Cluster) ([]byte, error)
	Delete(name, kubeconfig string) error
	LoadArchive(name, archive string) error
	CollectLogs(name, dir string) error
}

const (
	docker = "docker"
	podman = "podman"
)

// library is the real Engine.
type library struct {
	// program is docker or podman.
	program  string
	fetching sync.Mutex
}

// provider returns a new one for each call, because sharing one between goroutines is a data race.
func (l *library) provider() *cluster.Provider {
	if l.program == podman {
		return cluster.NewProvider(cluster.ProviderWithPodman())
	}
	return cluster.NewProvider(cluster.ProviderWithDocker())
}

func (l *library) run(ctx context.Context, arguments ...string) error {
	if err := process.Run(ctx, process.Command{Arguments: append([]string{l.program}, arguments...)}); err != nil {
		return fmt.Errorf("%s %s: %w", l.program, arguments[0], err)
	}
	return nil
}

// output returns what a command prints on its standard output.
func (l *library) output(ctx context.Context, arguments ...string) (string, error) {
	var text strings.Builder
	err := process.Run(ctx, process.Command{Arguments: append([]string{l.program}, arguments...), Stdout: &text})
	return strings.TrimSpace(text.String()), err
}

func lastLines(output []byte) string {
	const most = 8
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	return strings.Join(lines[max(len(lines)-most, 0):], "\n  ")
}

// explain puts the failed command's output in the error, where kind has only the command line and its exit status.
func (l *library) explain(err error) error {
	if failed := kindexec.RunErrorForError(err); failed != nil {
		return fmt.Errorf("%s failed: %s", strings.Join(failed.Command[:min(len(failed.Command), 2)], " "), lastLines(failed.Output))
	}
	return err
}

func (l *library) List() ([]string, error) {
	names, err := l.provider().List()
	return names, l.explain(err)
}

func (l *library) Create(name, image, kubeconfig string, config *v1alpha4.Cluster) ([]byte, error) {
	provider := l.provider()
	err := provider.Create(name, cluster.CreateWithV1Alpha4Config(config), cluster.CreateWithNodeImage(image),
		cluster.CreateWithKubeconfigPath(kubeconfig), cluster.CreateWithRetain(true))
	if err != nil && strings.Contains(err.Error(), "already exist for a cluster") {
		return nil, ErrTaken
	} else if err != nil {
		return nil, fmt.Errorf("%w\nA kind node is a privileged container, which %s has to be able to run; where it cannot, use --backend envtest", l.explain(err), l.program)
	}
	text, err := provider.KubeConfig(name, false)
	return []byte(text), l.explain(err)
}

func (l *library) Delete(name, kubeconfig string) error {
	return l.explain(l.provider().Delete(name, kubeconfig))
}

func (l *library) LoadArchive(name, archive string) error {
	nodes, err := l.provider().ListInternalNodes(name)
	for i := 0; err == nil && i < len(nodes); i++ {
		var file *os.File
		if file, err = os.Open(archive); err == nil {
			err = errors.Join(l.explain(nodeutils.LoadImageArchive(nodes[i], file)), file.Close())
		}
	}
	return err
}

func (l *library) CollectLogs(name, dir string) error {
	return l.explain(l.provider().CollectLogs(name, dir))
}
