package issuer

import (
	"context"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
	"github.com/fleetproof/fleetproof/internal/selection"
)

// countedAnnotation lists the clusters that already counted when a claim was issued.
// Completing the claim with one of them adds nothing, so it must not bring on another claim.
const countedAnnotation = "fleetproof.dev/already-counted"

// plan pairs a policy's claims with its selectors.
type plan struct {
	layer          layer
	demands        []selection.Demand
	keep, withdraw []*placementv1alpha1.ClusterClaim
	// unserved selectors want a claim and have none, not even one that is being deleted.
	unserved []selection.Demand
}

// plan goes by terms and not by position, so a claim in flight survives edits around its selector.
func (i *issuer) plan(layer layer, demands []selection.Demand, own []*placementv1alpha1.ClusterClaim) plan {
	p := plan{layer: layer, demands: demands}
	for _, demand := range demands {
		if demand.WantsClaim() && demand.UsesOnly(i.EligibleKeys) {
			p.unserved = append(p.unserved, demand)
		}
	}
	for _, claim := range own {
		n := slices.IndexFunc(p.unserved, func(demand selection.Demand) bool {
			return selection.SameTerms(demand.Terms, claim.Spec.ClusterSelectorTerms)
		})
		needed := n >= 0 && !delivered(claim, p.unserved[n]) && !layer.displaces(claim)
		if n >= 0 {
			p.unserved = slices.Delete(p.unserved, n, n+1)
		}
		switch {
		case claim.DeletionTimestamp != nil:
		case needed:
			p.keep = append(p.keep, claim)
		default:
			p.withdraw = append(p.withdraw, claim)
		}
	}
	// A class that has gone, or has narrowed its vocabulary, stops only new claims.
	p.unserved = slices.DeleteFunc(p.unserved, func(demand selection.Demand) bool { return !layer.admits(demand.Terms) })
	return p
}

// delivered reports whether a claim has brought its one cluster, and so makes way for the next.
func delivered(claim *placementv1alpha1.ClusterClaim, demand selection.Demand) bool {
	name := claim.Status.ProvisionedClusterName
	return name != nil && meta.IsStatusConditionTrue(claim.Status.Conditions, placementv1alpha1.ConditionCompleted) &&
		demand.Counts(*name) && !slices.Contains(strings.Split(claim.Annotations[countedAnnotation], ","), *name)
}

func (i *issuer) hasRoom(key policyKey, layer layer, all []*placementv1alpha1.ClusterClaim) bool {
	var counted int
	for _, claim := range all {
		if counts, _ := i.occupies(claim); counts {
			counted++
		}
	}
	return counted < i.ClaimsPerFleet && len(claimsOf(key, all)) < layer.limit
}

// issue creates at most one claim; its event brings the policy back for the next.
func (i *issuer) issue(ctx context.Context, key policyKey, cached plan) error {
	var name string
	var unserved []selection.Demand
	if allowed, err := i.confirm(ctx, func(all []*placementv1alpha1.ClusterClaim) bool {
		own := claimsOf(key, all)
		if name = freeName(all, key.claimName); i.PlainNames {
			name = freeName(own, key.plainClaimName)
		}
		unserved = i.plan(cached.layer, cached.demands, own).unserved
		return len(unserved) > 0 && i.hasRoom(key, cached.layer, all)
	}); !allowed {
		return err
	}
	claim := &placementv1alpha1.ClusterClaim{
		ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{countedAnnotation: strings.Join(unserved[0].Counting, ",")}},
		Spec:       placementv1alpha1.ClusterClaimSpec{PlacementPolicyRef: key.reference(), ClusterSelectorTerms: unserved[0].Terms, ClusterProviderClassName: cached.layer.className()},
	}
	key.label(claim)
	if err := i.create(ctx, claim); !i.PlainNames || !apierrors.IsAlreadyExists(err) {
		return err
	}
	return nil
}

func freeName(taken []*placementv1alpha1.ClusterClaim, nameOf func(int) string) string {
	for n := 0; ; n++ {
		name := nameOf(n)
		if !slices.ContainsFunc(taken, func(claim *placementv1alpha1.ClusterClaim) bool { return claim.Name == name }) {
			return name
		}
	}
}
