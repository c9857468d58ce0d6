// Package alias looks after the label kubefleet.dev/cluster-alias on member clusters: Start seeds it, and Webhook guards it.
package alias

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	"github.com/fleetproof/fleetproof/fakes"
	"github.com/fleetproof/fleetproof/internal/loop"
)

// Label holds a cluster's alias.
const Label = "kubefleet.dev/cluster-alias"

// Start gives each cluster without the label its own name as its alias, until ctx ends. It leaves any value, even an empty one.
func Start(ctx context.Context, config *rest.Config) (fakes.Fake, error) {
	l, err := loop.New[string](config)
	if err != nil {
		return nil, err
	}
	clusters := loop.Watch(l, &clusterv1beta1.MemberCluster{}, &clusterv1beta1.MemberClusterList{}, func(_, after *clusterv1beta1.MemberCluster) {
		if after != nil {
			l.Enqueue(after.Name)
		}
	})
	return l.Start(ctx, func(ctx context.Context, name string) (time.Duration, error) {
		cluster := clusters.Get("", name)
		if cluster == nil || cluster.DeletionTimestamp != nil || metav1.HasLabel(cluster.ObjectMeta, Label) {
			return 0, nil
		}
		_, err := loop.Patch(ctx, l.Client, cluster, func(cluster *clusterv1beta1.MemberCluster) { metav1.SetMetaDataLabel(&cluster.ObjectMeta, Label, name) })
		return 0, client.IgnoreNotFound(err)
	})
}
