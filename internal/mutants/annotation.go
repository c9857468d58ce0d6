package main

import (
	"net/http"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetproof/fleetproof/fakes/alias"
	"github.com/fleetproof/fleetproof/fakes/annotator"
	"github.com/fleetproof/fleetproof/internal/fakecmd"
)

func annotationMutants() []mutant {
	const (
		spec      = "/schema/openAPIV3Schema/properties/spec/properties"
		rules     = "/x-kubernetes-validations"
		generated = "annotation/generated/source=ConfigMap"
	)
	policyWrites, policyDeletes := requests{resource: policies}, requests{method: http.MethodDelete, resource: policies}
	misreading := func(old, replacement string) fakecmd.Interpose {
		return seeing(configMaps, func(o object) {
			if value, found, _ := unstructured.NestedString(o, "metadata", "annotations", annotator.Annotation); found {
				set(strings.ReplaceAll(value, old, replacement), "metadata", "annotations", annotator.Annotation)(o)
			}
		})
	}
	touchesPolicies := func(e event) bool {
		list, err := e.client.Resource(policies).List(e.ctx, metav1.ListOptions{})
		return e.Object["data"] != nil && err == nil && event{&list.Items[0], e.ctx, e.client}.patch(policies, `{"metadata": {"annotations": {"seen": "yes"}}}`)
	}
	ownsEverything := func(o object) {
		inEach(func(selected object) {
			set([]any{object{"apiVersion": "v1", "kind": selected["kind"], "name": selected["name"], "uid": "1"}}, "metadata", "ownerReferences")(o)
		}, "spec", "resourceSelectors")(o)
	}
	cutsTheName := func(o object) {
		if name := o["metadata"].(object)["name"].(string); len(name) > 200 {
			set(name[:len(name)-1]+"x", "metadata", "name")(o)
		}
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
		{clause: "ANNOTATOR-3", name: "claims-control", cell: generated, misbehave: sending(policyWrites, inEach(set(true, "controller"), "metadata", "ownerReferences"))},
		{clause: "ANNOTATOR-4", name: "wrong-shorthand", cell: "annotation/selectors/value=region", misbehave: misreading("region=", "zone=")},
		{clause: "ANNOTATOR-5", name: "clamps-the-count", cell: "annotation/refused/value=count-1000", misbehave: misreading("1000", "999")},
		{clause: "ANNOTATOR-5", name: "does-nothing", cell: "annotation/refused/value=count-1000", misbehave: dropping(everyWrite)},
		{clause: "ANNOTATOR-6", name: "guesses", cell: "annotation/malformed/value=doubled-semicolon", misbehave: misreading(";;", ";")},
		{clause: "ANNOTATOR-7", name: "keeps-the-good-part", cell: "annotation/turns-invalid", misbehave: misreading(",count=0", "")},
		{clause: "ANNOTATOR-8", name: "writes-on-any-change", cell: "annotation/no-needless-write/change=content", misbehave: also(configMaps, touchesPolicies)},
		{clause: "ANNOTATOR-9", name: "leaves-it-to-the-collector", cell: "annotation/removed/what=object", misbehave: dropping(policyDeletes)},
		{clause: "ANNOTATOR-10", name: "never-repairs", cell: "annotation/repaired/damage=field-added", misbehave: seeing(policies, unset("spec", "tolerations"))},
		{clause: "ANNOTATOR-11", name: "keeps-the-old-uid", cell: "annotation/recreated", misbehave: seeing(configMaps, keepsFirst("metadata", "uid"))},
		{clause: "ANNOTATOR-12", name: "goes-by-the-name", cell: "annotation/disowned", misbehave: seeing(policies, ownsEverything)},
		{clause: "ANNOTATOR-13", name: "cuts-the-name", cell: "annotation/like-names/pair=longest", misbehave: seeing(configMaps, cutsTheName)},
		{clause: "ANNOTATOR-14", name: "blind-to-owners", cell: "annotation/owned-replica-set", misbehave: seeing(core("replicasets"), unset("metadata", "ownerReferences"))},
		{clause: "ANNOTATOR-15", name: "no-events", cell: "annotation/events", misbehave: dropping(requests{method: http.MethodPost, resource: core("events")})},
		{clause: "ANNOTATOR-16", name: "heeds-only-events", cell: "annotation/was-down/change=removed", misbehave: listingNo(policies)},
		{clause: "ANNOTATOR-17", name: "deletes-by-name", cell: "annotation/replaced-during-delete", misbehave: sending(policyDeletes, unset("preconditions"))},
		{clause: "ALIAS-1", name: "does-nothing", cell: "annotation/alias-seeded", misbehave: dropping(everyWrite)},
		{clause: "ALIAS-2", name: "reverts", cell: "annotation/alias-kept/alias=named,when=preset", misbehave: seeing(clusters, unset("metadata", "labels", alias.Label))},
		{clause: "ALIAS-3", name: "sees-no-holder", cell: "annotation/alias-duplicate/by=create", misbehave: listingNo(clusters)},
		{clause: "ALIAS-4", name: "lets-anyone", cell: "annotation/alias-guarded/to=another", flags: []string{"--admins=someone,alias-admin"}},
	}
}
