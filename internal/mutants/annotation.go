package main

import (
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func annotationMutants() []mutant {
	const (
		spec      = "/schema/openAPIV3Schema/properties/spec/properties"
		rules     = "/x-kubernetes-validations"
		generated = "annotation/generated/source=ConfigMap"
	)
	policyDeletes := requests{method: http.MethodDelete, resource: policies}
	touchesPolicies := func(e event) bool {
		list, err := e.client.Resource(policies).List(e.ctx, metav1.ListOptions{})
		return e.Object["data"] != nil && err == nil && event{&list.Items[0], e.ctx, e.client}.patch(policies, `{"metadata": {"annotations": {"seen": "yes"}}}`)
	}
	dropsLabel := func(e event) bool {
		return e.GetLabels()["team"] != "" && e.patch(policies, `{"metadata": {"labels": {"team": null}}}`)
	}
	return []mutant{
		{clause: "BOUNDS-1", name: "any-integer", cell: "annotation/count-bounds/selector=integer-0", schema: &schemaPatch{kind: "PlacementPolicy", path: spec + "/clusterSelectors/items/properties/count" + rules}},
		{
			clause: "BOUNDS-2", name: "negative-surge", cell: "annotation/rollout-bounds/kind=ResourcePlacement,field=maxSurge,value=integer-negative",
			schema: &schemaPatch{kind: "ResourcePlacement", path: spec + "/strategy/properties/rollingUpdate/properties/maxSurge" + rules},
		},
		{clause: "ANNOTATOR-1", name: "drops-a-label", cell: "annotation/updated", misbehave: also(policies, dropsLabel)},
		{clause: "ANNOTATOR-2", name: "exits", cell: generated, misbehave: also(policies, exits)},
		{clause: "ANNOTATOR-8", name: "writes-on-any-change", cell: "annotation/no-needless-write/change=content", misbehave: also(configMaps, touchesPolicies)},
		{clause: "ANNOTATOR-11", name: "keeps-the-old-uid", cell: "annotation/recreated", misbehave: seeing(configMaps, keepsFirst("metadata", "uid"))},
		{clause: "ANNOTATOR-16", name: "heeds-only-events", cell: "annotation/was-down/change=removed", misbehave: listingNo(policies)},
		{clause: "ANNOTATOR-17", name: "deletes-by-name", cell: "annotation/replaced-during-delete", misbehave: sending(policyDeletes, unset("preconditions"))},
		{clause: "ALIAS-4", name: "lets-anyone", cell: "annotation/alias-guarded/to=another", flags: []string{"--admins=someone,alias-admin"}},
	}
}
