package kind

import (
	"encoding/json"
	"maps"
	"strconv"

	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"
)

// Config returns kind's default cluster with these settings of its API server. kind gives the gates to every component.
func Config(flags map[string]string, featureGates, runtimeConfig map[string]bool) *v1alpha4.Cluster {
	config := &v1alpha4.Cluster{FeatureGates: maps.Clone(featureGates), RuntimeConfig: map[string]string{}}
	for name, on := range runtimeConfig {
		config.RuntimeConfig[name] = strconv.FormatBool(on)
	}
	if len(flags) > 0 {
		// For a patch with no apiVersion, kind turns the map into a list where the node's kubeadm wants one.
		patch, _ := json.Marshal(map[string]any{"kind": "ClusterConfiguration", "apiServer": map[string]any{"extraArgs": flags}}) // Strings always encode.
		config.KubeadmConfigPatches = []string{string(patch)}
	}
	return config
}
