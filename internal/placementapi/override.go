package placementapi

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ResourceOverride changes objects of its own namespace for some clusters.
type ResourceOverride struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ResourceOverrideSpec `json:"spec"`
}

// ResourceOverrideSpec names the objects and the changes.
type ResourceOverrideSpec struct {
	OverrideRules `json:",inline"`
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=20
	Selectors []NamedResource `json:"resourceSelectors"`
}

// NamedResource names an object in the override's namespace.
type NamedResource struct {
	Group   string `json:"group"`
	Version string `json:"version"`
	Kind    string `json:"kind"`
	Name    string `json:"name"`
}

// ClusterResourceOverride changes cluster-scoped objects, and all that is in a namespace, for some clusters.
//
// +kubebuilder:resource:scope=Cluster
type ClusterResourceOverride struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ClusterResourceOverrideSpec `json:"spec"`
}

// ClusterResourceOverrideSpec names the objects and the changes.
type ClusterResourceOverrideSpec struct {
	OverrideRules `json:",inline"`
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=20
	Selectors []ResourceSelector `json:"clusterResourceSelectors"`
}

// Override holds either kind of override. It has no TypeMeta, so that it gets no CRD.
type Override struct {
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		OverrideRules `json:",inline"`
		Namespaced    []NamedResource `json:"resourceSelectors"`
		ClusterScoped []NamedResource `json:"clusterResourceSelectors"`
	} `json:"spec"`
}

// OverrideRules is what both kinds of override have.
type OverrideRules struct {
	// Placement limits the override to one placement.
	Placement *PlacementRef  `json:"placement,omitempty"`
	Policy    OverridePolicy `json:"policy"`
}

// The values of an override's fields that are not their defaults.
const (
	ScopeNamespaced = "Namespaced"
	OverrideDelete  = "Delete"
)

// PlacementRef names a ClusterResourcePlacement, or a ResourcePlacement in the override's namespace.
type PlacementRef struct {
	Name string `json:"name"`
	// +kubebuilder:default=Cluster
	// +kubebuilder:validation:Enum=Cluster;Namespaced
	Scope string `json:"scope,omitempty"`
}

// OverridePolicy holds rules that apply in order.
type OverridePolicy struct {
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=20
	Rules []OverrideRule `json:"overrideRules"`
}

// OverrideRule patches or omits an object. Without a selector it matches no cluster.
type OverrideRule struct {
	ClusterSelector *ClusterSelector `json:"clusterSelector,omitempty"`
	// +kubebuilder:default=JSONPatch
	// +kubebuilder:validation:Enum=JSONPatch;Delete
	OverrideType string `json:"overrideType,omitempty"`
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=20
	Patches []PatchOperation `json:"jsonPatchOverrides,omitempty"`
}

// PatchOperation is one of a JSON patch.
type PatchOperation struct {
	// +kubebuilder:validation:Enum=add;remove;replace
	Op    string                `json:"op"`
	Path  string                `json:"path"`
	Value *apiextensionsv1.JSON `json:"value,omitempty"`
}
