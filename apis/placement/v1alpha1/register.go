// Package v1alpha1 holds types that are wire-compatible with KubeFleet's
// placement.kubefleet.dev/v1alpha1 API.
//
// +kubebuilder:object:generate=true
// +groupName=placement.kubefleet.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the API group and version of these types.
var GroupVersion = schema.GroupVersion{Group: "placement.kubefleet.dev", Version: "v1alpha1"}

// The kinds of this group.
const (
	KindClusterClaim           = "ClusterClaim"
	KindPlacementPolicy        = "PlacementPolicy"
	KindClusterPlacementPolicy = "ClusterPlacementPolicy"
)

// AddToScheme registers these types with a scheme.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&ClusterClaim{}, &ClusterClaimList{},
		&ClusterProviderClass{}, &ClusterProviderClassList{},
		&PlacementPolicy{}, &PlacementPolicyList{},
		&ClusterPlacementPolicy{}, &ClusterPlacementPolicyList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
