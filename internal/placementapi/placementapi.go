// Package placementapi holds types that are wire-compatible with the part of KubeFleet's
// placement.kubernetes-fleet.io/v1beta1 API that the placement and rollout contracts cover, and their CRDs.
// The reference controller and the invariants share these types, and nothing that decides anything.
//
// +groupName=placement.kubernetes-fleet.io
// +versionName=v1beta1
package placementapi

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"
)

// GroupVersion is that of every kind here.
var GroupVersion = schema.GroupVersion{Group: "placement.kubernetes-fleet.io", Version: "v1beta1"}

// The namespaced kinds. Scoped gives their cluster-scoped twins.
const (
	KindPlacement        = "ResourcePlacement"
	KindOverride         = "ResourceOverride"
	KindEnvelope         = "ResourceEnvelope"
	KindPolicySnapshot   = "SchedulingPolicySnapshot"
	KindResourceSnapshot = "ResourceSnapshot"
	KindRun              = "StagedUpdateRun"
	KindStrategy         = "StagedUpdateStrategy"
	KindRequest          = "ApprovalRequest"
)

// The kinds that have no namespaced twin.
const (
	KindEviction = "ClusterResourcePlacementEviction"
	KindBudget   = "ClusterResourcePlacementDisruptionBudget"
)

// Scoped returns a kind as it is called in a namespace, or for "" at cluster scope.
func Scoped(kind, namespace string) string {
	if namespace == "" {
		return "Cluster" + kind
	}
	return kind
}

// Mapping lets a client reach a kind without discovery. One whose name starts with Cluster has no namespace.
func Mapping(kind string) meta.RESTMapping {
	mapping := meta.RESTMapping{GroupVersionKind: GroupVersion.WithKind(kind), Scope: meta.RESTScopeNamespace}
	if mapping.Resource, _ = meta.UnsafeGuessKindToResource(mapping.GroupVersionKind); strings.HasPrefix(kind, "Cluster") {
		mapping.Scope = meta.RESTScopeRoot
	}
	return mapping
}

// Typed converts an object that its CRD has checked.
func Typed[T any](object *unstructured.Unstructured) *T {
	value := new(T)
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, value)
	return value
}

// Empty returns an object of a kind, and a list of them.
func Empty(kind schema.GroupVersionKind) (*unstructured.Unstructured, *unstructured.UnstructuredList) {
	object, list := &unstructured.Unstructured{}, &unstructured.UnstructuredList{}
	object.SetGroupVersionKind(kind)
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	return object, list
}

// The labels of Works and snapshots.
const (
	LabelPlacement          = "kubernetes-fleet.io/parent-CRP"
	LabelPlacementNamespace = "kubernetes-fleet.io/parent-placement-namespace"
	LabelWorkIndex          = "kubernetes-fleet.io/parent-resource-snapshot-index"
	LabelPolicyIndex        = "kubernetes-fleet.io/policy-index"
	LabelResourceIndex      = "kubernetes-fleet.io/resource-index"
	LabelLatest             = "kubernetes-fleet.io/is-latest-snapshot"
)

// What members report.
const (
	// ReasonNotTrackable goes with Available=True on a Work whose objects cannot say whether they are ready.
	ReasonNotTrackable = "WorkNotTrackable"
	// ConditionListsNamespaces is on a cluster that reports which namespaces it has.
	ConditionListsNamespaces = "NamespaceCollectionSucceeded"
)

//go:embed crds/*.yaml
var generated embed.FS

// CRDs returns new copies of the definitions.
func CRDs() (crds []*apiextensionsv1.CustomResourceDefinition, err error) {
	files, err := fs.Glob(generated, "crds/*.yaml")
	for _, file := range files {
		crd := &apiextensionsv1.CustomResourceDefinition{}
		text, err := generated.ReadFile(file)
		if err == nil {
			err = yaml.Unmarshal(text, crd)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		crds = append(crds, crd)
	}
	return crds, err
}
