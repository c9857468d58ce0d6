package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// A policy's Scheduled condition and its reasons.
const (
	ConditionScheduled        = "Scheduled"
	ReasonFoundAllClusters    = "FoundAllRequiredClusters"
	ReasonMissingSomeClusters = "FailedToFindSomeRequiredClusters"
	ReasonInvalidSelectors    = "InvalidClusterSelectors"
)

// CountAll is the count of a selector that takes every matching cluster.
const CountAll = "All"

// PlacementPolicy places resources of its own namespace on member clusters.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories={kubefleet,kubefleet-placement}
// +kubebuilder:subresource:status
type PlacementPolicy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   PolicySpec   `json:"spec"`
	Status PolicyStatus `json:"status,omitempty"`
}

// ClusterPlacementPolicy is the cluster-scoped twin of PlacementPolicy.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories={kubefleet,kubefleet-placement}
// +kubebuilder:subresource:status
type ClusterPlacementPolicy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   PolicySpec   `json:"spec"`
	Status PolicyStatus `json:"status,omitempty"`
}

// PolicySpec says what to place and where.
type PolicySpec struct {
	// ClusterSelectors default to every available cluster.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=10
	ClusterSelectors []ClusterSelector `json:"clusterSelectors,omitempty"`
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=10
	ResourceSelectors []ResourceSelector `json:"resourceSelectors"`
	// +kubebuilder:default=3
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=20
	ResourceRevisionHistoryLimit *int32 `json:"resourceRevisionHistoryLimit,omitempty"`
	// Tolerations let tainted clusters count.
	// +kubebuilder:validation:MaxItems=10
	Tolerations  []Toleration  `json:"tolerations,omitempty"`
	SyncStrategy *SyncStrategy `json:"syncStrategy,omitempty"`
	// ClusterProviderClassName and MaxConcurrentClusterClaims belong to the fulfilment layer.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	ClusterProviderClassName string `json:"clusterProviderClassName,omitempty"`
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=10
	MaxConcurrentClusterClaims *int32 `json:"maxConcurrentClusterClaims,omitempty"`
}

// ClusterSelector asks for a number of clusters that match any of its terms.
//
// +kubebuilder:validation:XValidation:rule="!has(self.minCount) || !has(self.count) || string(self.count) == 'All' || int(self.count) >= self.minCount",message="minCount cannot exceed count"
type ClusterSelector struct {
	// +kubebuilder:validation:MaxItems=5
	Terms []Term `json:"terms,omitempty"`
	// Count is a number from 1 to 999, or All.
	// +kubebuilder:default=1
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^(All|[1-9][0-9]{0,2})$`
	Count *intstr.IntOrString `json:"count,omitempty"`
	// MinCount defaults to Count, or to 1 when that is All.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=999
	MinCount *int32 `json:"minCount,omitempty"`
	// +kubebuilder:default=AddClusterClaim
	WhenUnfulfilled WhenUnfulfilled `json:"whenUnfulfilled,omitempty"`
}

// WhenUnfulfilled is what the issuer does for a selector that lacks clusters.
//
// +kubebuilder:validation:Enum=AddClusterClaim;KeepSearching
type WhenUnfulfilled string

// The issuer either claims a cluster or waits for one.
const (
	AddClusterClaim WhenUnfulfilled = "AddClusterClaim"
	KeepSearching   WhenUnfulfilled = "KeepSearching"
)

// ResourceSelector picks resources to place, by name or by label.
//
// +kubebuilder:validation:XValidation:rule="!has(self.labelSelector) || !has(self.name) || self.name.size() == 0",message="give a name or a labelSelector, not both"
type ResourceSelector struct {
	APIGroup   string `json:"apiGroup,omitempty"`
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	// +optional
	Name          string                `json:"name"`
	Namespace     string                `json:"namespace,omitempty"`
	LabelSelector *metav1.LabelSelector `json:"labelSelector,omitempty"`
}

// Toleration accepts a taint. As in the published API, its rules fail on an
// absent key or value; the hardened overlay mends them.
//
// +kubebuilder:validation:XValidation:rule="self.key.size() > 0 || self.operator == 'Exists'",message="a toleration without a key needs the operator Exists"
// +kubebuilder:validation:XValidation:rule="self.operator == 'Equal' || self.value.size() == 0",message="Exists takes no value"
type Toleration struct {
	Key string `json:"key,omitempty"`
	// +kubebuilder:default=Equal
	// +kubebuilder:validation:Enum=Equal;Exists
	Operator string `json:"operator,omitempty"`
	Value    string `json:"value,omitempty"`
	// +kubebuilder:default=NoSchedule
	// +kubebuilder:validation:Enum=NoSchedule
	Effect string `json:"effect,omitempty"`
}

// PolicyStatus belongs to the issuer.
type PolicyStatus struct {
	Conditions        []metav1.Condition `json:"conditions,omitempty"`
	DesiredClusters   *int32             `json:"desiredClusters,omitempty"`
	ScheduledClusters *int32             `json:"scheduledClusters,omitempty"`
	// ActiveClusterClaims includes claims that are being deleted.
	ActiveClusterClaims        *int32          `json:"activeClusterClaims,omitempty"`
	SynchronizedClusters       *int32          `json:"synchronizedClusters,omitempty"`
	ResourcesAvailableClusters *int32          `json:"resourcesAvailableClusters,omitempty"`
	LatestResourceRevisionName *string         `json:"latestResourceRevisionName,omitempty"`
	BindingManager             *BindingManager `json:"bindingManager,omitempty"`
}

// BindingManager names the controller that manages a policy's bindings.
type BindingManager struct {
	ControllerName string            `json:"controllerName"`
	ObjectRefs     []ObjectReference `json:"objectRefs,omitempty"`
}

// PlacementPolicyList is a list of namespaced policies.
//
// +kubebuilder:object:root=true
type PlacementPolicyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []PlacementPolicy `json:"items"`
}

// ClusterPlacementPolicyList is a list of cluster-scoped policies.
//
// +kubebuilder:object:root=true
type ClusterPlacementPolicyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ClusterPlacementPolicy `json:"items"`
}
