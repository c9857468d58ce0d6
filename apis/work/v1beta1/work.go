package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Work is a list of objects that one member cluster should have. It lives in that cluster's namespace on the hub.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
type Work struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   WorkSpec   `json:"spec,omitempty"`
	Status WorkStatus `json:"status,omitempty"`
}

// WorkSpec says what to apply, and how.
type WorkSpec struct {
	Workload Workload `json:"workload,omitempty"`
	// ApplyStrategy has all its defaults when it is absent.
	ApplyStrategy *ApplyStrategy `json:"applyStrategy,omitempty"`
	// ReportBackStrategy is kept as it comes.
	// +kubebuilder:pruning:PreserveUnknownFields
	ReportBackStrategy *runtime.RawExtension `json:"reportBackStrategy,omitempty"`
}

// Workload holds the objects.
type Workload struct {
	Manifests []Manifest `json:"manifests,omitempty"`
}

// Manifest is one whole object.
type Manifest struct {
	// +kubebuilder:validation:EmbeddedResource
	// +kubebuilder:pruning:PreserveUnknownFields
	runtime.RawExtension `json:",inline"`
}

// The values of an ApplyStrategy's fields.
const (
	ClientSideApply = "ClientSideApply"
	ServerSideApply = "ServerSideApply"
	ReportDiff      = "ReportDiff"

	Always       = "Always"
	IfNotDrifted = "IfNotDrifted"
	IfNoDiff     = "IfNoDiff"
	Never        = "Never"

	PartialComparison = "PartialComparison"
	FullComparison    = "FullComparison"
)

// ApplyStrategy says what to do about an object that already exists, or has changed.
type ApplyStrategy struct {
	// +kubebuilder:default=ClientSideApply
	// +kubebuilder:validation:Enum=ClientSideApply;ServerSideApply;ReportDiff
	Type string `json:"type,omitempty"`
	// +kubebuilder:default=Always
	// +kubebuilder:validation:Enum=Always;IfNotDrifted
	WhenToApply string `json:"whenToApply,omitempty"`
	// +kubebuilder:default=Always
	// +kubebuilder:validation:Enum=Always;IfNoDiff;Never
	WhenToTakeOver string `json:"whenToTakeOver,omitempty"`
	// +kubebuilder:default=PartialComparison
	// +kubebuilder:validation:Enum=PartialComparison;FullComparison
	ComparisonOption      string                 `json:"comparisonOption,omitempty"`
	AllowCoOwnership      bool                   `json:"allowCoOwnership,omitempty"`
	ServerSideApplyConfig *ServerSideApplyConfig `json:"serverSideApplyConfig,omitempty"`
}

// ServerSideApplyConfig is for the type ServerSideApply.
type ServerSideApplyConfig struct {
	// Force takes fields from other managers.
	// +optional
	Force bool `json:"force"`
}

// WorkList is a list of Works.
//
// +kubebuilder:object:root=true
type WorkList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Work `json:"items"`
}
