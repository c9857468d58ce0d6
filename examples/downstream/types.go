// Package downstream is a small provisioner in a module of its own, with its own Go types for the contract's kinds.
package downstream

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// ClusterClaim has just the fields that this provisioner uses.
type ClusterClaim struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		Policy map[string]string `json:"placementPolicyRef"`
		Terms  []Term            `json:"clusterSelectorTerms,omitempty"`
	} `json:"spec"`
	Status struct {
		Conditions []metav1.Condition `json:"conditions,omitempty"`
		Cluster    string             `json:"provisionedClusterName,omitempty"`
	} `json:"status"`
}

// Term is one kind of cluster that would do.
type Term struct {
	MatchLabels         map[string]string `json:"matchLabels,omitempty"`
	LabelExpressions    []json.RawMessage `json:"matchLabelExpressions,omitempty"`
	PropertyExpressions []json.RawMessage `json:"matchClusterPropertyExpressions,omitempty"`
}

// ClusterClaimList is a list of claims.
type ClusterClaimList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`

	Items []ClusterClaim `json:"items"`
}

// DeepCopyObject implements runtime.Object.
func (c *ClusterClaim) DeepCopyObject() runtime.Object { return clone(c) }

// DeepCopyObject implements runtime.Object.
func (l *ClusterClaimList) DeepCopyObject() runtime.Object { return clone(l) }

// clone spares this example a code generator. These types always survive the round trip.
func clone[T any](original *T) *T {
	var duplicate T
	text, _ := json.Marshal(original)
	_ = json.Unmarshal(text, &duplicate)
	return &duplicate
}

// AddToScheme registers the types.
func AddToScheme(scheme *runtime.Scheme) {
	version := schema.GroupVersion{Group: "placement.kubefleet.dev", Version: "v1alpha1"}
	scheme.AddKnownTypes(version, &ClusterClaim{}, &ClusterClaimList{})
	metav1.AddToGroupVersion(scheme, version)
}
