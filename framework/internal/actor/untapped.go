package actor

import (
	"cmp"
	"context"
	"slices"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/framework/internal/recorder"
	"github.com/fleetproof/fleetproof/framework/internal/testbed"
)

// History returns a view's versions with their authors. For a program that bypasses the tap, those come from field managers.
func (s *Set) History(ctx context.Context, cluster *testbed.Cluster, view *recorder.View) (record.Cluster, error) {
	recorded, err := view.History(ctx)
	suspects := slices.DeleteFunc(s.running(), func(p *program) bool { return len(p.links) > 0 || (p.spec.BuiltIn && p.home != cluster) })
	for i := range recorded.Versions {
		if version := &recorded.Versions[i]; version.Author == "" && len(suspects) > 0 {
			version.Author, version.Sent, version.Delivered = likelyAuthor(*version, recorded.Versions[:i], suspects), version.At, version.Revision
		}
	}
	return recorded, err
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
