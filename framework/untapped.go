package framework

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/recorder"
	"github.com/fleetproof/fleetproof/framework/internal/tap"
	"github.com/fleetproof/fleetproof/matrix"
)

// historyOf returns a view's versions with their authors. For a program that bypasses the tap, those come from field managers.
func (s *stage) historyOf(ctx context.Context, site *site, view *recorder.View) ([]history.Version, []tap.Request, error) {
	versions, requests, err := view.History(ctx)
	suspects := slices.DeleteFunc(s.worker.running(), func(p *program) bool { return len(p.links) > 0 || (p.spec.BuiltIn && p.home != site) })
	for i := range versions {
		if version := &versions[i]; version.Author == "" && len(suspects) > 0 {
			version.Author, version.Sent, version.Delivered = likelyAuthor(*version, versions[:i], suspects), version.At, version.Revision
		}
	}
	return versions, requests, err
}

// controlPlaneManagers write on any whole cluster.
var controlPlaneManagers = []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet"}

// isTraceless is true for a deletion and for taking a finalizer off, which name no manager.
func isTraceless(version history.Version) bool {
	return version.Deletes() || version.Change == history.Removed || !slices.ContainsFunc(version.Edits(), func(edit history.Edit) bool { return edit.After != nil })
}

// mayBeCollected is true for the deletion of an object whose owners are not known to stay.
func mayBeCollected(version history.Version, earlier []history.Version) bool {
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

// likelyAuthor returns "" when it cannot tell.
func likelyAuthor(version history.Version, earlier []history.Version, suspects []*program) string {
	traceless := isTraceless(version)
	for _, p := range suspects {
		switch {
		case !traceless && version.Manager == cmp.Or(p.spec.FieldManager, "kube-controller-manager"):
			return p.spec.Name
		case traceless && len(suspects) == 1 && !mayBeCollected(version, earlier):
			return p.spec.Name
		}
	}
	return ""
}

// unexplainedWrites lists the writes that a deployed program may have made, and that no invariant has judged for want of an author.
func (t *trial) unexplainedWrites() (doubts []string) {
	if !slices.ContainsFunc(t.processes, func(p *matrix.Process) bool { return len(p.Manifests) > 0 }) {
		return nil
	}
	for _, cluster := range t.history.Clusters() {
		for i, version := range cluster.Versions {
			switch {
			case version.Author != "" || mayBeCollected(version, cluster.Versions[:i]):
			case isTraceless(version):
				doubts = append(doubts, fmt.Sprintf("cannot tell which deployed process deleted %s or a part of it", version.Name()))
			case !slices.Contains(controlPlaneManagers, version.Manager):
				doubts = append(doubts, fmt.Sprintf("%s was written by field manager %q, which is no process's fieldManager", version.Name(), version.Manager))
			}
		}
	}
	return doubts
}

// adopts returns a test for the field managers whose new objects are the run's. On a cluster of the run's own, all but the control plane's are.
func (s Subject) adopts(shared bool) func(manager string) bool {
	return func(manager string) bool {
		return slices.ContainsFunc(s.Processes, func(p matrix.Process) bool {
			return p.FieldManager != "" && (manager == p.FieldManager || (!shared && !slices.Contains(controlPlaneManagers, manager)))
		})
	}
}

// checkDeployable refuses a deployed program whose objects could not be told from the user's, since teardown deletes them.
func (s *site) checkDeployable(plan *Plan) error {
	for _, p := range plan.options.Subject.Processes {
		switch {
		case !s.Shared || p.FieldManager == "":
		case plan.options.Topology.AllowOccupied:
			return p.Position.Errorf("process %s is deployed, so it would act on the objects that occupy cluster %s; use an empty cluster, without allowOccupied", p.Name, s.Name)
		case p.FieldManager == "manager":
			return p.Position.Errorf(`many controllers write as "manager", and teardown would delete what they make on cluster %s; give process %s a field manager of its own, or use --backend kind`, s.Name, p.Name)
		}
	}
	return nil
}
