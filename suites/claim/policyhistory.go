package claim

import (
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/internal/selection"
)

// policyIndex picks from a typedHistory all that bears on the claims for one policy: each life of that policy, each claim that
// shares a name with one of its own, and each cluster that ever matches it or that such a claim names.
type policyIndex struct {
	owner owner
	// picked holds indexes of the typedHistory's entries, in order.
	picked []int
}

// policyHistory is a policyIndex with the state at each of its moments. Judging a policy on its own policyHistory gives the same verdict as on
// the whole history, at a cost that does not grow with the rest of the fleet.
type policyHistory struct {
	whole *typedHistory
	owner owner
	hub   *history.Cluster
	// states[i] is the state before entries[i].
	entries []entry
	states  []hubState
	// born gives the index of the entry that created each object.
	born map[types.UID]int
}

// lives lists, for each policy, claim name and cluster name, the indexes of its entries.
type lives struct {
	policies         map[owner][]int
	claims, clusters map[string][]int
	// looks holds each state of a cluster that could match other terms than the one before it.
	looks []*cluster
}

func livesIn(entries []entry) lives {
	l := lives{policies: map[owner][]int{}, claims: map[string][]int{}, clusters: map[string][]int{}}
	latest := map[string]*cluster{}
	for i, e := range entries {
		switch {
		case e.policy != nil:
			l.policies[asOwner(e.policy)] = append(l.policies[asOwner(e.policy)], i)
		case e.claim != nil:
			l.claims[e.claim.Name] = append(l.claims[e.claim.Name], i)
		case e.cluster != nil:
			l.clusters[e.cluster.Name] = append(l.clusters[e.cluster.Name], i)
			if was := latest[e.cluster.Name]; was == nil || !looksAlike(was, e.cluster) {
				l.looks, latest[e.cluster.Name] = append(l.looks, e.cluster), e.cluster
			}
		}
	}
	return l
}

func looksAlike(a, b *cluster) bool {
	return maps.Equal(a.Labels, b.Labels) && maps.Equal(a.Status.Properties, b.Status.Properties) && reflect.DeepEqual(a.Status.ResourceUsage, b.Status.ResourceUsage)
}

func indexPolicies(entries []entry) (indexes []policyIndex) {
	l, events := livesIn(entries), map[owner][]claimEvent{}
	for _, e := range claimEventsIn(entries) {
		if events[e.owner()] == nil {
			indexes = append(indexes, policyIndex{owner: e.owner()})
		}
		events[e.owner()] = append(events[e.owner()], e)
	}
	for i := range indexes {
		indexes[i].picked = l.pick(entries, indexes[i].owner, events[indexes[i].owner])
	}
	return indexes
}

func (l lives) pick(entries []entry, o owner, events []claimEvent) []int {
	claims, clusters := map[string]bool{}, map[string]bool{}
	for _, e := range events {
		c := entries[e.index].claim
		claims[c.Name], clusters[ptr.Deref(c.Status.ProvisionedClusterName, "")] = true, true
	}
	var spec *placementv1alpha1.PolicySpec
	for _, i := range l.policies[o] {
		if next := &entries[i].policy.Spec; !reflect.DeepEqual(spec, next) {
			spec = next
			for _, c := range l.looks {
				if selection.Concerns(spec, c) {
					clusters[c.Name] = true
				}
			}
		}
	}
	picked := slices.Clone(l.policies[o])
	for name := range claims {
		picked = append(picked, l.claims[name]...)
	}
	for name := range clusters {
		picked = append(picked, l.clusters[name]...)
	}
	slices.Sort(picked)
	return picked
}

func (c *typedHistory) pick(t policyIndex) *policyHistory {
	s := &policyHistory{whole: c, owner: t.owner, hub: &history.Cluster{Rests: c.Hub.Rests}, states: []hubState{emptyState()}, born: map[types.UID]int{}}
	for i, index := range t.picked {
		e := c.entries[index]
		if e.Change == history.Created {
			s.born[e.Object.GetUID()] = i
		}
		s.entries, s.hub.Versions, s.states = append(s.entries, e), append(s.hub.Versions, e.Version), append(s.states, s.states[i].after(e))
	}
	return s
}

func (c *typedHistory) historyOf(of *claim) *policyHistory {
	return c.pick(c.indexes[slices.IndexFunc(c.indexes, func(t policyIndex) bool { return t.owner == ownerOf(of) })])
}

// inEachPolicy judges one policyHistory at a time, so that they are never all in memory.
func inEachPolicy(judge func(*policyHistory) []history.Breach) func(*typedHistory) []history.Breach {
	return func(c *typedHistory) (breaches []history.Breach) {
		for _, t := range c.indexes {
			breaches = append(breaches, judge(c.pick(t))...)
		}
		return breaches
	}
}

// claimEvents leaves out those of another policy's claims, which are in the policyHistory only for their names.
func (s *policyHistory) claimEvents() []claimEvent {
	return slices.DeleteFunc(claimEventsIn(s.entries), func(e claimEvent) bool { return e.owner() != s.owner })
}

func (s *policyHistory) issues() []claimEvent {
	return slices.DeleteFunc(s.claimEvents(), func(e claimEvent) bool { return !e.isIssue() })
}
