package actor

import (
	"cmp"
	"context"
	"slices"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/framework/internal/recorder"
	"github.com/fleetproof/fleetproof/framework/internal/testbed"
	"github.com/fleetproof/fleetproof/matrix"
)

// History returns a view's versions with their authors. For a program that bypasses the tap, those come from field managers.
func (s *Set) History(ctx context.Context, cluster *testbed.Cluster, view *recorder.View) (record.Cluster, error) {
	recorded, err := view.History(ctx)
	suspects := slices.DeleteFunc(s.running(), func(p *program) bool { return len(p.links) > 0 || (p.spec.BuiltIn && p.home != cluster) })
	for i := range recorded.Versions {
		if version := &recorded.Versions[i]; version.Author == "" && len(suspects) > 0 {
			able := slices.DeleteFunc(slices.Clone(suspects), func(p *program) bool { return p.spec.BuiltIn && !s.isItsJob(p.spec, *version) })
			version.Author, version.Sent, version.Delivered = likelyAuthor(*version, recorded.Versions[:i], able), version.At, version.Revision
		}
	}
	return recorded, err
}

// isItsJob is false for an update of a kind that a process's roles only ever delete. All the controllers of a controller
// manager write under one name, so that is the work of another, such as the one that fails Pods which have no node.
func (s *Set) isItsJob(process *matrix.Process, version history.Version) bool {
	return version.Deletes() || version.Change == history.Removed || slices.ContainsFunc(process.Roles, func(role string) bool {
		return slices.ContainsFunc(s.current.Contract.Role(role).Writes[version.Kind], func(right string) bool { return right != "delete" })
	})
}

// likelyAuthor returns "" when it cannot tell.
func likelyAuthor(version history.Version, earlier []history.Version, suspects []*program) string {
	noManager := record.HasNoManager(version)
	for _, p := range suspects {
		switch {
		case !noManager && version.Manager == cmp.Or(p.spec.FieldManager, "kube-controller-manager"):
			return p.spec.Name
		case noManager && len(suspects) == 1 && !record.MayBeCollected(version, earlier):
			return p.spec.Name
		}
	}
	return ""
}
