package framework

import (
	"cmp"
	"context"
	"slices"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/recorder"
	"github.com/fleetproof/fleetproof/framework/internal/tap"
)

// historyOf returns a view's versions with their authors. For a program that bypasses the tap, those come from field managers.
func (s *stage) historyOf(ctx context.Context, site *site, view *recorder.View) ([]history.Version, []tap.Request, error) {
	versions, requests, err := view.History(ctx)
	suspects := slices.DeleteFunc(s.worker.running(), func(p *program) bool { return len(p.links) > 0 || (p.spec.BuiltIn && p.home != site) })
	for i := range versions {
		if version := &versions[i]; version.Author == "" && len(suspects) > 0 {
			version.Author, version.Sent, version.Delivered = likelyAuthor(*version, suspects), version.At, version.Revision
		}
	}
	return versions, requests, err
}

// likelyAuthor returns "" when it cannot tell, which makes a breach an error and not the subject's failure.
func likelyAuthor(version history.Version, suspects []*program) string {
	// A deletion names no manager, and nor does taking a finalizer off. With an owner, it may be the garbage collector's.
	traceless := version.Deletes() || version.Change == history.Removed || !slices.ContainsFunc(version.Edits(), func(edit history.Edit) bool { return edit.After != nil })
	for _, p := range suspects {
		switch {
		case !traceless && version.Manager == cmp.Or(p.spec.FieldManager, "kube-controller-manager"):
			return p.spec.Name
		case traceless && len(suspects) == 1 && (!version.Deletes() || len(version.Object.GetOwnerReferences()) == 0):
			return p.spec.Name
		}
	}
	return ""
}

func (s Subject) fieldManagers() (managers []string) {
	for _, process := range s.Processes {
		if process.FieldManager != "" {
			managers = append(managers, process.FieldManager)
		}
	}
	return managers
}
