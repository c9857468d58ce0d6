// Package v1beta1 holds types that are wire-compatible with the Work and
// AppliedWork of KubeFleet's placement.kubernetes-fleet.io/v1beta1 API.
//
// +kubebuilder:object:generate=true
// +groupName=placement.kubernetes-fleet.io
package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the API group and version of these types.
var GroupVersion = schema.GroupVersion{Group: "placement.kubernetes-fleet.io", Version: "v1beta1"}

// The kinds of this package.
const (
	KindWork        = "Work"
	KindAppliedWork = "AppliedWork"
)

// AddToScheme registers these types with a scheme.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &Work{}, &WorkList{}, &AppliedWork{}, &AppliedWorkList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
