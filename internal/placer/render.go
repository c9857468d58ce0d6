package placer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	workv1beta1 "github.com/fleetproof/fleetproof/apis/work/v1beta1"
	api "github.com/fleetproof/fleetproof/internal/placementapi"
)

// workSize is how many bytes of manifests a Work holds before another is begun.
const workSize = 800_000

// content holds a cluster's manifests by the name of their Work.
type content map[string][]workv1beta1.Manifest

func isFor(override *api.Override, placement placement) bool {
	ref := override.Spec.Placement
	if ref != nil && ref.Scope == api.ScopeNamespaced {
		return ref.Name == placement.Name && placement.Namespace == override.Namespace
	}
	return ref == nil || (ref.Name == placement.Name && placement.Namespace == "")
}

// overridesFor returns the cluster-scoped ones first, because later ones win.
func (p *placer) overridesFor(placement placement) (overrides []*api.Override) {
	for _, o := range slices.Concat(p.objects[api.Scoped(api.KindOverride, "")].List(), p.objects[api.KindOverride].List()) {
		if name, _, _ := unstructured.NestedString(o.Object, "spec", "placement", "name"); cmp.Or(name, placement.Name) != placement.Name {
			continue
		}
		if override := api.Typed[api.Override](o); isFor(override, placement) && override.DeletionTimestamp == nil {
			overrides = append(overrides, override)
		}
	}
	slices.SortFunc(overrides, func(a, b *api.Override) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return overrides
}

// render gives each envelope a Work of its own, and puts the other objects in as few as will hold them.
func render(placement placement, selected []object, overrides []*api.Override, m member) (content, error) {
	prefix := strings.TrimPrefix(placement.Namespace+"."+placement.Name, ".")
	plain, size := prefix+"-work", 0
	works := content{plain: nil}
	var faults []error
	add := func(work string, o object) int {
		text, err := overridden(o, overrides, m)
		if faults = append(faults, err); text != nil {
			works[work] = append(works[work], workv1beta1.Manifest{RawExtension: runtime.RawExtension{Raw: text}})
		}
		return len(text)
	}
	for _, o := range selected {
		if !strings.HasSuffix(o.GetKind(), api.KindEnvelope) {
			if text, _ := o.MarshalJSON(); size > 0 && size+len(text) > workSize {
				plain, size = fmt.Sprintf("%s-%d", prefix, len(works)), 0
			}
			size += add(plain, o)
			continue
		}
		work, data := prefix+"-envelope-"+digest([]string{o.GetNamespace(), o.GetName()}), o.Object["data"].(map[string]any)
		works[work] = nil
		for _, name := range slices.Sorted(maps.Keys(data)) {
			add(work, &unstructured.Unstructured{Object: data[name].(map[string]any)})
		}
	}
	return works, errors.Join(faults...)
}

// overridden returns nil for an object that the cluster is not to have.
func overridden(o object, overrides []*api.Override, m member) ([]byte, error) {
	text, err := json.Marshal(o.Object)
	for _, override := range overrides {
		if !names(override, o) {
			continue
		}
		for _, rule := range override.Spec.Policy.Rules {
			switch {
			case err != nil || rule.ClusterSelector == nil || !meets(rule.ClusterSelector, m):
			case rule.OverrideType == api.OverrideDelete:
				return nil, nil
			default:
				text, err = patched(text, rule.Patches, m)
			}
		}
	}
	return text, err
}

func names(override *api.Override, o object) bool {
	kind := o.GroupVersionKind()
	own := api.NamedResource{Group: kind.Group, Version: kind.Version, Kind: kind.Kind, Name: o.GetName()}
	if override.Namespace == "" && o.GetNamespace() != "" {
		own = api.NamedResource{Version: "v1", Kind: kindNamespace, Name: o.GetNamespace()}
	} else if override.Namespace != o.GetNamespace() {
		return false
	}
	return slices.Contains(override.Spec.Namespaced, own) || slices.Contains(override.Spec.ClusterScoped, own)
}

var labelVariable = regexp.MustCompile(`\$\{MEMBER-CLUSTER-LABEL-KEY-([^}]*)\}`)

func patched(text []byte, operations []api.PatchOperation, m member) ([]byte, error) {
	encoded, missing := json.Marshal(operations)
	expanded := labelVariable.ReplaceAllStringFunc(strings.ReplaceAll(string(encoded), "${MEMBER-CLUSTER-NAME}", m.Name), func(variable string) string {
		value, exists := m.Labels[labelVariable.FindStringSubmatch(variable)[1]]
		if !exists {
			missing = fmt.Errorf("cluster %s has no label for %s", m.Name, variable)
		}
		return value
	})
	patch, err := jsonpatch.DecodePatch([]byte(expanded))
	if err = cmp.Or(missing, err); err != nil {
		return nil, err
	}
	return patch.Apply(text)
}
