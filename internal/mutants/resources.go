package main

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
	workv1beta1 "github.com/fleetproof/fleetproof/apis/work/v1beta1"
)

var (
	claims   = placementv1alpha1.GroupVersion.WithResource("clusterclaims")
	policies = placementv1alpha1.GroupVersion.WithResource("placementpolicies")
	clusters = clusterv1beta1.GroupVersion.WithResource("memberclusters")
	channels = clusterv1beta1.GroupVersion.WithResource("internalmemberclusters")

	works        = workv1beta1.GroupVersion.WithResource("works")
	appliedWorks = workv1beta1.GroupVersion.WithResource("appliedworks")
	rollouts     = workv1beta1.GroupVersion.WithResource("clusterresourceplacements")

	namespaces, pods, configMaps = core("namespaces"), core("pods"), core("configmaps")
)

// core also serves for any resource that a wrapper knows by its name alone.
func core(resource string) schema.GroupVersionResource {
	return schema.GroupVersionResource{Version: "v1", Resource: resource}
}
