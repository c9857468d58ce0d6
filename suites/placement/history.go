package placement

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	"github.com/fleetproof/fleetproof/framework/history"
	api "github.com/fleetproof/fleetproof/internal/placementapi"
	"github.com/fleetproof/fleetproof/suites/placement/internal/expected"
)

type (
	placement = api.ResourcePlacement
	member    = clusterv1beta1.MemberCluster
	object    = unstructured.Unstructured
)

// hub is the history of a cell's hub, by object.
type hub struct {
	*history.Cluster
	cell *history.Cell
	// placements, overrides and objects are by their description, and members by name.
	placements map[string]*placementHistory
	overrides  map[string]series[api.Override]
	objects    map[string]series[object]
	members    map[string]series[member]
}

// placementHistory is that of a name, so it goes on through a deletion.
type placementHistory struct {
	*hub
	name     string
	versions series[placement]
	// holdings are by cluster.
	holdings map[string]series[holding]
	// workWrites and statusWrites are the controller's.
	workWrites   []workWrite
	statusWrites []int
}

// workWrite is the index of a version of a Work, and what it did.
type workWrite struct {
	index         int
	cluster       string
	before, after *work
}

func newHub(cell *history.Cell) *hub {
	h := &hub{
		Cluster: cell.Hub, cell: cell, placements: map[string]*placementHistory{},
		overrides: map[string]series[api.Override]{}, objects: map[string]series[object]{}, members: map[string]series[member]{},
	}
	for i, version := range h.Versions {
		name, namespace := version.Name(), version.Object.GetNamespace()
		switch _, placeable := expected.Kinds[version.Kind]; {
		case version.Kind == api.Scoped(api.KindPlacement, namespace):
			p := h.placement(namespace, version.Object.GetName())
			p.versions = append(p.versions, decoded[placement](i, version))
			if h.byController(version) && version.Change == history.Updated && !reflect.DeepEqual(version.Previous.Object["status"], version.Object.Object["status"]) {
				p.statusWrites = append(p.statusWrites, i)
			}
		case version.Kind == api.Scoped(api.KindOverride, namespace):
			h.overrides[name] = append(h.overrides[name], decoded[api.Override](i, version))
		case version.Kind == clusterv1beta1.KindMemberCluster:
			h.members[version.Object.GetName()] = append(h.members[version.Object.GetName()], decoded[member](i, version))
		case version.Kind == "Work":
			h.addWork(i, version)
		case placeable && version.Change == history.Removed:
			h.objects[name] = append(h.objects[name], entry[object]{from: i + 1})
		case placeable:
			h.objects[name] = append(h.objects[name], entry[object]{i + 1, version.Object})
		}
	}
	return h
}

func decoded[T any](i int, version history.Version) entry[T] {
	if version.Change == history.Removed {
		return entry[T]{from: i + 1}
	}
	return entry[T]{i + 1, api.Typed[T](version.Object)}
}

func (h *hub) placement(namespace, name string) *placementHistory {
	description := api.Scoped(api.KindPlacement, namespace) + " " + strings.TrimPrefix(namespace+"/"+name, "/")
	if h.placements[description] == nil {
		h.placements[description] = &placementHistory{hub: h, name: description, holdings: map[string]series[holding]{}}
	}
	return h.placements[description]
}

// addWork files a Work under the placement that its labels name. One that loses them has left that placement, and is not deleted.
func (h *hub) addWork(i int, version history.Version) {
	labels := version.Object.GetLabels()
	disowned := labels[api.LabelPlacement] == "" && version.Previous != nil
	if disowned {
		labels = version.Previous.GetLabels()
	}
	if labels[api.LabelPlacement] == "" {
		return
	}
	p, name := h.placement(labels[api.LabelPlacementNamespace], labels[api.LabelPlacement]), version.Object.GetName()
	write := workWrite{index: i, cluster: strings.TrimPrefix(version.Object.GetNamespace(), clusterv1beta1.MemberNamespace(""))}
	next := &holding{works: map[string]*work{}}
	if before := p.holdings[write.cluster].at(i); before != nil {
		next.works, write.before = maps.Clone(before.works), before.works[name]
	}
	if delete(next.works, name); !disowned && version.Change != history.Removed && version.Object.GetDeletionTimestamp() == nil {
		write.after = newWork(version, write.before)
		next.works[name] = write.after
	}
	if h.byController(version) && (write.before != nil || write.after != nil) {
		p.workWrites, next.rewritten = append(p.workWrites, write), write.changesContent()
	}
	p.holdings[write.cluster] = append(p.holdings[write.cluster], entry[holding]{i + 1, next})
}

func (w workWrite) changesContent() bool {
	return w.before == nil || w.after == nil || !reflect.DeepEqual(w.before.manifests, w.after.manifests)
}

func (h *hub) byController(version history.Version) bool {
	return h.cell.Plays(version.Author, roleController)
}

// sinceRest returns the states that the author of a version may have acted on.
func (h *hub) sinceRest(i int) window {
	n, _ := h.SinceRest(i)
	return window{n, i}
}

// sent is when a version was written, as nearly as is known.
func sent(version history.Version) time.Time { return cmp.Or(version.Sent, version.At) }

// timeOf is when a state began.
func (h *hub) timeOf(state int) time.Time { return h.Versions[max(state-1, 0)].At }

func (p *placementHistory) breach(i int, clause, format string, arguments ...any) []history.Breach {
	return []history.Breach{{Clause: clause, Author: p.Versions[i].Author, Revision: p.Versions[i].Revision, Seen: p.name + ": " + fmt.Sprintf(format, arguments...)}}
}

// deleted is true if the placement was being deleted, or had been, at some time in a window.
func (p *placementHistory) deleted(w window) bool {
	versions := p.versions.during(w)
	if p.versions.index(w.from) < 0 {
		versions = versions[1:]
	}
	return slices.ContainsFunc(versions, func(v *placement) bool { return v == nil || v.DeletionTimestamp != nil })
}

// left is true if a cluster was leaving, or had left, at some time in a window.
func (h *hub) left(cluster string, w window) bool {
	versions := h.members[cluster].during(w)
	if h.members[cluster].index(w.from) < 0 {
		versions = versions[1:]
	}
	return slices.ContainsFunc(versions, func(m *member) bool { return m == nil || m.DeletionTimestamp != nil })
}

// picks returns the clusters that a placement's status lists. The placement may be nil.
func picks(p *placement) (names []string) {
	for i := 0; p != nil && i < len(p.Status.Clusters); i++ {
		if name := p.Status.Clusters[i].ClusterName; name != "" {
			names = append(names, name)
		}
	}
	return names
}

// policies returns a placement for each policy that was in force in a window, in order.
func (p *placementHistory) policies(w window) []*placement {
	return slices.CompactFunc(p.versions.existing(w), func(a, b *placement) bool { return reflect.DeepEqual(a.Spec.Policy, b.Spec.Policy) })
}

// candidate returns a test of whether a placement could pick a cluster at the time of a state.
func (h *hub) candidate(p *placement, state int) func(*member) bool {
	return func(m *member) bool { return expected.ObstacleTo(p, m, h.timeOf(state)) == "" }
}

func sortedKeys[T any](all map[string]T) []string { return slices.Sorted(maps.Keys(all)) }
