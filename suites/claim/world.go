package claim

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/internal/selection"
)

type (
	claim = placementv1alpha1.ClusterClaim
	// policy stands for either kind, as they have the same fields.
	policy  = placementv1alpha1.PlacementPolicy
	cluster = clusterv1beta1.MemberCluster
)

// world is the hub at one moment. Worlds share the maps that did not change between them.
type world struct {
	policies map[types.UID]*policy
	claims   map[types.UID]*claim
	clusters map[types.UID]*cluster
}

// story is a history in the contract's own types. worlds[i] is the state before Versions[i].
type story struct {
	*history.Cell
	versions []history.Version
	worlds   []world
	// born gives the index of the version that created each object.
	born map[types.UID]int
}

func invariant(name, expected string, judge func(*story) []history.Breach) framework.Invariant {
	return framework.Invariant{Name: name, Expected: expected, Judge: func(cell *history.Cell) []history.Breach {
		s, err := tell(cell)
		if err != nil {
			// With no author this makes the cell an error, and so never a pass.
			return []history.Breach{{Seen: err.Error()}}
		}
		return judge(s)
	}}
}

func tell(cell *history.Cell) (*story, error) {
	s := &story{Cell: cell, versions: cell.Hub.Versions, worlds: []world{{}}, born: map[types.UID]int{}}
	for i, version := range s.versions {
		if version.Change == history.Created {
			s.born[version.Object.GetUID()] = i
		}
		var err error
		next := s.worlds[i]
		switch version.Kind {
		case placementv1alpha1.KindPlacementPolicy, placementv1alpha1.KindClusterPlacementPolicy:
			next.policies, err = with(next.policies, version)
		case placementv1alpha1.KindClusterClaim:
			next.claims, err = with(next.claims, version)
		case clusterv1beta1.KindMemberCluster:
			next.clusters, err = with(next.clusters, version)
		}
		if err != nil {
			return nil, fmt.Errorf("%s does not fit its type: %w", version.Name(), err)
		}
		s.worlds = append(s.worlds, next)
	}
	return s, nil
}

func with[T any](objects map[types.UID]*T, version history.Version) (map[types.UID]*T, error) {
	changed, uid := map[types.UID]*T{}, version.Object.GetUID()
	maps.Copy(changed, objects)
	if version.Change == history.Removed {
		delete(changed, uid)
		return changed, nil
	}
	changed[uid] = new(T)
	return changed, runtime.DefaultUnstructuredConverter.FromUnstructured(version.Object.Object, changed[uid])
}

// claimEvent is a version of a claim. before is nil when it was created, and after when it was removed.
type claimEvent struct {
	history.Version
	index         int
	before, after *claim
}

func (s *story) claimEvents() []claimEvent {
	var events []claimEvent
	for i, version := range s.versions {
		if uid := version.Object.GetUID(); version.Kind == placementv1alpha1.KindClusterClaim {
			events = append(events, claimEvent{version, i, s.worlds[i].claims[uid], s.worlds[i+1].claims[uid]})
		}
	}
	return events
}

func (e claimEvent) breach(clause, format string, arguments ...any) history.Breach {
	return history.Breach{Clause: clause, Author: e.Author, Seen: e.Author + " " + fmt.Sprintf(format, arguments...)}
}

// byHand reports whether a step made the object. Anyone may make a claim, for any reason.
func (s *story) byHand(uid types.UID) bool { return s.versions[s.born[uid]].Author == history.Scenario }

func (s *story) gate(at time.Time) selection.Gate {
	return selection.Gate{Timeout: s.Settings.Duration("heartbeatTimeout"), Now: at}
}

func (w world) fleet() []*cluster { return slices.Collect(maps.Values(w.clusters)) }

// healthy returns the world as an issuer sees it that has no patience with ill health.
func (w world) healthy() world {
	w.clusters = maps.Clone(w.clusters)
	maps.DeleteFunc(w.clusters, func(_ types.UID, c *cluster) bool {
		agent := c.Status.Agent(clusterv1beta1.MemberAgent)
		return agent == nil || !meta.IsStatusConditionTrue(agent.Conditions, clusterv1beta1.ConditionHealthy)
	})
	return w
}

func (w world) cluster(name string) *cluster {
	for _, candidate := range w.clusters {
		if candidate.Name == name {
			return candidate
		}
	}
	return nil
}

func refersTo(c *claim, p *policy) bool {
	reference := c.Spec.PlacementPolicyRef
	return reference.Kind == p.Kind && reference.Namespace == p.Namespace && reference.Name == p.Name
}

// policyOf returns the policy that a claim names, or nil if that is gone or going.
func (w world) policyOf(c *claim) *policy {
	for _, p := range w.policies {
		if refersTo(c, p) && p.DeletionTimestamp == nil {
			return p
		}
	}
	return nil
}

func (w world) hasClaim(p *policy) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(w.claims)), func(c *claim) bool { return refersTo(c, p) })
}

// siblings returns the claims that name the same policy as c does, c included.
func (w world) siblings(c *claim) []*claim {
	own := c.Spec.PlacementPolicyRef
	return slices.DeleteFunc(slices.Collect(maps.Values(w.claims)), func(other *claim) bool {
		reference := other.Spec.PlacementPolicyRef
		return reference.Kind != own.Kind || reference.Namespace != own.Namespace || reference.Name != own.Name
	})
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
