package testbed

import (
	"context"
	"errors"
	"fmt"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	coordinationv1client "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/util/retry"
	"k8s.io/utils/ptr"

	"github.com/fleetproof/fleetproof/framework/internal/manifest"
	"github.com/fleetproof/fleetproof/framework/internal/tap"
	"github.com/fleetproof/fleetproof/matrix"
)

// Release gives up the leases that a process held when it ended, as if they had run out.
// Its successor would otherwise wait a whole lease before it began to work.
func (k *Cluster) Release(held []tap.Lease) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	var errs []error
	for _, lease := range held {
		api := coordinationv1client.NewForConfigOrDie(k.Admin).Leases(lease.Namespace)
		err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
			live, err := api.Get(ctx, lease.Name, metav1.GetOptions{})
			if err != nil || ptr.Deref(live.Spec.HolderIdentity, "") != lease.Holder {
				return err
			}
			live.Spec.HolderIdentity, live.Spec.LeaseDurationSeconds = ptr.To(""), ptr.To[int32](1)
			_, err = api.Update(ctx, live, metav1.UpdateOptions{FieldManager: manifest.FieldManager})
			return err
		})
		if err != nil && !apierrors.IsNotFound(err) {
			errs = append(errs, fmt.Errorf("release Lease %s/%s: %w", lease.Namespace, lease.Name, err))
		}
		if lease.Created != "" {
			object := &unstructured.Unstructured{Object: matrix.Object{
				"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": matrix.Object{"namespace": lease.Namespace, "name": lease.Name, "uid": lease.Created},
			}}
			k.unlisted.mu.Lock()
			k.unlisted.leases = append(k.unlisted.leases, object)
			k.unlisted.mu.Unlock()
		}
	}
	return errors.Join(errs...)
}

// Leases returns all that the cluster has, for a process that bypasses the tap.
func (k *Cluster) Leases(ctx context.Context) ([]coordinationv1.Lease, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	list, err := coordinationv1client.NewForConfigOrDie(k.Admin).Leases("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, fmt.Errorf("list the Leases of cluster %s: %w", k.Name, err)
	}
	return list.Items, nil
}
