package provisioner

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
)

// deprovision removes a claim's cluster, unless that has ever joined. The delete names the
// version that was looked at, so it fails for a cluster that joins in between.
func (p *Provisioner) deprovision(ctx context.Context, claim *placementv1alpha1.ClusterClaim) error {
	name, cluster := clusterName(claim), &clusterv1beta1.MemberCluster{}
	err := p.loop.Client.Get(ctx, client.ObjectKey{Name: name}, cluster)
	switch {
	case apierrors.IsNotFound(err):
	case err != nil:
		return err
	case !serves(cluster, claim):
	case hasEverJoined(cluster):
		return nil
	case cluster.DeletionTimestamp == nil:
		if err := p.loop.Client.Delete(ctx, cluster, client.Preconditions{UID: &cluster.UID, ResourceVersion: &cluster.ResourceVersion}); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	if p.options.Factory == nil {
		return nil
	}
	return p.options.Factory.Delete(ctx, name)
}

// hasEverJoined also counts a heartbeat, which only a joined agent sends and which outlasts its Joined condition.
func hasEverJoined(cluster *clusterv1beta1.MemberCluster) bool {
	agent := cluster.Status.Agent(clusterv1beta1.MemberAgent)
	return agent != nil && (meta.IsStatusConditionTrue(agent.Conditions, clusterv1beta1.ConditionJoined) || !agent.LastReceivedHeartbeat.IsZero())
}
