// Package issuer turns placement policies that lack clusters into ClusterClaims,
// and withdraws each claim once it is no longer needed. Where classes exist, it speaks the fulfilment layer.
package issuer

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
	"github.com/fleetproof/fleetproof/fakes"
	"github.com/fleetproof/fleetproof/fakes/internal/claims"
	"github.com/fleetproof/fleetproof/internal/loop"
	"github.com/fleetproof/fleetproof/internal/selection"
)

// Finalizer keeps a policy until its claims are gone.
const Finalizer = "placement.kubefleet.dev/claim-cleanup"

// Options configure an issuer. The zero value has the FEP's default limits and every remedy in SPIKE.md.
type Options struct {
	// ClaimsPerPolicy and ClaimsPerFleet bound the claims that exist at once. Zero means one.
	ClaimsPerPolicy, ClaimsPerFleet int
	// EligibleKeys, when not empty, are the only label and property keys that may lead to a claim.
	EligibleKeys []string
	// HeartbeatTimeout is how long a cluster may be silent or unhealthy. Zero means five minutes.
	HeartbeatTimeout time.Duration

	// Each of the rest gives up one remedy for the FEP read word for word.

	// RawMatch counts a cluster as soon as it is registered, joined or not.
	RawMatch bool
	// NoCleanup leaves the claims of a deleted policy behind.
	NoCleanup bool
	// PlainNames names a claim after its policy alone, whatever the namespace.
	PlainNames bool
	// NoRecheck acts on events only, so a cluster that goes silent still counts.
	NoRecheck bool
}

type issuer struct {
	Options
	loop            *loop.Loop[policyKey]
	client          client.Client
	fleet           *claims.Fleet
	claims          loop.Indexed[*placementv1alpha1.ClusterClaim]
	policies        loop.Indexed[*placementv1alpha1.PlacementPolicy]
	clusterPolicies loop.Indexed[*placementv1alpha1.ClusterPlacementPolicy]
	servesClasses   bool
	classes         func() []*placementv1alpha1.ClusterProviderClass
	ledger          ledger
	// intruded is set when someone else makes a claim, which the ledger may lack.
	intruded atomic.Bool
	// wanting holds the key of each policy that may be waiting for room under the fleet's limit.
	wanting sync.Map
}

// Start runs an issuer until ctx ends.
func Start(ctx context.Context, config *rest.Config, options Options) (fakes.Fake, error) {
	if options.ClaimsPerPolicy < 0 || options.ClaimsPerFleet < 0 {
		return nil, errors.New("a claim limit cannot be negative")
	}
	options.ClaimsPerPolicy, options.ClaimsPerFleet = cmp.Or(options.ClaimsPerPolicy, 1), cmp.Or(options.ClaimsPerFleet, 1)
	l, err := loop.New[policyKey](config)
	if err != nil {
		return nil, err
	}
	i := &issuer{Options: options, loop: l, client: l.Client}
	i.policies = loop.Watch(l, &placementv1alpha1.PlacementPolicy{}, &placementv1alpha1.PlacementPolicyList{},
		func(before, after *placementv1alpha1.PlacementPolicy) { l.Enqueue(keyOf(cmp.Or(after, before))) }).IndexBy(anchorsOf)
	i.clusterPolicies = loop.Watch(l, &placementv1alpha1.ClusterPlacementPolicy{}, &placementv1alpha1.ClusterPlacementPolicyList{},
		func(before, after *placementv1alpha1.ClusterPlacementPolicy) { l.Enqueue(keyOf(cmp.Or(after, before))) }).IndexBy(anchorsOf)
	i.claims = loop.Watch(l, &placementv1alpha1.ClusterClaim{}, &placementv1alpha1.ClusterClaimList{}, i.claimChanged).
		IndexBy(func(claim *placementv1alpha1.ClusterClaim) []string {
			return []string{claim.Spec.PlacementPolicyRef.Name}
		})
	i.fleet = claims.WatchFleet(l, options.RawMatch, options.HeartbeatTimeout, i.clusterChanged)
	if err := i.watchClasses(ctx); err != nil {
		return nil, err
	}
	return l.Start(ctx, i.reconcile)
}

func (i *issuer) claimChanged(before, after *placementv1alpha1.ClusterClaim) {
	if after != nil && !issuedHere(after) {
		i.intruded.Store(true)
	}
	if key, isPolicy := ownerOf(cmp.Or(after, before)); isPolicy {
		i.loop.Enqueue(key)
	}
	if before != nil && (after == nil || after.UID != before.UID || after.Spec.ClusterProviderClassName != "") {
		for key := range i.wanting.Range {
			i.loop.Enqueue(key.(policyKey))
		}
	}
}

func (i *issuer) clusterChanged(before, after *clusterv1beta1.MemberCluster) {
	// A new cluster moves the marker of every claim.
	if before == nil || after == nil || before.UID != after.UID {
		i.enqueueAll()
		return
	}
	anchors := slices.Concat(selection.ClusterAnchors(before.Labels), selection.ClusterAnchors(after.Labels))
	enqueue(i.loop, i.policies.Under(anchors...))
	enqueue(i.loop, i.clusterPolicies.Under(anchors...))
}

func (i *issuer) enqueueAll() {
	enqueue(i.loop, i.policies.List())
	enqueue(i.loop, i.clusterPolicies.List())
}

func enqueue[P client.Object](l *loop.Loop[policyKey], policies []P) {
	for _, policy := range policies {
		l.Enqueue(keyOf(policy))
	}
}

func anchorsOf[P client.Object](policy P) []string {
	spec, _ := partsOf(policy)
	return selection.PolicyAnchors(spec)
}

func (i *issuer) reconcile(ctx context.Context, key policyKey) (time.Duration, error) {
	policy := i.cachedPolicy(key)
	own := claimsOf(key, i.claims.Under(key.Name))
	switch {
	case policy == nil:
		i.wanting.Delete(key)
		return 0, i.sweepOrphans(ctx, key, own)
	case policy.GetDeletionTimestamp() != nil:
		return 0, i.cleanUp(ctx, key, policy, own)
	}
	spec, _ := partsOf(policy)
	anchors := selection.PolicyAnchors(spec)
	if i.servesClasses {
		// A claim with a class also waits for the cluster that it names, whatever its labels.
		anchors = selection.TermAnchors(nil)
	}
	view := i.fleet.View(anchors)
	demands, invalid := selection.Demands(spec, view.Clusters, view.Gate)
	if invalid != nil {
		return 0, i.report(ctx, policy, func(status *placementv1alpha1.PolicyStatus) { describeInvalid(status, policy, invalid) })
	}

	layer, err := i.layerFor(ctx, spec)
	if err != nil {
		return 0, err
	}
	plan := i.plan(layer, demands, own)
	if policy, err = i.carryOut(ctx, policy, plan); err != nil {
		return 0, err
	}
	next, err := i.tend(ctx, key, plan, view)
	if err != nil {
		return 0, err
	}
	if len(own) == 0 && len(plan.unserved) == 0 {
		if policy, err = i.release(ctx, key, policy); err != nil {
			return 0, client.IgnoreNotFound(err)
		}
	}
	err = i.report(ctx, policy, func(status *placementv1alpha1.PolicyStatus) { describe(status, policy, plan, len(own)) })
	if i.NoRecheck {
		return next, err
	}
	return soonest(next, view.NextDropout()), err
}

// carryOut withdraws and issues, and returns the policy as its own writes have left it.
func (i *issuer) carryOut(ctx context.Context, policy client.Object, plan plan) (client.Object, error) {
	var err error
	for _, claim := range plan.withdraw {
		if err := loop.Delete(ctx, i.client, claim); err != nil {
			return nil, err
		}
	}
	// This comes before the look for room, so that no claim can go unnoticed between the two.
	if len(plan.unserved) > 0 {
		i.wanting.Store(keyOf(policy), nil)
	} else {
		i.wanting.Delete(keyOf(policy))
	}
	issuing := len(plan.unserved) > 0 && i.hasRoom(keyOf(policy), plan.layer, i.claims.List())
	if !i.NoCleanup && (issuing || len(plan.keep) > 0) {
		policy, err = loop.Patch(ctx, i.client, policy, func(policy client.Object) { controllerutil.AddFinalizer(policy, Finalizer) })
	}
	if issuing && err == nil {
		err = i.issue(ctx, keyOf(policy), plan)
	}
	return policy, err
}

// tend looks after the claims that are kept. It returns how long until time alone calls for another pass, or zero.
func (i *issuer) tend(ctx context.Context, key policyKey, plan plan, view claims.View) (next time.Duration, err error) {
	for _, claim := range plan.keep {
		if ending(claim) == nil {
			if claim, err = loop.Patch(ctx, i.client, claim, key.label); err == nil {
				claim, err = view.AdvanceMarker(ctx, i.client, claim)
			}
		}
		var due time.Duration
		if err == nil {
			due, err = i.advance(ctx, plan.layer, claim, view)
		}
		if next, err = soonest(next, due), client.IgnoreNotFound(err); err != nil {
			return 0, err
		}
	}
	if len(plan.unserved) > 0 && plan.layer.inPlay {
		for _, claim := range i.claims.List() {
			_, left := i.occupies(claim)
			next = soonest(next, left)
		}
	}
	return next, nil
}
