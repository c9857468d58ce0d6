package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Labels that help to list a policy's claims. The reference in the spec is the true identity.
const (
	LabelPolicyName      = "placement.kubefleet.dev/policy-name"
	LabelPolicyNamespace = "placement.kubefleet.dev/policy-namespace"
)

const (
	// ConditionCompleted is True on a claim once its cluster has been provisioned.
	ConditionCompleted = "Completed"
	// ReasonFailed goes with Completed=False when the provisioner has given up.
	ReasonFailed = "Failed"
)

// ClusterClaim asks for one more member cluster.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories={kubefleet,kubefleet-placement}
// +kubebuilder:subresource:status
type ClusterClaim struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   ClusterClaimSpec   `json:"spec"`
	Status ClusterClaimStatus `json:"status,omitempty"`
}

// ClusterClaimSpec is written once, by the issuer.
type ClusterClaimSpec struct {
	// PlacementPolicyRef names the policy that lacks a cluster.
	// +kubebuilder:validation:XValidation:rule="oldSelf == self",message="a claim keeps the policy it was made for"
	PlacementPolicyRef ObjectReference `json:"placementPolicyRef"`
	// ClusterSelectorTerms are alternatives. With none, any cluster will do.
	// +kubebuilder:validation:XValidation:rule="oldSelf == self",message="a claim keeps the terms it was made with"
	ClusterSelectorTerms []Term `json:"clusterSelectorTerms,omitempty"`
	// ClusterProviderClassName belongs to the fulfilment layer.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	ClusterProviderClassName string `json:"clusterProviderClassName,omitempty"`
}

// ClusterClaimStatus is shared by the provisioner and the issuer.
type ClusterClaimStatus struct {
	// Conditions belong to the provisioner, but for the fulfilment layer's Approved and Expired.
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// ProvisionedClusterName is the MemberCluster that the provisioner made.
	ProvisionedClusterName *string `json:"provisionedClusterName,omitempty"`
	// LastObservedMostRecentClusterCreationTimestamp is the freshness marker:
	// the issuer has weighed every cluster made up to this time.
	LastObservedMostRecentClusterCreationTimestamp *metav1.Time `json:"lastObservedMostRecentClusterCreationTimestamp,omitempty"`
}

// ObjectReference names an object. It has no UID, and APIVersion is the bare version.
type ObjectReference struct {
	APIGroup   string `json:"apiGroup,omitempty"`
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
}

// ClusterClaimList is a list of claims.
//
// +kubebuilder:object:root=true
type ClusterClaimList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ClusterClaim `json:"items"`
}
