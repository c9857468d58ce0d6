package placement

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetproof/fleetproof/framework/history"
	api "github.com/fleetproof/fleetproof/internal/placementapi"
	"github.com/fleetproof/fleetproof/suites/placement/internal/expected"
)

// wrongContent judges each manifest that a write adds or changes. It has to be some version of a selected object, under the overrides since the last rest.
func wrongContent(p *placementHistory, write workWrite) []history.Breach {
	if write.after == nil {
		return nil
	}
	w := p.sinceRest(write.index)
	sources := p.selected(window{0, write.index})
	for _, manifest := range write.after.manifests {
		if write.before != nil && slices.ContainsFunc(write.before.manifests, func(old *object) bool { return reflect.DeepEqual(old, manifest) }) {
			continue
		}
		if clause, fault := p.faultOf(manifest, sources[history.Describe(manifest)], write.cluster, w); clause != "" {
			return p.breach(write.index, clause, "%s got %s, %s", write.cluster, history.Describe(manifest), fault)
		}
	}
	return nil
}

func (p *placementHistory) faultOf(manifest *object, sources []*object, cluster string, w window) (clause, fault string) {
	_, recorded := expected.Kinds[manifest.GetKind()]
	local := expected.Local(manifest) || slices.ContainsFunc(p.objects[history.Describe(manifest)].existing(window{0, w.to}), expected.Local)
	switch {
	case len(p.members[cluster].existing(w)) == 0:
		// Without the cluster's labels nothing can be expected, and cluster-is-entitled reports its Work.
		return "", ""
	case len(sources) > 0:
	case strings.HasSuffix(manifest.GetKind(), api.KindEnvelope):
		return clauseEnvelopes, "and not its contents"
	case manifest.GroupVersionKind().Group == api.GroupVersion.Group:
		return clauseNamespace, "which is one of the fleet's own"
	case local:
		return clauseLocalObjects, "which each cluster makes for itself"
	case expected.Reserved(manifest.GetNamespace()) || (manifest.GetKind() == expected.KindNamespace && expected.Reserved(manifest.GetName())):
		return clauseInvalid, "though that namespace is reserved"
	case recorded:
		return clauseSelectors, "which it has never selected"
	default:
		// The history has no objects of this kind.
		return "", ""
	}
	var forms []*object
	for _, source := range sources {
		possible, _ := p.forms(source, cluster, w, w)
		forms = append(forms, possible...)
	}
	switch {
	case slices.ContainsFunc(forms, same(manifest)):
		return "", ""
	case slices.ContainsFunc(forms, same(expected.WithoutBookkeeping(manifest))):
		return clauseBookkeeping, "with the hub's own bookkeeping"
	case len(p.covering(sources[0], window{0, w.to})) > 0:
		return clauseOverrides, "which is no version of that object under its overrides"
	}
	return clauseSelectors, "which is no version of that object"
}

// selected returns, by description, each manifest that the placement's selectors took at some time in a window.
func (p *placementHistory) selected(w window) map[string][]*object {
	manifests := map[string][]*object{}
	selectors := slices.CompactFunc(p.versions.existing(w), func(a, b *placement) bool {
		return reflect.DeepEqual(a.Spec.ResourceSelectors, b.Spec.ResourceSelectors)
	})
	for _, versions := range p.objects {
		for _, version := range versions.existing(w) {
			if !expected.Local(version) && slices.ContainsFunc(selectors, func(v *placement) bool { return !expected.Invalid(v) && p.selections(v, version, w) > 0 }) {
				for _, manifest := range expected.Manifests(version) {
					manifests[history.Describe(manifest)] = append(manifests[history.Describe(manifest)], manifest)
				}
			}
		}
	}
	return manifests
}

// selections is the most selectors that take an object, over the versions of its namespace in a window.
func (h *hub) selections(p *placement, o *object, w window) (most int) {
	for _, namespace := range h.objects[expected.KindNamespace+" "+o.GetNamespace()].during(w) {
		most = max(most, expected.Selections(p, o, namespace))
	}
	return most
}

// covering names the overrides that applied to a manifest at some time in a window.
func (p *placementHistory) covering(manifest *object, w window) []string {
	return slices.DeleteFunc(sortedKeys(p.overrides), func(name string) bool {
		return !p.overrides[name].ever(w, func(o *api.Override) bool { return expected.Covers(o, p.versions[0].value, manifest) })
	})
}

// forms returns all that overrides could make of a manifest for a cluster, with nil for its omission, and whether some could not be applied.
// An override that names the placement is taken from one window. Any other, and the cluster's labels, are taken from a window that is no shorter.
func (p *placementHistory) forms(manifest *object, cluster string, named, others window) (forms []*object, canFail bool) {
	combinations := [][]*api.Override{nil}
	for _, name := range p.covering(manifest, others) {
		versions := p.overrides[name].during(named)
		if slices.ContainsFunc(p.overrides[name].existing(others), func(o *api.Override) bool { return o.Spec.Placement == nil }) {
			versions = p.overrides[name].during(others)
		}
		var longer [][]*api.Override
		for _, version := range slices.CompactFunc(versions, sameOverride) {
			for _, combination := range combinations {
				if expected.Covers(version, p.versions[0].value, manifest) {
					combination = append(slices.Clip(combination), version)
				}
				longer = append(longer, combination)
			}
		}
		combinations = longer
	}
	for _, m := range slices.CompactFunc(p.members[cluster].existing(others), func(a, b *member) bool { return maps.Equal(a.Labels, b.Labels) }) {
		for _, combination := range combinations {
			if form, err := expected.Override(manifest, combination, m); err == nil {
				forms = append(forms, form)
			} else {
				canFail = true
			}
		}
	}
	return forms, canFail
}

func sameOverride(a, b *api.Override) bool {
	return a == b || (a != nil && b != nil && a.DeletionTimestamp.Equal(b.DeletionTimestamp) && reflect.DeepEqual(a.Spec, b.Spec))
}

// same returns a test for a manifest that differs at most in what the API server tidies in an embedded object. Either may be nil.
func same(manifest *object) func(*object) bool {
	tidy := func(o *object) map[string]any {
		metadata, _, _ := unstructured.NestedMap(o.Object, "metadata")
		maps.DeleteFunc(metadata, func(_ string, value any) bool { return value == nil || reflect.DeepEqual(value, map[string]any{}) })
		fields := maps.Clone(o.Object)
		fields["metadata"] = metadata
		return fields
	}
	return func(other *object) bool {
		return other == manifest || (other != nil && manifest != nil && reflect.DeepEqual(tidy(manifest), tidy(other)))
	}
}

// outdated says how a cluster's Works in a state differ from the selection of that state, or returns "". Overrides are taken as forms takes them.
func (p *placementHistory) outdated(cluster string, state int, others window) (fault string, canFail bool) {
	now, held := window{state, state}, map[string]*object{}
	sources := p.selected(now)
	for _, manifest := range p.holdings[cluster].at(state).manifests() {
		name := history.Describe(manifest)
		if _, recorded := expected.Kinds[manifest.GetKind()]; held[name] != nil && len(sources[name]) < 2 {
			fault = "has " + name + " twice"
		} else if held[name] = manifest; recorded && sources[name] == nil && !p.isLocal(name, state) {
			fault = "still has " + name
		}
	}
	for _, name := range sortedKeys(sources) {
		forms, fails := p.forms(sources[name][0], cluster, now, others)
		if canFail = canFail || fails; slices.ContainsFunc(forms, same(held[name])) {
			continue
		} else if held[name] == nil {
			fault = "lacks " + name
		} else if !slices.ContainsFunc(forms, same(expected.WithoutBookkeeping(held[name]))) {
			fault = "has an outdated " + name
		}
	}
	return fault, canFail
}

// isLocal is true for an object whose placement breaks only a SHOULD.
func (h *hub) isLocal(name string, state int) bool {
	o := h.objects[name].at(state)
	return o != nil && expected.Local(o)
}

// needlessWrite judges a write to the Works of a cluster that has had just the right content in every state since the last rest.
func needlessWrite(p *placementHistory, write workWrite) []history.Breach {
	w := p.sinceRest(write.index)
	settled := p.versions.at(w.from)
	if write.before == nil || write.after == nil || write.before.generation == write.after.generation || settled == nil || p.deleted(w) ||
		!p.versions.always(w, func(v *placement) bool {
			return reflect.DeepEqual(v.Spec.ResourceSelectors, settled.Spec.ResourceSelectors) && reflect.DeepEqual(v.Spec.Strategy, settled.Spec.Strategy)
		}) {
		return nil
	}
	if fault, canFail := p.outdated(write.cluster, w.from, window{w.from, w.from}); fault != "" || canFail {
		return nil
	}
	before := p.selected(window{w.from, w.from})
	for name, sources := range p.selected(w) {
		if before[name] == nil || !all(sources, same(sources[0])) {
			return nil
		}
		if forms, canFail := p.forms(sources[0], write.cluster, w, w); canFail || len(forms) == 0 || !all(forms, same(forms[0])) {
			return nil
		}
	}
	// An object may also have left the selection, if only for a moment.
	for state := w.from + 1; state <= w.to; state++ {
		if _, placeable := expected.Kinds[p.Versions[state-1].Kind]; placeable && len(p.selected(window{state, state})) != len(before) {
			return nil
		}
	}
	return p.breach(write.index, clauseQuiet, "it rewrote %s, though nothing that %s is to have has changed", p.Versions[write.index].Name(), write.cluster)
}
