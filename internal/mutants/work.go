package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

func workMutants() []mutant {
	const applies = "work/applies/apply=ClientSideApply"
	patchObject := func(e event, name, patch string) bool {
		_, err := e.client.Resource(configMaps).Namespace("fleetproof-apps").Patch(e.ctx, name, types.MergePatchType, []byte(patch), metav1.PatchOptions{})
		return err == nil
	}
	adopts := func(e event) bool {
		return patchObject(e, e.GetName(), fmt.Sprintf(`{"metadata": {"ownerReferences": [{"apiVersion": %q, "kind": %q, "name": %q, "uid": %q, "blockOwnerDeletion": true}]}}`,
			e.GetAPIVersion(), e.GetKind(), e.GetName(), e.GetUID()))
	}
	marksOnLeaving := func(e event) bool {
		return e.GetDeletionTimestamp() != nil && patchObject(e, e.GetName(), `{"metadata": {"labels": {"left": "yes"}}}`)
	}
	overwrites := func(e event) bool {
		first, isSecond := strings.CutSuffix(e.GetName(), "-second")
		return isSecond && patchObject(e, first, `{"data": {"value": "second"}}`)
	}
	keepsOneOwner := func(o object) {
		if metadata := o["metadata"].(object); metadata["ownerReferences"] != nil {
			metadata["ownerReferences"] = metadata["ownerReferences"].([]any)[:1]
		}
	}
	dropsCoOwner := func(e event) bool {
		keepsOneOwner(e.Object)
		patch, _ := json.Marshal(object{"metadata": object{"ownerReferences": e.GetOwnerReferences()}})
		return e.GetLabels()["round"] == "two" && e.patch(configMaps, string(patch))
	}
	forces := intercepting(requests{method: http.MethodPatch, resource: configMaps}.has, func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "force=false", "force=true", 1)
		return next.RoundTrip(r)
	})
	return []mutant{
		{clause: "APPLIER-1", name: "labels-the-work", cell: applies, misbehave: also(works, func(e event) bool { return e.patch(works, `{"metadata": {"labels": {"seen": "yes"}}}`) })},
		{clause: "APPLIER-2", name: "recovers-from-panic", cell: applies, misbehave: also(works, recovers)},
		{clause: "APPLIER-8", name: "keeps-the-old-option", cell: "work/drift-clears/by=always", misbehave: seeing(works, keepsFirst("spec"))},
		{clause: "APPLIER-9", name: "keeps-the-old-manifest", cell: "work/adopted-once-alike/side=hub", misbehave: seeing(works, keepsFirst("spec"))},
		{clause: "APPLIER-10", name: "marks-it-on-leaving", cell: "work/never-taken-over/takeOver=Never,removed=work", misbehave: also(appliedWorks, marksOnLeaving)},
		{clause: "APPLIER-11", name: "adopts-what-it-reports", cell: "work/report-leaves-alone/takeOver=Always", misbehave: also(appliedWorks, adopts)},
		{clause: "APPLIER-14", name: "keeps-the-old-strategy", cell: "work/strategy-change/from=client,to=report,manifest=changed", misbehave: seeing(works, keepsFirst("spec", "applyStrategy"))},
		{clause: "APPLIER-15", name: "always-forces", cell: "work/field-conflict", misbehave: forces},
		{clause: "APPLIER-16", name: "last-one-wins", cell: "work/two-works/coOwnership=false", misbehave: also(appliedWorks, overwrites)},
		{clause: "APPLIER-19", name: "contents-first", cell: "work/namespace-last", misbehave: hearingNotFound(requests{method: http.MethodPost, resource: configMaps})},
		{clause: "APPLIER-22", name: "replaces-the-owners", cell: "work/co-owner-stays/apply=ClientSideApply,kind=ConfigMap", misbehave: also(configMaps, dropsCoOwner)},
	}
}
