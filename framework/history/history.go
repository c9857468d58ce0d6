// Package history is what happened in a cell, as invariants judge it.
package history

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetproof/fleetproof/matrix"
)

// Scenario is the author of what a cell's steps write.
const Scenario = "scenario"

// Change is what a version did to its object.
type Change string

// The changes.
const (
	Created Change = "created"
	Updated Change = "updated"
	// Removed means that the object is gone, not just marked for deletion.
	Removed Change = "removed"
)

// Version is one state of one object.
type Version struct {
	Kind   string
	Change Change
	// Object is the new state, or for Removed the last. Previous is nil for Created.
	Object, Previous *unstructured.Unstructured
	// Revision is the resourceVersion. It orders versions within one cluster, never across clusters.
	Revision uint64
	// At is when the harness learned of the version.
	At time.Time
	// Sent is when the request that made the version reached the tap.
	Sent time.Time
	// Delivered is the latest revision of this kind that the author's watches had been sent by then.
	Delivered uint64
	// Author is the actor whose request made the version. It is empty for a write that bypassed the tap.
	Author string
	// Manager is the field manager that most likely made the version. A deletion leaves no such trace.
	Manager string
	// Heartbeat is true for a version that changed only the fields that its kind lists as heartbeats.
	Heartbeat bool
}

// Deletes reports whether this version is the first to show that someone asked to delete the object.
func (v Version) Deletes() bool {
	if v.Previous == nil || v.Previous.GetDeletionTimestamp() != nil {
		return false
	}
	return v.Change == Removed || v.Object.GetDeletionTimestamp() != nil
}

// Name is the object's kind and name, for messages.
func (v Version) Name() string { return Describe(v.Object) }

// Describe returns an object's kind and name, for messages.
func Describe(object *unstructured.Unstructured) string {
	if namespace := object.GetNamespace(); namespace != "" {
		return object.GetKind() + " " + namespace + "/" + object.GetName()
	}
	return object.GetKind() + " " + object.GetName()
}

// Rest is a moment at which every actor had seen, and finished with, all that came before.
type Rest struct {
	Revision uint64
	At       time.Time
}

// Cluster is the history of one cluster.
type Cluster struct {
	// Versions are in order of revision, across kinds.
	Versions []Version
	Rests    []Rest
}

// SinceRest says how stale the author of Versions[i] could have been: it had seen at least
// Versions[:n], and it acted no earlier than at. A decision is justified if any state from there
// to Versions[:i] justifies it. Ownership, limits and identity get no such allowance.
func (c *Cluster) SinceRest(i int) (n int, at time.Time) {
	var rest Rest
	for _, candidate := range c.Rests {
		if candidate.Revision < c.Versions[i].Revision {
			rest = candidate
		}
	}
	for n < i && c.Versions[n].Revision <= rest.Revision {
		n++
	}
	return n, rest.At
}

// Cell is the history of one cell.
type Cell struct {
	Hub *Cluster
	// Members are the histories of member-1, member-2 and so on.
	Members []*Cluster
	// Actors gives the roles that each program and fake played.
	Actors   map[string][]string
	Settings matrix.Settings

	derived []any
}

// Derive returns what derive makes of a cell. It does that once for each type, so that invariants can share the work.
func Derive[T any](cell *Cell, derive func(*Cell) T) T {
	for _, value := range cell.derived {
		if found, is := value.(T); is {
			return found
		}
	}
	value := derive(cell)
	cell.derived = append(cell.derived, value)
	return value
}

// Clusters returns the hub's history and then each member's.
func (c *Cell) Clusters() []*Cluster { return append([]*Cluster{c.Hub}, c.Members...) }

// FakeName is the name of the actor that is a role's fake. No process has it, as their names have no space.
func FakeName(role string) string { return "fake " + role }

// Plays reports whether an actor played a role, or helped a process that did.
func (c *Cell) Plays(actor, role string) bool { return slices.Contains(c.Actors[actor], role) }

// Player returns an actor that played a role, or "".
func (c *Cell) Player(role string) string {
	for _, actor := range slices.Sorted(maps.Keys(c.Actors)) {
		if c.Plays(actor, role) {
			return actor
		}
	}
	return ""
}

// Breach is a broken promise that an invariant found.
type Breach struct {
	Clause string
	// Author is the actor that caused it. Unless that is the subject, the cell's outcome is error.
	Author string
	Seen   string
	// Revision is that of the version which broke it, if one did. The timeline then always shows that.
	Revision uint64
}
