package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// The names of the fulfilment layer, which upstream has only proposed.
const (
	KindClusterProviderClass = "ClusterProviderClass"
	// AnnotationDefaultClass is "true" on the class for policies that name none.
	AnnotationDefaultClass = "placement.kubefleet.dev/is-default-class"

	// The layer spells a claim's policy labels this way.
	LabelPlacementPolicyName      = "placement.kubefleet.dev/placement-policy-name"
	LabelPlacementPolicyNamespace = "placement.kubefleet.dev/placement-policy-namespace"

	// FinalizerFulfiller and AnnotationClusterName go on a claim that a provider takes.
	FinalizerFulfiller    = "kubefleet.dev/fulfiller"
	AnnotationClusterName = "placement.kubefleet.dev/provisioned-cluster-name"
	// These go on the cluster that it makes.
	LabelClaimName = "kubefleet.dev/fulfilled-claim-name"
	LabelClaimUID  = "kubefleet.dev/fulfilled-claim-uid"
)

// The conditions that the layer adds to a claim, and their reasons.
const (
	ConditionApproved = "Approved"
	ConditionAccepted = "Accepted"
	ConditionExpired  = "Expired"

	ReasonDenied         = "Denied"
	ReasonFulfilled      = "Fulfilled"
	ReasonPendingTimeout = "PendingTimeout"
	ReasonJoinTimeout    = "JoinTimeout"
	ReasonNotMatching    = "NotMatching"
)

// The values of a class's approval and onFailure that are not the defaults.
const (
	ApprovalAutomatic = "Automatic"
	OnFailureRetry    = "Retry"
)

// ClusterProviderClass says which provider builds clusters for a policy, what it can build, and on what terms.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,path=clusterproviderclasses
type ClusterProviderClass struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ClassSpec `json:"spec"`
}

// ClassSpec leaves the defaults of its durations to controllers.
type ClassSpec struct {
	// ProvisionerName selects the provider.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule="oldSelf == self",message="a class keeps its provider"
	ProvisionerName string `json:"provisionerName"`
	// Parameters are for the provider alone.
	// +kubebuilder:validation:MaxProperties=64
	Parameters map[string]string `json:"parameters,omitempty"`
	// SelectorVocabulary is what a selector may ask for. Without one, it may have no terms.
	SelectorVocabulary *Vocabulary `json:"selectorVocabulary,omitempty"`
	// +kubebuilder:default=Manual
	// +kubebuilder:validation:Enum=Manual;Automatic
	Approval string `json:"approval,omitempty"`
	// +kubebuilder:default=Hold
	// +kubebuilder:validation:Enum=Hold;Retry
	OnFailure string `json:"onFailure,omitempty"`

	// PendingClaimTTL runs from approval to acceptance. The default is 30m.
	// +kubebuilder:validation:XValidation:rule="duration(self) > duration('0s')",message="it must be above zero"
	PendingClaimTTL *metav1.Duration `json:"pendingClaimTTL,omitempty"`
	// MaxProvisionDuration runs from acceptance to completion. The default is 60m.
	// +kubebuilder:validation:XValidation:rule="duration(self) > duration('0s')",message="it must be above zero"
	MaxProvisionDuration *metav1.Duration `json:"maxProvisionDuration,omitempty"`
	// JoinTimeout runs from completion until the cluster counts. The default is 30m.
	// +kubebuilder:validation:XValidation:rule="duration(self) > duration('0s')",message="it must be above zero"
	JoinTimeout *metav1.Duration `json:"joinTimeout,omitempty"`
	// RetryAfter runs from a claim's end to its withdrawal, under Retry. The default is 15m.
	// +kubebuilder:validation:XValidation:rule="duration(self) > duration('0s')",message="it must be above zero"
	RetryAfter *metav1.Duration `json:"retryAfter,omitempty"`
}

// Vocabulary lists the keys that a provider can deliver.
type Vocabulary struct {
	// +listType=map
	// +listMapKey=key
	// +kubebuilder:validation:MaxItems=64
	LabelKeys []LabelKey `json:"labelKeys,omitempty"`
	// +listType=map
	// +listMapKey=key
	// +kubebuilder:validation:MaxItems=64
	PropertyKeys []PropertyKey `json:"propertyKeys,omitempty"`
}

// LabelKey is a label, and the values that it can have. None means any.
type LabelKey struct {
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=317
	Key string `json:"key"`
	// +kubebuilder:validation:MaxItems=64
	Values []string `json:"values,omitempty"`
}

// PropertyKey is a property, and the range of quantities that it can have.
type PropertyKey struct {
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=317
	Key string `json:"key"`
	Min string `json:"min,omitempty"`
	Max string `json:"max,omitempty"`
}

// ClusterProviderClassList is a list of classes.
//
// +kubebuilder:object:root=true
type ClusterProviderClassList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ClusterProviderClass `json:"items"`
}
