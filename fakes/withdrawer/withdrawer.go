// Package withdrawer is the half of a hub that a provisioner's tests need: it deletes each
// ClusterClaim that some cluster matches, and keeps the freshness marker on the rest.
// It reads no policies; package issuer does.
package withdrawer

import (
	"context"
	"slices"
	"time"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
	"github.com/fleetproof/fleetproof/fakes"
	"github.com/fleetproof/fleetproof/fakes/internal/claims"
	"github.com/fleetproof/fleetproof/internal/loop"
	"github.com/fleetproof/fleetproof/internal/selection"
)

// Options configure a withdrawer. The zero value waits for an eligible cluster.
type Options struct {
	// RawMatch withdraws as soon as a matching cluster is registered, before it has joined.
	RawMatch bool
	// HeartbeatTimeout is how long a cluster may be silent or unhealthy. Zero means five minutes.
	HeartbeatTimeout time.Duration
}

// Start runs a withdrawer until ctx ends.
func Start(ctx context.Context, config *rest.Config, options Options) (fakes.Fake, error) {
	l, err := loop.New[string](config)
	if err != nil {
		return nil, err
	}
	cached := loop.Watch(l, &placementv1alpha1.ClusterClaim{}, &placementv1alpha1.ClusterClaimList{},
		func(_, after *placementv1alpha1.ClusterClaim) {
			if after != nil {
				l.Enqueue(after.Name)
			}
		})
	fleet := claims.WatchFleet(l, options.RawMatch, options.HeartbeatTimeout, func(before, after *clusterv1beta1.MemberCluster) {
		for _, claim := range cached.List() {
			// A new cluster moves the marker of every claim.
			if before == nil || (after != nil && (before.UID != after.UID || selection.Matches(claim.Spec.ClusterSelectorTerms, after))) {
				l.Enqueue(claim.Name)
			}
		}
	})
	return l.Start(ctx, func(ctx context.Context, name string) (time.Duration, error) {
		claim := cached.Get("", name)
		if claim == nil || claim.DeletionTimestamp != nil {
			return 0, nil
		}
		view := fleet.View(selection.TermAnchors(claim.Spec.ClusterSelectorTerms))
		if slices.ContainsFunc(view.Clusters, func(cluster *clusterv1beta1.MemberCluster) bool {
			return view.Gate.Admits(cluster) && selection.Matches(claim.Spec.ClusterSelectorTerms, cluster)
		}) {
			return 0, loop.Delete(ctx, l.Client, claim)
		}
		_, err := view.AdvanceMarker(ctx, l.Client, claim)
		return view.NextDropout(), client.IgnoreNotFound(err)
	})
}
