package claim

import (
	"cmp"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/internal/selection"
)

// typedHistory is the hub's whole history in the contract's own types.
type typedHistory struct {
	*history.Cell
	entries []entry
	// born gives the version that created each object.
	born map[types.UID]history.Version
	// indexes are in the order of their first claims.
	indexes []policyIndex
	// misfit says why the history could not be read.
	misfit error
}

// entry is a version with its object in its own type. For a removal, that is the object's last state.
type entry struct {
	history.Version
	policy  *policy
	cluster *cluster
	claim   *claim
	// earlierClaim is the claim's previous state.
	earlierClaim *claim
}

func invariant(name, expected string, kinds []string, judge func(*typedHistory) []history.Breach, clauses ...string) framework.Invariant {
	return framework.Invariant{Name: name, Expected: expected, Clauses: clauses, Kinds: kinds, Judge: func(cell *history.Cell) []history.Breach {
		c := history.Derive(cell, readHistory)
		if c.misfit != nil {
			// With no author this makes the cell an error, and so never a pass.
			return []history.Breach{{Seen: c.misfit.Error()}}
		}
		return judge(c)
	}}
}

func readHistory(cell *history.Cell) *typedHistory {
	c, claims := &typedHistory{Cell: cell, born: map[types.UID]history.Version{}}, map[types.UID]*claim{}
	for _, version := range cell.Hub.Versions {
		e, uid := entry{Version: version}, version.Object.GetUID()
		if version.Change == history.Created {
			c.born[uid] = version
		}
		var err error
		switch version.Kind {
		case placementv1alpha1.KindPlacementPolicy, placementv1alpha1.KindClusterPlacementPolicy:
			e.policy, err = decode[policy](version)
		case clusterv1beta1.KindMemberCluster:
			e.cluster, err = decode[cluster](version)
		case placementv1alpha1.KindClusterClaim:
			e.claim, err = decode[claim](version)
			e.earlierClaim, claims[uid] = claims[uid], e.claim
		}
		if err != nil {
			return &typedHistory{misfit: fmt.Errorf("%s does not fit its type: %w", version.Name(), err)}
		}
		c.entries = append(c.entries, e)
	}
	c.indexes = indexPolicies(c.entries)
	return c
}

func decode[T any](version history.Version) (*T, error) {
	object := new(T)
	return object, runtime.DefaultUnstructuredConverter.FromUnstructured(version.Object.Object, object)
}

// claimEvent is a version of a claim. before is nil when it was created, and after when it was removed.
type claimEvent struct {
	history.Version
	// index is the version's place in the typedHistory or policyHistory that it came from.
	index         int
	before, after *claim
}

func claimEventsIn(entries []entry) (events []claimEvent) {
	for i, e := range entries {
		if e.claim == nil {
			continue
		}
		event := claimEvent{e.Version, i, e.earlierClaim, e.claim}
		if e.Change == history.Removed {
			event.after = nil
		}
		events = append(events, event)
	}
	return events
}

// isIssue is false for a claim that a step made. Anyone may make one, for any reason.
func (e claimEvent) isIssue() bool { return e.before == nil && e.Author != history.Scenario }

func (e claimEvent) isWithdrawal() bool { return e.Deletes() && e.Author != history.Scenario }

func (e claimEvent) owner() owner { return ownerOf(cmp.Or(e.after, e.before)) }

func (e claimEvent) breach(clause, format string, arguments ...any) history.Breach {
	return history.Breach{Clause: clause, Author: e.Author, Revision: e.Revision, Seen: e.Author + " " + fmt.Sprintf(format, arguments...)}
}

// byHand reports whether a step made the object.
func (c *typedHistory) byHand(uid types.UID) bool { return c.born[uid].Author == history.Scenario }

func (c *typedHistory) gate(at time.Time) selection.Gate {
	return selection.Gate{Timeout: c.Settings.Duration("heartbeatTimeout"), Now: at}
}

// last returns the whole hub as the history leaves it.
func (c *typedHistory) last() hubState {
	w := emptyState()
	for _, e := range c.entries {
		w.apply(e)
	}
	return w
}

// end is the time of the last version or rest. An invariant reads no clock, so that a saved history gets the same verdict.
func (c *typedHistory) end() (at time.Time) {
	if n := len(c.Hub.Versions); n > 0 {
		at = c.Hub.Versions[n-1].At
	}
	if n := len(c.Hub.Rests); n > 0 && c.Hub.Rests[n-1].At.After(at) {
		at = c.Hub.Rests[n-1].At
	}
	return at
}
