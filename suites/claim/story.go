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

// thread picks from a chronicle all that bears on the claims for one policy: each life of that policy, each claim that
// shares a name with one of its own, and each cluster that ever matches it or that such a claim names.
type thread struct {
	owner owner
	// picked holds indexes of the chronicle's entries, in order.
	picked []int
}

// story is a thread with the state at each of its moments. Judging a policy on its own story gives the same verdict as on
// the whole history, at a cost that does not grow with the rest of the fleet.
type story struct {
	whole *chronicle
	owner owner
	hub   *history.Cluster
	// worlds[i] is the state before entries[i].
	entries []entry
	worlds  []world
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

func threadsOf(entries []entry) (threads []thread) {
	l, events := livesIn(entries), map[owner][]claimEvent{}
	for _, e := range claimEventsIn(entries) {
		if events[e.owner()] == nil {
			threads = append(threads, thread{owner: e.owner()})
		}
		events[e.owner()] = append(events[e.owner()], e)
	}
	for i := range threads {
		threads[i].picked = l.pick(entries, threads[i].owner, events[threads[i].owner])
	}
	return threads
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

func (c *chronicle) tell(t thread) *story {
	s := &story{whole: c, owner: t.owner, hub: &history.Cluster{Rests: c.Hub.Rests}, worlds: []world{emptyWorld()}, born: map[types.UID]int{}}
	for i, index := range t.picked {
		e := c.entries[index]
		if e.Change == history.Created {
			s.born[e.Object.GetUID()] = i
		}
		s.entries, s.hub.Versions, s.worlds = append(s.entries, e), append(s.hub.Versions, e.Version), append(s.worlds, s.worlds[i].after(e))
	}
	return s
}

func (c *chronicle) storyOf(of *claim) *story {
	return c.tell(c.threads[slices.IndexFunc(c.threads, func(t thread) bool { return t.owner == ownerOf(of) })])
}

// inEachStory judges one story at a time, so that they are never all in memory.
func inEachStory(judge func(*story) []history.Breach) func(*chronicle) []history.Breach {
	return func(c *chronicle) (breaches []history.Breach) {
		for _, t := range c.threads {
			breaches = append(breaches, judge(c.tell(t))...)
		}
		return breaches
	}
}

// claimEvents leaves out those of another policy's claims, which are in the story only for their names.
func (s *story) claimEvents() []claimEvent {
	return slices.DeleteFunc(claimEventsIn(s.entries), func(e claimEvent) bool { return e.owner() != s.owner })
}

func (s *story) issues() []claimEvent {
	return slices.DeleteFunc(s.claimEvents(), func(e claimEvent) bool { return !e.isIssue() })
}
