package main

import (
	"net/http"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
)

var (
	everyWrite   = requests{}
	claimCreates = requests{method: http.MethodPost, resource: claims}
	claimDeletes = requests{method: http.MethodDelete, resource: claims}
	claimStatus  = requests{method: http.MethodPatch, resource: claims, status: true}
)

func issuerMutants() []mutant {
	const kind = "/kind=PlacementPolicy"
	inSelectors := func(change func(object)) func(object) { return inEach(change, "spec", "clusterSelectors") }
	alwaysClaims := seeing(policies, inSelectors(set("AddClusterClaim", "whenUnfulfilled")))
	owner := []any{object{"apiVersion": placementv1alpha1.GroupVersion.String(), "kind": "PlacementPolicy", "name": "app", "uid": "1"}}
	return []mutant{
		{clause: "ISSUER-1", name: "clears-conditions", cell: "claim/issuer-keeps-others-fields", misbehave: sending(claimStatus, set(nil, "status", "conditions"))},
		{clause: "ISSUER-2", name: "exits", cell: "claim/issue" + kind, misbehave: also(claims, exits)},
		{clause: "ISSUER-2", name: "recovers-from-panic", cell: "claim/issue" + kind, misbehave: also(claims, recovers)},
		{clause: "ISSUER-2", name: "exits-in-teardown", cell: "claim/issue" + kind, misbehave: also(policies, func(e event) bool { return e.GetDeletionTimestamp() != nil && exits(e) })},
		{clause: "ISSUER-3", name: "does-nothing", cell: "claim/issue" + kind, misbehave: dropping(everyWrite)},
		{clause: "ISSUER-4", name: "raw-match", cell: "claim/join-window" + kind, flags: []string{"--raw-match"}},
		{clause: "ISSUER-5", name: "always-claims", cell: "claim/keep-searching" + kind, misbehave: alwaysClaims},
		{clause: "ISSUER-5", name: "claims-for-a-moment", cell: "claim/keep-searching" + kind, misbehave: also(policies, flickers(0))},
		{clause: "ISSUER-5", name: "claims-a-second-late", cell: "claim/keep-searching" + kind, misbehave: also(policies, flickers(time.Second)), thorough: true},
		{clause: "ISSUER-6", name: "blind-to-properties", cell: "claim/matches/terms=property-between", misbehave: seeing(clusters, unset("status", "properties"))},
		{clause: "ISSUER-6", name: "misreads-a-label", cell: "claim/does-not-match/term=one-of-two-labels", misbehave: seeing(clusters, set("silver", "metadata", "labels", "tier"))},
		{clause: "ISSUER-7", name: "counts-to-one", cell: "claim/count/selector=integer", misbehave: seeing(policies, inSelectors(unset("count")))},
		{clause: "ISSUER-8", name: "blind-to-taints", cell: "claim/untolerated-taint/tolerations=none", misbehave: seeing(clusters, unset("spec", "taints"))},
		{clause: "ISSUER-9", name: "never-withdraws", cell: "claim/other-cluster" + kind, misbehave: dropping(claimDeletes)},
		{clause: "ISSUER-10", name: "withdraws-failed", cell: "claim/failed-claim", misbehave: also(claims, withdrawsAnswered)},
		{
			clause: "ISSUER-11", name: "deletes-by-name", cell: "claim/stale-claim-cache", misbehave: sending(claimDeletes, unset("preconditions")),
			// At a limit of one, the claim in its stale cache keeps the fake from issuing a successor at all.
			flags: []string{"--claims-per-policy=2", "--claims-per-fleet=2"},
		},
		{clause: "ISSUER-12", name: "two-per-policy", cell: "claim/policy-limit/limit=1", flags: []string{"--claims-per-policy=2"}},
		{clause: "ISSUER-13", name: "two-per-fleet", cell: "claim/fleet-limit/limit=1", flags: []string{"--claims-per-fleet=2"}},
		{clause: "ISSUER-14", name: "no-allowlist", cell: "claim/eligible-keys/term=label", flags: []string{"--eligible-keys="}},
		{clause: "ISSUER-15", name: "never-rotates", cell: "claim/rotation" + kind, misbehave: seeing(claims, unset("status", "provisionedClusterName"))},
		{clause: "ISSUER-16", name: "trusts-the-name", cell: "claim/rotation-needs-new-cluster", misbehave: sending(claimCreates, unset("metadata", "annotations"))},
		{clause: "ISSUER-17", name: "no-marker", cell: "claim/marker-advances/join=Auto", misbehave: dropping(claimStatus)},
		{clause: "ISSUER-17", name: "marker-from-the-future", cell: "claim/marker-on-new-claim", misbehave: sending(claimStatus, set("2099-01-01T00:00:00Z", "status", "lastObservedMostRecentClusterCreationTimestamp"))},
		{clause: "ISSUER-18", name: "wrong-label", cell: "claim/issue" + kind, misbehave: both(sending(claimCreates, unset("metadata", "labels")), dropping(requests{method: http.MethodPatch, resource: claims}))},
		{clause: "ISSUER-19", name: "no-cleanup", cell: "claim/policy-deleted" + kind, flags: []string{"--no-cleanup"}},
		{clause: "ISSUER-20", name: "owned-by-policy", cell: "claim/no-owner-reference", misbehave: sending(claimCreates, set(owner, "metadata", "ownerReferences"))},
		{clause: "ISSUER-21", name: "plain-names", cell: "claim/like-names/pair=two-namespaces", flags: []string{"--plain-names"}},
		{clause: "ISSUER-22", name: "no-status", cell: "claim/policy-status" + kind, misbehave: dropping(requests{http.MethodPatch, policies, true})},
		{clause: "ISSUER-23", name: "skips-bad-terms", cell: "claim/invalid-policy/term=numeric-label", misbehave: seeing(policies, inSelectors(unset("terms")))},
		{clause: "ISSUER-24", name: "keeps-asking", cell: "claim/no-longer-asked/selector=keep-searching", misbehave: alwaysClaims},
		{clause: "ISSUER-25", name: "no-recheck", cell: "claim/stale-heartbeat", flags: []string{"--no-recheck"}},
		{clause: "ISSUER-26", name: "deaf-to-heartbeats", cell: "claim/revived-by-heartbeat", misbehave: seeing(clusters, inEach(keepsOldestHeartbeat(), "status", "agentStatus"))},
		{clause: "ISSUER-27", name: "fights-itself", cell: "claim/claim-gone-unseen", misbehave: also(policies, flipsAFinalizer(30))},
	}
}

// flickers issues a claim and withdraws it at once, so that no poll would see it.
func flickers(after time.Duration) func(event) bool {
	return func(e event) bool {
		<-time.After(after)
		claim := &unstructured.Unstructured{Object: object{"spec": object{"placementPolicyRef": object{
			"apiVersion": "v1alpha1", "kind": e.GetKind(), "namespace": e.GetNamespace(), "name": e.GetName(),
		}}}}
		claim.SetGroupVersionKind(placementv1alpha1.GroupVersion.WithKind(placementv1alpha1.KindClusterClaim))
		claim.SetName("flicker")
		_, err := e.client.Resource(claims).Create(e.ctx, claim, metav1.CreateOptions{})
		return err == nil && e.client.Resource(claims).Delete(e.ctx, claim.GetName(), metav1.DeleteOptions{}) == nil
	}
}

func flipsAFinalizer(times int) func(event) bool {
	return func(e event) bool {
		if len(e.GetFinalizers()) > 0 && e.patch(policies, `{"metadata": {"finalizers": null}}`) {
			times--
		}
		return times == 0
	}
}

func answered(e event) bool {
	_, found, _ := unstructured.NestedSlice(e.Object, "status", "conditions")
	return found
}

func withdrawsAnswered(e event) bool {
	return answered(e) && e.client.Resource(claims).Delete(e.ctx, e.GetName(), metav1.DeleteOptions{}) == nil
}

func keepsOldestHeartbeat() func(object) {
	oldest := "9999"
	return func(agent object) {
		if heartbeat, sent := agent["lastReceivedHeartbeat"].(string); sent {
			oldest = min(oldest, heartbeat)
			agent["lastReceivedHeartbeat"] = oldest
		}
	}
}
