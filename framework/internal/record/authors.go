package record

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetproof/fleetproof/framework/history"
)

// Authors remembers who created each object and who added each of its fields.
type Authors map[field]string

// field has an empty path for the object itself.
type field struct {
	uid  types.UID
	path string
}

// Learn takes in the next version.
func (a Authors) Learn(version history.Version) {
	uid := version.Object.GetUID()
	if version.Change == history.Created {
		a[field{uid, ""}] = version.Author
	}
	for _, edit := range version.Edits() {
		if edit.Before == nil {
			a[field{uid, strings.Join(edit.Path, ".")}] = version.Author
		}
	}
}

// Of returns who added the field at a dotted path, or with an empty path who created the object.
func (a Authors) Of(uid types.UID, path string) string { return a[field{uid, path}] }

// IsControlPlane reports whether a field manager is one that writes on any whole cluster.
func IsControlPlane(manager string) bool {
	return slices.Contains([]string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet"}, manager)
}

// HasNoManager is true for a deletion and for taking a finalizer off, which leave no field manager behind.
func HasNoManager(version history.Version) bool {
	return version.Deletes() || version.Change == history.Removed || !slices.ContainsFunc(version.Edits(), func(edit history.Edit) bool { return edit.After != nil })
}

// MayBeCollected is true for the deletion of an object whose owners are not known to stay.
func MayBeCollected(version history.Version, earlier []history.Version) bool {
	owners := version.Object.GetOwnerReferences()
	return version.Deletes() && len(owners) > 0 && !slices.ContainsFunc(owners, func(owner metav1.OwnerReference) bool {
		for _, last := range slices.Backward(earlier) {
			if last.Object.GetUID() == owner.UID {
				return last.Change != history.Removed && last.Object.GetDeletionTimestamp() == nil
			}
		}
		return false
	})
}

// MayBeFinished is true for the removal of a deleted object that only the control plane was holding:
// the API server a CRD, the namespace controller a Namespace, a kubelet a Pod, or the collector an owner.
func MayBeFinished(version history.Version) bool {
	return version.Change == history.Removed && version.Previous != nil && version.Previous.GetDeletionTimestamp() != nil &&
		!slices.ContainsFunc(version.Previous.GetFinalizers(), func(name string) bool {
			return !IsControlPlaneFinalizer(name) && name != "customresourcecleanup.apiextensions.k8s.io"
		})
}

// IsControlPlaneFinalizer reports whether only one of Kubernetes' own controllers takes a finalizer off.
func IsControlPlaneFinalizer(name string) bool {
	return slices.Contains([]string{
		metav1.FinalizerDeleteDependents, metav1.FinalizerOrphanDependents, "kubernetes.io/pvc-protection", "kubernetes.io/pv-protection",
	}, name)
}
