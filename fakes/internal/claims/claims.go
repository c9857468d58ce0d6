// Package claims is what the withdrawer and the issuer share: their view of the fleet and the freshness marker.
package claims

import (
	"cmp"
	"context"
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
	"github.com/fleetproof/fleetproof/internal/loop"
	"github.com/fleetproof/fleetproof/internal/selection"
)

// Fleet watches the member clusters.
type Fleet struct {
	clusters loop.Indexed[*clusterv1beta1.MemberCluster]
	gate     selection.Gate
}

// WatchFleet calls changed, as loop.Watch does, for each event that could alter a selection.
// A zero timeout means KubeFleet's.
func WatchFleet[K comparable](l *loop.Loop[K], rawMatch bool, timeout time.Duration, changed func(before, after *clusterv1beta1.MemberCluster)) *Fleet {
	fleet := &Fleet{gate: selection.Gate{Open: rawMatch, Timeout: cmp.Or(timeout, selection.DefaultTimeout)}}
	fleet.clusters = loop.Watch(l, &clusterv1beta1.MemberCluster{}, &clusterv1beta1.MemberClusterList{},
		func(before, after *clusterv1beta1.MemberCluster) {
			if before == nil || after == nil || !fleet.selectsAlike(before, after) {
				changed(before, after)
			}
		}).IndexBy(func(cluster *clusterv1beta1.MemberCluster) []string { return selection.ClusterAnchors(cluster.Labels) })
	return fleet
}

// selectsAlike lets routine heartbeats pass, but not one that revives a cluster or brings its dropout nearer.
func (f *Fleet) selectsAlike(before, after *clusterv1beta1.MemberCluster) bool {
	gate := f.gateNow()
	wasUntil, _ := selection.EligibleUntil(before, gate.Timeout)
	until, _ := selection.EligibleUntil(after, gate.Timeout)
	was, is := before.Status.ResourceUsage, after.Status.ResourceUsage
	was.ObservationTime = is.ObservationTime
	return before.UID == after.UID && gate.Admits(before) == gate.Admits(after) && !until.Before(wasUntil) &&
		maps.Equal(before.Labels, after.Labels) &&
		equality.Semantic.DeepEqual(before.Spec.Taints, after.Spec.Taints) && equality.Semantic.DeepEqual(was, is) &&
		maps.EqualFunc(before.Status.Properties, after.Status.Properties,
			func(a, b clusterv1beta1.PropertyValue) bool { return a.Value == b.Value })
}

func (f *Fleet) gateNow() selection.Gate {
	gate := f.gate
	gate.Now = time.Now()
	return gate
}

// View is part of the fleet at one moment. A decision and the marker that vouches for it must use the same one.
type View struct {
	Clusters []*clusterv1beta1.MemberCluster
	Gate     selection.Gate
	// earlier is the whole fleet from just before, so the marker vouches for no cluster that came too late to be weighed.
	earlier []*clusterv1beta1.MemberCluster
}

// View returns the clusters with any of the anchors, as they are now.
func (f *Fleet) View(anchors []string) View {
	earlier := f.clusters.List()
	return View{f.clusters.Under(anchors...), f.gateNow(), earlier}
}

// NextDropout is how long until time alone makes a cluster ineligible, and zero if it never will.
func (v View) NextDropout() time.Duration {
	var next time.Duration
	for _, cluster := range v.Clusters {
		until, joined := selection.EligibleUntil(cluster, v.Gate.Timeout)
		if left := until.Sub(v.Gate.Now) + time.Millisecond; joined && left > 0 && (next == 0 || left < next) {
			next = left
		}
	}
	return next
}

// AdvanceMarker records on a claim that every cluster so far has been weighed.
func (v View) AdvanceMarker(ctx context.Context, c client.Client, claim *placementv1alpha1.ClusterClaim) (*placementv1alpha1.ClusterClaim, error) {
	newest := selection.Newest(v.earlier)
	return loop.PatchStatus(ctx, c, claim, func(claim *placementv1alpha1.ClusterClaim) {
		if marker := &claim.Status.LastObservedMostRecentClusterCreationTimestamp; *marker == nil || (*marker).Before(newest) {
			*marker = newest
		}
	})
}
