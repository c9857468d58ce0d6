package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetproof/fleetproof/internal/fakecmd"
)

func workMutants() []mutant {
	const applies, outcome = "work/applies/apply=ClientSideApply", "work/outcome/apply=ClientSideApply,when=Always,"
	assuming := func(field, value string) fakecmd.Interpose {
		return seeing(works, set(value, "spec", "applyStrategy", field))
	}
	workStatus, objectPatches := requests{http.MethodPatch, works, true}, requests{method: http.MethodPatch, resource: configMaps}
	inConditions := func(change func(object)) fakecmd.Interpose {
		return sending(workStatus, inEach(change, "status", "conditions"))
	}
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
	stopsAtTheFault := func(o object) {
		workload := o["spec"].(object)["workload"].(object)
		workload["manifests"] = workload["manifests"].([]any)[:2]
	}
	forces := intercepting(objectPatches.has, func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "force=false", "force=true", 1)
		return next.RoundTrip(r)
	})
	return []mutant{
		{clause: "APPLIER-1", name: "labels-the-work", cell: applies, misbehave: also(works, func(e event) bool { return e.patch(works, `{"metadata": {"labels": {"seen": "yes"}}}`) })},
		{clause: "APPLIER-2", name: "recovers-from-panic", cell: applies, misbehave: also(works, recovers)},
		{clause: "APPLIER-3", name: "applies-nothing", cell: applies, misbehave: dropping(requests{method: http.MethodPost, resource: configMaps})},
		{clause: "APPLIER-4", name: "always-partial", cell: outcome + "member=added,takeOver=Always,compare=Full", misbehave: assuming("comparisonOption", "PartialComparison")},
		{clause: "APPLIER-5", name: "always-takes-over", cell: outcome + "member=same,takeOver=Never,compare=Partial", misbehave: assuming("whenToTakeOver", "Always")},
		{clause: "APPLIER-6", name: "never-reverts", cell: "work/edit-reverted/strategy=client", misbehave: assuming("whenToApply", "IfNotDrifted")},
		{clause: "APPLIER-7", name: "always-reverts", cell: "work/label-drift/key=plain", misbehave: assuming("whenToApply", "Always")},
		{clause: "APPLIER-7", name: "forgets-the-first-time", cell: "work/drift-reported", misbehave: seeing(works, inEach(unset("driftDetails"), "status", "manifestConditions"))},
		{clause: "APPLIER-8", name: "keeps-the-old-option", cell: "work/drift-clears/by=always", misbehave: seeing(works, keepsFirst("spec"))},
		{clause: "APPLIER-9", name: "keeps-the-old-manifest", cell: "work/adopted-once-alike/side=hub", misbehave: seeing(works, keepsFirst("spec"))},
		{clause: "APPLIER-10", name: "marks-it-on-leaving", cell: "work/never-taken-over/takeOver=Never,removed=work", misbehave: also(appliedWorks, marksOnLeaving)},
		{clause: "APPLIER-11", name: "adopts-what-it-reports", cell: "work/report-leaves-alone/takeOver=Always", misbehave: also(appliedWorks, adopts)},
		{clause: "APPLIER-12", name: "never-clears", cell: "work/diff-clears", misbehave: seeing(configMaps, set("member", "data", "value"))},
		{clause: "APPLIER-13", name: "stops-at-the-fault", cell: "work/one-blocked/cause=not-taken-over", misbehave: seeing(works, stopsAtTheFault)},
		{clause: "APPLIER-14", name: "keeps-the-old-strategy", cell: "work/strategy-change/from=client,to=report,manifest=changed", misbehave: seeing(works, keepsFirst("spec", "applyStrategy"))},
		{clause: "APPLIER-15", name: "always-forces", cell: "work/field-conflict", misbehave: forces},
		{clause: "APPLIER-16", name: "last-one-wins", cell: "work/two-works/coOwnership=false", misbehave: also(appliedWorks, overwrites)},
		{clause: "APPLIER-17", name: "never-deletes", cell: "work/cleanup/removed=manifest,state=applied", misbehave: dropping(requests{method: http.MethodDelete, resource: configMaps})},
		{clause: "APPLIER-17", name: "blind-to-co-owners", cell: "work/cleanup/removed=manifest,state=co-owned", misbehave: seeing(configMaps, keepsOneOwner)},
		{clause: "APPLIER-18", name: "quotes-the-secret", cell: "work/secret-differs/strategy=report", misbehave: inConditions(set("it has only-on-the-member", "message"))},
		{clause: "APPLIER-19", name: "contents-first", cell: "work/namespace-last", misbehave: hearingNotFound(requests{method: http.MethodPost, resource: configMaps})},
		{clause: "APPLIER-20", name: "fails-on-a-difference", cell: "work/difference-is-no-failure/when=takeover-is-blocked", misbehave: inConditions(set("False", "status"))},
		{clause: "APPLIER-21", name: "only-adds", cell: "work/field-removed/apply=ClientSideApply", misbehave: sending(objectPatches, unset("data", "more"))},
		{clause: "APPLIER-22", name: "replaces-the-owners", cell: "work/co-owner-stays/apply=ClientSideApply,kind=ConfigMap", misbehave: also(configMaps, dropsCoOwner)},
		{clause: "PLACER-1", name: "drops-the-strategy", cell: "work/placement", misbehave: seeing(rollouts, unset("spec", "strategy"))},
		{clause: "PLACER-2", name: "reports-nothing", cell: "work/placement", misbehave: dropping(requests{http.MethodPatch, rollouts, true})},
	}
}
