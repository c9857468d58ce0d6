package expected

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	api "github.com/fleetproof/fleetproof/internal/placementapi"
)

const labelVariable = "${MEMBER-CLUSTER-LABEL-KEY-"

// Covers reports whether an override, which may be nil, applies to a manifest of a placement.
func Covers(override *api.Override, placement *api.ResourcePlacement, manifest Object) bool {
	if override == nil || override.DeletionTimestamp != nil {
		return false
	}
	if ref := override.Spec.Placement; ref != nil {
		if namespace := map[string]string{api.ScopeNamespaced: override.Namespace}[ref.Scope]; ref.Name != placement.Name || namespace != placement.Namespace {
			return false
		}
	}
	kind := manifest.GroupVersionKind()
	itself := api.NamedResource{Group: kind.Group, Version: kind.Version, Kind: kind.Kind, Name: manifest.GetName()}
	if manifest.GetNamespace() == "" {
		return slices.Contains(override.Spec.ClusterScoped, itself)
	}
	return slices.Contains(override.Spec.ClusterScoped, api.NamedResource{Version: "v1", Kind: KindNamespace, Name: manifest.GetNamespace()}) ||
		(override.Namespace == manifest.GetNamespace() && slices.Contains(override.Spec.Namespaced, itself))
}

// Override applies the rules of overrides that cover a manifest, those of cluster scope first. It returns nil if the cluster is not to have it.
func Override(manifest Object, overrides []*api.Override, cluster *clusterv1beta1.MemberCluster) (Object, error) {
	var rules []api.OverrideRule
	for _, override := range slices.SortedStableFunc(slices.Values(overrides), func(a, b *api.Override) int { return strings.Compare(a.Namespace, b.Namespace) }) {
		rules = append(rules, override.Spec.Policy.Rules...)
	}
	for _, rule := range rules {
		if rule.ClusterSelector == nil || !anyTerm(rule.ClusterSelector, func(term api.Term) bool { return matchesLabels(term.LabelSelector, cluster.Labels) }) {
			continue
		} else if rule.OverrideType == api.OverrideDelete {
			return nil, nil
		}
		var err error
		if manifest, err = patch(manifest, rule.Patches, cluster); err != nil {
			return nil, err
		}
	}
	return manifest, nil
}

func patch(manifest Object, operations []api.PatchOperation, cluster *clusterv1beta1.MemberCluster) (Object, error) {
	variables := []string{"${MEMBER-CLUSTER-NAME}", cluster.Name}
	for key, value := range cluster.Labels {
		variables = append(variables, labelVariable+key+"}", value)
	}
	written, _ := json.Marshal(operations) // Both came from JSON.
	text, _ := json.Marshal(manifest.Object)
	expanded := strings.NewReplacer(variables...).Replace(string(written))
	if strings.Contains(expanded, labelVariable) {
		return nil, errors.New("the cluster lacks a label that the patch uses")
	}
	decoded, err := jsonpatch.DecodePatch([]byte(expanded))
	if err == nil {
		text, err = decoded.Apply(text)
	}
	if err != nil {
		return nil, err
	}
	patched := &unstructured.Unstructured{}
	return patched, patched.UnmarshalJSON(text)
}
