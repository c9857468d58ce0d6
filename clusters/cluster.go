// Package clusters makes and removes the Kubernetes clusters that a run uses.
// A Backend does only that: all that follows a kubeconfig is shared.
package clusters

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
)

// Backend makes clusters.
type Backend interface {
	// Name is how flags and reports call the backend.
	Name() string
	// Create returns a cluster whose API server is ready. On an error it leaves nothing behind.
	Create(ctx context.Context, name string) (*Cluster, error)
}

// Cluster is one running cluster.
type Cluster struct {
	// Name is the cluster's name in its topology, such as "hub".
	Name string
	// Config has admin rights.
	Config *rest.Config
	// Delete removes what the backend made.
	Delete func() error

	// Borrowed is true for a cluster that outlasts the run, from which all that the run adds has to be removed.
	Borrowed bool
	// Soiled is for the borrower to set before Delete, if it could not do that.
	Soiled bool
	// Shared is true when others may use it too.
	Shared bool
	// HasControllers is true for a cluster with a namespace controller and a garbage collector of its own.
	HasControllers bool
	// ControllerManager returns the path of a kube-controller-manager that fits the cluster.
	// It is set only for a bare API server on this machine.
	ControllerManager func(context.Context) (string, error)
	// LoadImage and LoadArchive put a local image on the nodes. They are nil where the backend cannot.
	LoadImage, LoadArchive func(ctx context.Context, source string) error
	// ExportLogs saves the control plane's logs in a folder. It is nil where the backend has none.
	ExportLogs func(dir string) error

	// installed names the CRDs that InstallCRDs created.
	installed []string
	// served holds the kind of each CRD that InstallCRDs has made sure of, by the CRD's name.
	served map[string]metav1.TypeMeta
	// collected are those of the kinds that the cluster's own garbage collector is known to resolve.
	collected []metav1.TypeMeta
	// unaggregated are the roles that AggregateRoles has changed, as it found them.
	unaggregated []rbacv1.ClusterRole
	// featureGates is the value of the API server's flag.
	featureGates string
	awaitReady   func(context.Context) error
}

// AwaitReady returns at once, except on a cluster from Envtest with Early that is still starting.
func (c *Cluster) AwaitReady(ctx context.Context) error {
	if c.awaitReady == nil {
		return nil
	}
	return c.awaitReady(ctx)
}

// Local reports whether the cluster is a bare API server on this machine: it can reach loopback, and runs no Pod.
func (c *Cluster) Local() bool { return c.ControllerManager != nil }

// CreateAll makes clusters in parallel. If one fails, it deletes the others.
func CreateAll(ctx context.Context, backend Backend, names ...string) ([]*Cluster, error) {
	made := make([]*Cluster, len(names))
	group, ctx := errgroup.WithContext(ctx)
	for i, name := range names {
		group.Go(func() (err error) {
			made[i], err = backend.Create(ctx, name)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, errors.Join(err, DeleteAll(slices.DeleteFunc(made, func(c *Cluster) bool { return c == nil })...))
	}
	return made, nil
}

// DeleteAll deletes every cluster, even if one cannot be.
func DeleteAll(all ...*Cluster) error {
	faults := make([]error, len(all))
	for i, cluster := range all {
		faults[i] = cluster.Delete()
	}
	return errors.Join(faults...)
}
