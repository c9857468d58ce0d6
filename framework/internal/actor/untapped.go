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
			able := slices.DeleteFunc(slices.Clone(suspects), func(p *program) bool {
				return p.spec.BuiltIn && !isItsJob(s.current.Contract.Contract, p.spec, *version)
			})
			version.Author, version.Sent, version.Delivered = likelyAuthor(*version, recorded.Versions[:i], able), version.At, version.Revision
		}
	}
	return recorded, err
}

// isItsJob tells a built-in process's writes from those of the controllers that write under the same name. It leaves them
// the status of a kind that its roles only delete, as when a Pod with no node is failed, and updates of a kind that they never write.
func isItsJob(contract *matrix.Contract, process *matrix.Process, version history.Version) bool {
	var rights []string
	for _, role := range process.Roles {
		rights = append(rights, contract.Role(role).Writes[version.Kind]...)
	}
	switch {
	case version.Deletes() || slices.ContainsFunc(rights, func(right string) bool { return right != "delete" }):
		return true
	case len(rights) == 0 || version.Change == history.Created:
		return false
	}
	return version.Change == history.Removed || slices.ContainsFunc(version.Edits(), func(edit history.Edit) bool { return edit.Path[0] != "status" })
}

// likelyAuthor returns "" when it cannot tell.
func likelyAuthor(version history.Version, earlier []history.Version, suspects []*program) string {
	noManager := record.HasNoManager(version)
	for _, p := range suspects {
		switch {
		case !noManager && version.Manager == cmp.Or(p.spec.FieldManager, "kube-controller-manager"):
			return p.spec.Name
		case noManager && len(suspects) == 1 && !record.MayBeCollected(version, earlier) && (p.spec.BuiltIn || !record.MayBeFinished(version)):
			return p.spec.Name
		}
	}
	return ""
}
