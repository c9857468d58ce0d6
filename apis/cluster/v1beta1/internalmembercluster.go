package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// MemberNamespace is the hub namespace that holds a cluster's InternalMemberCluster.
func MemberNamespace(cluster string) string { return "fleet-member-" + cluster }

// What the hub can ask of a member agent.
const (
	StateJoin  = "Join"
	StateLeave = "Leave"
)

// InternalMemberCluster is the channel between the hub and one cluster's agents.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=imc,categories={fleet,fleet-cluster}
// +kubebuilder:subresource:status
type InternalMemberCluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   InternalMemberClusterSpec   `json:"spec"`
	Status InternalMemberClusterStatus `json:"status,omitempty"`
}

// InternalMemberClusterSpec belongs to the hub.
type InternalMemberClusterSpec struct {
	// State is Join or Leave.
	State string `json:"state"`
	// +kubebuilder:default=60
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=600
	HeartbeatPeriodSeconds int32 `json:"heartbeatPeriodSeconds,omitempty"`
}

// InternalMemberClusterStatus belongs to the agents.
type InternalMemberClusterStatus struct {
	// +optional
	Conditions []metav1.Condition `json:"conditions"`
	Reported   `json:",inline"`
}

// InternalMemberClusterList is a list of internal member clusters.
//
// +kubebuilder:object:root=true
type InternalMemberClusterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []InternalMemberCluster `json:"items"`
}
