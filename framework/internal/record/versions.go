package record

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/match"
	"github.com/fleetproof/fleetproof/matrix"
)

// OfKind returns the versions of one kind up to a revision.
func OfKind(versions []history.Version, kind string, until uint64) (chosen []history.Version) {
	for _, version := range versions {
		if version.Kind == kind && version.Revision <= until {
			chosen = append(chosen, version)
		}
	}
	return chosen
}

// StateOf returns the objects of a kind that exist after some versions, in order of name.
func StateOf(kind string, versions []history.Version) []matrix.Object {
	live := map[string]history.Version{}
	for _, version := range versions {
		if version.Kind == kind {
			if live[version.Name()] = version; version.Change == history.Removed {
				delete(live, version.Name())
			}
		}
	}
	objects := []matrix.Object{}
	for _, name := range slices.Sorted(maps.Keys(live)) {
		objects = append(objects, live[name].Object.Object)
	}
	return objects
}

// VerbOf returns the verb of the request that made a version. Taking the last finalizer off is an update.
func VerbOf(version history.Version) string {
	if version.Change == history.Created {
		return VerbCreate
	} else if version.Deletes() {
		return VerbDelete
	}
	return VerbUpdate
}

// DescribeChange says in a few words what a version did.
func DescribeChange(version history.Version) (action, detail string) {
	if version.Deletes() {
		return "deleted", ""
	} else if version.Change == history.Updated {
		detail = summarize(version.Edits())
	}
	return string(version.Change), detail
}

// summarize keeps the edits that say most: a condition's status, not its message or times.
func summarize(edits []history.Edit) string {
	const maxEdits = 4
	minor := []string{"type", "message", "reason", "lastTransitionTime", "observedGeneration", "observationTime"}
	var parts []string
	for _, edit := range edits {
		if !slices.Contains(minor, edit.Path[len(edit.Path)-1]) {
			parts = append(parts, fmt.Sprintf("%s=%s", strings.Join(edit.Path[min(len(edit.Path)-1, 1):], "."), shorten(match.Show(edit.After))))
		}
	}
	if len(parts) > maxEdits {
		parts = append(parts[:maxEdits], "...")
	}
	return strings.Join(parts, " ")
}

// shorten cuts between words, so that it leaves no part of a secret that scrubbing would then miss.
func shorten(text string) string {
	const longest = 70
	if len(text) <= longest {
		return text
	}
	return text[:strings.LastIndexAny(text[:longest], `"{[,`)+1] + "..."
}

// AllVersions returns the cluster's versions and those of its older objects, in order.
func (c Cluster) AllVersions() []history.Version {
	if len(c.Older) == 0 {
		return c.Versions
	}
	return slices.SortedFunc(slices.Values(slices.Concat(c.Versions, c.Older)), func(a, b history.Version) int { return cmp.Compare(a.Revision, b.Revision) })
}
