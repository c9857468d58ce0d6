package v1beta1

import (
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// MemberCluster registers a cluster with the fleet.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=cluster,categories={fleet,fleet-cluster}
// +kubebuilder:subresource:status
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 63",message="metadata.name has at most 63 characters"
type MemberCluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   MemberClusterSpec   `json:"spec"`
	Status MemberClusterStatus `json:"status,omitempty"`
}

// MemberClusterSpec is written by a provisioner or an admin.
type MemberClusterSpec struct {
	// Identity is who the cluster's agent is on the hub.
	Identity rbacv1.Subject `json:"identity"`
	// +kubebuilder:default=60
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=600
	HeartbeatPeriodSeconds int32 `json:"heartbeatPeriodSeconds,omitempty"`
	// +kubebuilder:validation:MaxItems=100
	Taints        []Taint        `json:"taints,omitempty"`
	DeleteOptions *DeleteOptions `json:"deleteOptions,omitempty"`
}

// Taint keeps a cluster from counting for policies that do not tolerate it.
type Taint struct {
	Key   string `json:"key"`
	Value string `json:"value,omitempty"`
	// +kubebuilder:validation:Enum=NoSchedule
	Effect string `json:"effect"`
}

// DeleteOptions tunes the checks made when a cluster is deleted.
type DeleteOptions struct {
	// +kubebuilder:default=Strict
	// +kubebuilder:validation:Enum=Strict;Skip
	ValidationMode string `json:"validationMode,omitempty"`
}

// MemberClusterStatus is the hub's verdict on a cluster, and its copy of what the agents report.
type MemberClusterStatus struct {
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions"`
	Reported   `json:",inline"`
}

// MemberClusterList is a list of member clusters.
//
// +kubebuilder:object:root=true
type MemberClusterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []MemberCluster `json:"items"`
}
