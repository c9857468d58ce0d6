package main

import (
	"context"
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	workv1beta1 "github.com/fleetproof/fleetproof/apis/work/v1beta1"
)

const memberNamespace = "fleet-member-member-1"

// relayPlacements is a placer for one member: it puts a placement's namespace and its ConfigMaps in a Work, and copies back what that reports.
func relayPlacements(ctx context.Context, config *rest.Config) error {
	hub, ended := dynamic.NewForConfigOrDie(config), make(chan error)
	go func() { ended <- follow(ctx, hub, rollouts, writeWork) }()
	go func() { ended <- follow(ctx, hub, works, reportBack) }()
	return <-ended
}

func namespaceNamed(name string) object {
	return object{"apiVersion": "v1", "kind": "Namespace", "metadata": object{"name": name}}
}

func writeWork(e event) bool {
	manifests := []any{namespaceNamed(e.GetName())}
	if contents, err := e.client.Resource(configMaps).Namespace(e.GetName()).List(e.ctx, metav1.ListOptions{}); err == nil {
		for _, item := range contents.Items {
			manifests = append(manifests, object{"apiVersion": "v1", "kind": "ConfigMap", "metadata": object{"namespace": e.GetName(), "name": item.GetName()}, "data": item.Object["data"]})
		}
	}
	spec := object{"workload": object{"manifests": manifests}}
	if strategy, found, _ := unstructured.NestedMap(e.Object, "spec", "strategy", "applyStrategy"); found {
		spec["applyStrategy"] = strategy
	}
	work := object{"apiVersion": workv1beta1.GroupVersion.String(), "kind": workv1beta1.KindWork, "metadata": object{"name": e.GetName()}, "spec": spec}
	// A write that fails leaves the cell to fail, and so the control.
	_, _ = e.client.Resource(namespaces).Create(e.ctx, &unstructured.Unstructured{Object: namespaceNamed(memberNamespace)}, metav1.CreateOptions{})
	_, _ = e.client.Resource(works).Namespace(memberNamespace).Apply(e.ctx, e.GetName(), &unstructured.Unstructured{Object: work}, metav1.ApplyOptions{FieldManager: "placer"})
	return false
}

func reportBack(e event) bool {
	status := map[string][]any{}
	inEach(func(entry object) {
		name := entry["identifier"].(object)["name"]
		if drifts, found, _ := unstructured.NestedSlice(entry, "driftDetails", "observedDrifts"); found {
			status["driftedPlacements"] = append(status["driftedPlacements"], object{"name": name, "observedDrifts": drifts})
		}
		if diffs, found, _ := unstructured.NestedSlice(entry, "diffDetails", "observedDiffs"); found {
			status["diffedPlacements"] = append(status["diffedPlacements"], object{"name": name, "observedDiffs": diffs})
		}
	}, "status", "manifestConditions")(e.Object)
	patch, _ := json.Marshal(object{"status": object{"placementStatuses": []any{status}}})
	_, _ = e.client.Resource(rollouts).Patch(e.ctx, e.GetName(), types.MergePatchType, patch, metav1.PatchOptions{}, "status")
	return false
}
