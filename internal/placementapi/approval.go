package placementapi

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ApprovalRequest asks whether a run may pass a task. Code holds both kinds in this type.
//
// +kubebuilder:subresource:status
type ApprovalRequest struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="the spec is immutable"
	Spec   ApprovalSpec   `json:"spec"`
	Status ApprovalStatus `json:"status,omitempty"`
}

// ClusterApprovalRequest is an ApprovalRequest for a ClusterResourcePlacement.
//
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
type ClusterApprovalRequest struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="the spec is immutable"
	Spec   ApprovalSpec   `json:"spec"`
	Status ApprovalStatus `json:"status,omitempty"`
}

// The labels of a request.
const (
	LabelRun           = "kubernetes-fleet.io/targetUpdateRun"
	LabelStage         = "kubernetes-fleet.io/targetUpdatingStage"
	LabelTask          = "kubernetes-fleet.io/taskType"
	LabelLatestRequest = "kubernetes-fleet.io/isLatestUpdateRunApproval"
)

// ApprovalSpec says what is to be approved.
type ApprovalSpec struct {
	Run   string `json:"parentStageRollout"`
	Stage string `json:"targetStage"`
}

// ApprovalStatus has Approved from an approver, and ApprovalAccepted from the hub.
type ApprovalStatus struct {
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
