package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// AppliedWork stands for a Work on the member, where it owns that Work's objects.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
type AppliedWork struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   AppliedWorkSpec   `json:"spec"`
	Status AppliedWorkStatus `json:"status,omitempty"`
}

// AppliedWorkSpec names the Work.
type AppliedWorkSpec struct {
	WorkName      string `json:"workName"`
	WorkNamespace string `json:"workNamespace"`
}

// AppliedWorkStatus lists the objects.
type AppliedWorkStatus struct {
	AppliedResources []AppliedResource `json:"appliedResources,omitempty"`
}

// AppliedResource is one object on the member.
type AppliedResource struct {
	Identifier `json:",inline"`

	UID types.UID `json:"uid,omitempty"`
}

// AppliedWorkList is a list of AppliedWorks.
//
// +kubebuilder:object:root=true
type AppliedWorkList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []AppliedWork `json:"items"`
}
