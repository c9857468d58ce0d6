package placementapi

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// ClusterResourcePlacementEviction is one attempt to take a placement off a cluster.
//
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
type ClusterResourcePlacementEviction struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="the spec is immutable"
	Spec   EvictionSpec   `json:"spec"`
	Status EvictionStatus `json:"status,omitempty"`
}

// EvictionSpec names the placement and the cluster.
type EvictionSpec struct {
	// +kubebuilder:validation:MaxLength=255
	Placement string `json:"placementName"`
	// +kubebuilder:validation:MaxLength=255
	Cluster string `json:"clusterName"`
}

// The conditions of an eviction.
const (
	ConditionValid    = "Valid"
	ConditionExecuted = "Executed"
)

// The messages of an eviction that is invalid because nothing is left to evict. A drain tells them from others by their text.
const (
	MessageNoPlacement = "Failed to find ClusterResourcePlacement targeted by eviction"
	MessageDeleting    = "Found deleting ClusterResourcePlacement targeted by eviction"
	MessageNotPicked   = "Failed to find scheduler decision for placement in cluster targeted by eviction"
)

// EvictionStatus is final once Valid is False or Executed is there.
type EvictionStatus struct {
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// ClusterResourcePlacementDisruptionBudget limits the evictions of the placement that has its name.
//
// +kubebuilder:resource:scope=Cluster
type ClusterResourcePlacementDisruptionBudget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +kubebuilder:validation:XValidation:rule="!has(self.minAvailable) || !has(self.maxUnavailable)",message="give minAvailable or maxUnavailable, not both"
	Spec BudgetSpec `json:"spec"`
}

// BudgetSpec takes percentages of a PickN placement's number, rounded up.
type BudgetSpec struct {
	// +kubebuilder:validation:XIntOrString
	MaxUnavailable *intstr.IntOrString `json:"maxUnavailable,omitempty"`
	// +kubebuilder:validation:XIntOrString
	MinAvailable *intstr.IntOrString `json:"minAvailable,omitempty"`
}
