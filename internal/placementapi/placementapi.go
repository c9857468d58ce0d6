// Package placementapi holds types that are wire-compatible with the part of KubeFleet's
// placement.kubernetes-fleet.io/v1beta1 API that the placement contract covers, and their CRDs.
// The reference controller and the invariants share these types, and nothing that decides anything.
//
// +groupName=placement.kubernetes-fleet.io
// +versionName=v1beta1
package placementapi

import (
	"embed"
	"fmt"
	"io/fs"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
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
)

// Scoped returns a kind as it is called in a namespace, or for "" at cluster scope.
func Scoped(kind, namespace string) string {
	if namespace == "" {
		return "Cluster" + kind
	}
	return kind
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
