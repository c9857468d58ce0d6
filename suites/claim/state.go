package claim

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/internal/selection"
)

type (
	claim = placementv1alpha1.ClusterClaim
	// policy stands for either kind, as they have the same fields.
	policy  = placementv1alpha1.PlacementPolicy
	cluster = clusterv1beta1.MemberCluster
)

// hubState is the hub at one moment. States share the maps that did not change between them.
type hubState struct {
	policies map[types.UID]*policy
	claims   map[types.UID]*claim
	clusters map[types.UID]*cluster
}

func emptyState() hubState {
	return hubState{map[types.UID]*policy{}, map[types.UID]*claim{}, map[types.UID]*cluster{}}
}

// apply changes the hubState in place.
func (w hubState) apply(e entry) {
	put(w.policies, e, e.policy)
	put(w.claims, e, e.claim)
	put(w.clusters, e, e.cluster)
}

func put[T any](objects map[types.UID]*T, e entry, object *T) {
	if e.Change == history.Removed && object != nil {
		delete(objects, e.Object.GetUID())
	} else if object != nil {
		objects[e.Object.GetUID()] = object
	}
}

// after returns the next hubState, and leaves this one as it is.
func (w hubState) after(e entry) hubState {
	switch {
	case e.policy != nil:
		w.policies = maps.Clone(w.policies)
	case e.claim != nil:
		w.claims = maps.Clone(w.claims)
	case e.cluster != nil:
		w.clusters = maps.Clone(w.clusters)
	}
	w.apply(e)
	return w
}

func (w hubState) fleet() []*cluster { return slices.Collect(maps.Values(w.clusters)) }

// healthy returns the hubState as an issuer sees it that has no patience with ill health.
func (w hubState) healthy() hubState {
	w.clusters = maps.Clone(w.clusters)
	maps.DeleteFunc(w.clusters, func(_ types.UID, c *cluster) bool {
		agent := c.Status.Agent(clusterv1beta1.MemberAgent)
		return agent == nil || !meta.IsStatusConditionTrue(agent.Conditions, clusterv1beta1.ConditionHealthy)
	})
	return w
}

func (w hubState) cluster(name string) *cluster {
	for _, candidate := range w.clusters {
		if candidate.Name == name {
			return candidate
		}
	}
	return nil
}

// owner is what a claim's reference names: a policy, in any of its lives.
type owner struct{ kind, namespace, name string }

func ownerOf(c *claim) owner {
	reference := c.Spec.PlacementPolicyRef
	return owner{reference.Kind, reference.Namespace, reference.Name}
}

func asOwner(p *policy) owner { return owner{p.Kind, p.Namespace, p.Name} }

func refersTo(c *claim, p *policy) bool { return ownerOf(c) == asOwner(p) }

// policyOf returns the policy that a claim names, or nil if that is gone or going.
func (w hubState) policyOf(c *claim) *policy {
	for _, p := range w.policies {
		if refersTo(c, p) && p.DeletionTimestamp == nil {
			return p
		}
	}
	return nil
}

func (w hubState) hasClaim(p *policy) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(w.claims)), func(c *claim) bool { return refersTo(c, p) })
}

// siblings returns the claims that name the same policy as c does, c included.
func (w hubState) siblings(c *claim) []*claim {
	return slices.DeleteFunc(slices.Collect(maps.Values(w.claims)), func(other *claim) bool { return ownerOf(other) != ownerOf(c) })
}

// demandsFor returns the selectors of a policy that have a claim's terms. It returns false for an invalid policy.
func demandsFor(c *claim, p *policy, fleet []*cluster, gate selection.Gate) ([]selection.Demand, bool) {
	demands, err := selection.Demands(&p.Spec, fleet, gate)
	return slices.DeleteFunc(demands, func(d selection.Demand) bool { return !selection.SameTerms(d.Terms, c.Spec.ClusterSelectorTerms) }), err == nil
}

// lacks reports whether a selector wants a claim under every reading of minCount.
func lacks(d selection.Demand) bool { return d.WantsClaim() && len(d.Counting) < d.Minimum }

// completedWith returns the cluster that a claim is completed with, and whether it is completed.
func completedWith(c *claim) (string, bool) {
	if c == nil || !meta.IsStatusConditionTrue(c.Status.Conditions, placementv1alpha1.ConditionCompleted) {
		return "", false
	}
	return ptr.Deref(c.Status.ProvisionedClusterName, ""), true
}

func markerOf(c *claim) *metav1.Time {
	if c == nil {
		return nil
	}
	return c.Status.LastObservedMostRecentClusterCreationTimestamp
}
