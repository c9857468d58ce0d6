package placementapi

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	workv1beta1 "github.com/fleetproof/fleetproof/apis/work/v1beta1"
)

// ResourcePlacement places objects of its own namespace on clusters. Code holds both kinds of placement in this type.
//
// +kubebuilder:subresource:status
type ResourcePlacement struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   PlacementSpec   `json:"spec"`
	Status PlacementStatus `json:"status,omitempty"`
}

// ClusterResourcePlacement places namespaces and other cluster-scoped objects on clusters.
//
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
type ClusterResourcePlacement struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   PlacementSpec   `json:"spec"`
	Status PlacementStatus `json:"status,omitempty"`
}

// PlacementSpec says what to place, where and how.
//
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.strategy) || oldSelf.strategy.type != 'External' || (has(self.strategy) && self.strategy.type == 'External')",message="the strategy cannot change from External"
type PlacementSpec struct {
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=100
	ResourceSelectors []ResourceSelector `json:"resourceSelectors"`
	// Policy is that of PickAll when it is absent.
	// +optional
	Policy Policy `json:"policy,omitzero"`
	// +optional
	Strategy Strategy `json:"strategy,omitzero"`
	// +kubebuilder:default=10
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000
	RevisionHistoryLimit int32 `json:"revisionHistoryLimit,omitempty"`
}

// How much of a selected namespace is placed, if not all of it.
const (
	NamespaceOnly          = "NamespaceOnly"
	NamespaceWithSelectors = "NamespaceWithResourceSelectors"
)

// ResourceSelector selects objects of one kind: by name, by label, or else all.
type ResourceSelector struct {
	Group         string                `json:"group"`
	Version       string                `json:"version"`
	Kind          string                `json:"kind"`
	Name          string                `json:"name,omitempty"`
	LabelSelector *metav1.LabelSelector `json:"labelSelector,omitempty"`
	// +kubebuilder:default=NamespaceWithResources
	// +kubebuilder:validation:Enum=NamespaceOnly;NamespaceWithResources;NamespaceWithResourceSelectors
	SelectionScope string `json:"selectionScope,omitempty"`
}

// The values of a Strategy's fields that are not their defaults.
const (
	External = "External"
	Abandon  = "Abandon"
)

// Strategy says how a change reaches the clusters.
type Strategy struct {
	// +kubebuilder:default=RollingUpdate
	// +kubebuilder:validation:Enum=RollingUpdate;External
	Type string `json:"type,omitempty"`
	// +optional
	RollingUpdate RollingUpdate              `json:"rollingUpdate,omitzero"`
	ApplyStrategy *workv1beta1.ApplyStrategy `json:"applyStrategy,omitempty"`
	// +optional
	DeleteStrategy DeleteStrategy `json:"deleteStrategy,omitzero"`
}

// RollingUpdate bounds a rollout. Its defaults hold when it is absent too.
type RollingUpdate struct {
	// +kubebuilder:default="25%"
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern="^((100|[0-9]{1,2})%|[0-9]+)$"
	MaxUnavailable *intstr.IntOrString `json:"maxUnavailable,omitempty"`
	// +kubebuilder:default="25%"
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern="^((100|[0-9]{1,2})%|[0-9]+)$"
	MaxSurge *intstr.IntOrString `json:"maxSurge,omitempty"`
	// +kubebuilder:default=60
	// +kubebuilder:validation:Minimum=0
	UnavailablePeriodSeconds *int `json:"unavailablePeriodSeconds,omitempty"`
}

// DeleteStrategy says what becomes of the placed objects when their placement is deleted.
type DeleteStrategy struct {
	// +kubebuilder:default=Delete
	// +kubebuilder:validation:Enum=Abandon;Delete
	PropagationPolicy string `json:"propagationPolicy,omitempty"`
}

// The conditions of a cluster that come before those of its Works. On the placement, each has the kind as a prefix.
const (
	ConditionScheduled        = "Scheduled"
	ConditionRolloutStarted   = "RolloutStarted"
	ConditionOverridden       = "Overridden"
	ConditionWorkSynchronized = "WorkSynchronized"
)

// PlacementStatus belongs to the hub.
type PlacementStatus struct {
	// +listType=map
	// +listMapKey=type
	Conditions            []metav1.Condition `json:"conditions,omitempty"`
	SelectedResources     []Resource         `json:"selectedResources,omitempty"`
	ObservedResourceIndex string             `json:"observedResourceIndex,omitempty"`
	Clusters              []ClusterStatus    `json:"placementStatuses,omitempty"`
}

// ClusterStatus is how far a picked cluster has come. One without a name stands for a cluster that could not be found.
type ClusterStatus struct {
	ClusterName           string             `json:"clusterName,omitempty"`
	ObservedResourceIndex string             `json:"observedResourceIndex,omitempty"`
	Conditions            []metav1.Condition `json:"conditions,omitempty"`
	// +kubebuilder:validation:MaxItems=100
	FailedPlacements []FailedResource `json:"failedPlacements,omitempty"`
}

// Resource names an object.
type Resource struct {
	Group     string `json:"group,omitempty"`
	Version   string `json:"version"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// FailedResource is an object that a member could not apply, or that is not available there.
type FailedResource struct {
	Resource  `json:",inline"`
	Condition metav1.Condition `json:"condition"`
}
