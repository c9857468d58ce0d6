package placementapi

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ResourceBinding is how KubeFleet notes a pick. Only steps that stand in for its hub write one. Code holds both kinds in this type.
type ResourceBinding struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec BindingSpec `json:"spec"`
}

// ClusterResourceBinding is a ResourceBinding for a ClusterResourcePlacement.
//
// +kubebuilder:resource:scope=Cluster
type ClusterResourceBinding struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec BindingSpec `json:"spec"`
}

// BindingSpec has the fields that KubeFleet requires.
type BindingSpec struct {
	State          string   `json:"state"`
	Snapshot       string   `json:"resourceSnapshotName"`
	PolicySnapshot string   `json:"schedulingPolicySnapshotName"`
	Cluster        string   `json:"targetCluster"`
	Decision       Decision `json:"clusterDecision"`
}

// Decision is why a cluster was picked.
type Decision struct {
	Cluster  string `json:"clusterName"`
	Selected bool   `json:"selected"`
	Reason   string `json:"reason"`
}
