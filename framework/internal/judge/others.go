package judge

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/check"
	"github.com/fleetproof/fleetproof/framework/internal/match"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
)

// waitedForAnother names who else had to act, if an eventually lacked only what the subject may not write:
// a fake, or on a cluster without them, the kubelet or controller that reports on a workload.
func (j *judgement) waitedForAnother(step record.Step) string {
	if step.Eventually == nil || step.Eventually.Where != "" || ptr.Deref(step.Eventually.Count, 0) == 0 || j.Contract.Clause(step.Clause).Role == matrix.SchemaRole {
		return ""
	}
	var subjects, fakes []string
	for actor, roles := range j.record.Actors {
		if j.isSubject(actor) {
			subjects = append(subjects, roles...)
		} else if j.Contract.Role(roles[0]).Ownership != "" || len(j.Contract.Role(roles[0]).Writes) > 0 {
			fakes = append(fakes, roles...)
		}
	}
	expectation, found, _ := j.seek(step, step.From, step.Until, true)
	kind, paths := expectation.Target.Kind, []string{"create"}
	switch candidates := expectation.Candidates(); {
	case found || candidates > *expectation.Count || (candidates < *expectation.Count && expectation.Target.Of != ""):
		return ""
	case candidates == *expectation.Count:
		paths = match.Paths(expectation.Match)
	}
	listed := func(roles []string) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return check.MayWrite(j.Contract.Contract, roles, kind, path) })
	}
	unlimited := slices.ContainsFunc(subjects, func(role string) bool {
		return j.Contract.Role(role).Name != "" && j.Contract.Role(role).Ownership == ""
	})
	onlyStatus := len(paths) > 0 && !slices.ContainsFunc(paths, func(path string) bool { return !strings.HasPrefix(path, "status.") })
	switch cluster := j.record.Clusters[matrix.MembersFor(step.Cluster)]; {
	case listed(subjects):
		return ""
	case listed(fakes) && !unlimited:
		return "a fake"
	case onlyStatus && cluster.Bare && isWorkload(j.Contract.Kind(kind)) && !slices.ContainsFunc(cluster.Requests, func(request record.Request) bool {
		return j.isSubject(request.Actor) && request.Subresource == "status" && isWorkload(j.Contract.Kind(request.Kind))
	}):
		return "the kubelet or controller that this cluster lacks (if the subject is meant to write that, list it under its role's writes)"
	}
	return ""
}

func isWorkload(kind matrix.Kind) bool {
	resource := kind.GroupVersionResource()
	return resource.Group == "apps" || resource.Group == "batch" || (resource.Group == "" && (resource.Resource == "pods" || resource.Resource == "persistentvolumeclaims"))
}

// leftToTheControlPlane says what a whole cluster would have removed by now, if an eventually found objects that should have gone.
func (j *judgement) leftToTheControlPlane(step record.Step) string {
	cluster := j.record.Clusters[matrix.MembersFor(step.Cluster)]
	if step.Eventually == nil || !cluster.Bare || cluster.Collected {
		return ""
	}
	expectation, _, _ := j.seek(step, step.From, step.Until, true)
	if len(expectation.Matching()) <= ptr.Deref(expectation.Count, 0) {
		return ""
	}
	gone := map[types.UID]bool{}
	for _, version := range cluster.Versions {
		gone[version.Object.GetUID()] = version.Change == history.Removed
	}
	// What holds the objects that the step counts may be another one, such as a Pod that their finalizer waits for.
	for _, kind := range j.Contract.Kinds {
		for _, fields := range record.StateOf(kind.Kind, cluster.Versions) {
			if object := (&unstructured.Unstructured{Object: fields}); awaitsControlPlane(object, gone) && !j.removesItself(kind.Kind) {
				return "only a kubelet or a controller manager would remove " + history.Describe(object)
			}
		}
	}
	return ""
}

// removesItself is true if removing a kind is the very job of a role under test, as for the namespace controller.
func (j *judgement) removesItself(kind string) bool {
	return slices.ContainsFunc(j.Cell.Roles(), func(role string) bool {
		return j.Contract.Role(role).ControlPlane && len(j.Contract.Role(role).Writes[kind]) > 0
	})
}

func awaitsControlPlane(object *unstructured.Unstructured, gone map[types.UID]bool) bool {
	if object.GetDeletionTimestamp() != nil {
		finalizers := object.GetFinalizers()
		return len(finalizers) == 0 || slices.ContainsFunc(finalizers, record.IsControlPlaneFinalizer)
	}
	owners := object.GetOwnerReferences()
	return len(owners) > 0 && !slices.ContainsFunc(owners, func(owner metav1.OwnerReference) bool { return !gone[owner.UID] })
}

// writesUnderAnotherName notes that a built-in process's own fields were written by a field manager that is not
// known to be its. No invariant has judged such a write, and on kcp that would be every one of them.
func (j *judgement) writesUnderAnotherName() {
	for _, process := range j.Processes {
		for _, cluster := range j.record.Clusters {
			for _, version := range cluster.Versions {
				if !process.BuiltIn || version.Author != "" || version.Change != history.Updated || record.HasNoManager(version) {
					continue
				}
				if slices.ContainsFunc(version.Edits(), func(edit history.Edit) bool {
					return check.MayWrite(j.Contract.Contract, process.Roles, version.Kind, strings.Join(edit.Path, "."))
				}) {
					j.cannotTell(fmt.Sprintf("field manager %q did the job of process %s on %s; if that is the cluster's own controller, set the process's fieldManager", version.Manager, process.Name, version.Name()))
					return
				}
			}
		}
	}
}
