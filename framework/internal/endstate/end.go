// Package endstate compares how a cell ended under a fault with how it ends without one. It reads no clock, file or socket.
package endstate

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
)

// End is every object that one run of a cell had, and what became of it.
type End struct{ objects []*object }

// sort is a kind on one cluster.
type sort struct{ place, kind string }

type object struct {
	sort
	// Unstructured is its last state.
	*unstructured.Unstructured
	// stays is false once it is gone, or only waits for the garbage collector.
	stays bool
	// made and deleted are true if the subject did that.
	made, deleted bool
	// early is true if it was there before the first step, as what a process makes when it starts is.
	early bool
}

// Of returns the end of a recorded cell, whose subject is the given processes.
func Of(cell *record.Cell, processes []*matrix.Process) (end End) {
	for n, cluster := range cell.Clusters {
		seen := objects{}
		for _, version := range cluster.Versions {
			bySubject := slices.ContainsFunc(processes, func(p *matrix.Process) bool { return p.Name == version.Author })
			o := seen[version.Object.GetUID()]
			if o == nil {
				o = &object{sort: sort{cluster.Place, version.Kind}, early: len(cell.Steps) > 0 && version.Revision <= cell.Steps[0].Began.Revisions[n]}
				seen[version.Object.GetUID()], end.objects = o, append(end.objects, o)
			}
			o.Unstructured, o.stays = version.Object, version.Change != history.Removed
			// Any controller whose cache lags may make a child for an owner that has just gone, and may race the collector to delete one.
			if bySubject && !seen.isGarbage(o, 0) {
				o.made, o.deleted = o.made || version.Change == history.Created, o.deleted || version.Deletes()
			}
		}
		var garbage []*object
		for _, o := range seen {
			if (cluster.Collected || !cluster.Bare) && seen.isGarbage(o, 0) {
				garbage = append(garbage, o)
			}
		}
		for _, o := range garbage {
			o.stays = false
		}
	}
	return end
}

type objects map[types.UID]*object

// isGarbage is true for an object whose owners are all known to be gone, or to be garbage themselves.
func (all objects) isGarbage(o *object, depth int) bool {
	// Owners may form a cycle.
	const deepest = 8
	owners := o.GetOwnerReferences()
	return len(owners) > 0 && depth < deepest && !slices.ContainsFunc(owners, func(reference metav1.OwnerReference) bool {
		owner := all[reference.UID]
		return owner == nil || (owner.stays && !all.isGarbage(owner, depth+1))
	})
}
