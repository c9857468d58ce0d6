// Package v1beta1 holds types that are wire-compatible with KubeFleet's
// cluster.kubernetes-fleet.io/v1beta1 API.
//
// +kubebuilder:object:generate=true
// +groupName=cluster.kubernetes-fleet.io
package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the API group and version of these types.
var GroupVersion = schema.GroupVersion{Group: "cluster.kubernetes-fleet.io", Version: "v1beta1"}

// The kinds of this group.
const (
	KindMemberCluster         = "MemberCluster"
	KindInternalMemberCluster = "InternalMemberCluster"
)

// AddToScheme registers these types with a scheme.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&MemberCluster{}, &MemberClusterList{},
		&InternalMemberCluster{}, &InternalMemberClusterList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
