package main

import (
	"net/http"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
)

var (
	claimDeletes = requests{method: http.MethodDelete, resource: claims}
	claimStatus  = requests{method: http.MethodPatch, resource: claims, status: true}
)

func issuerMutants() []mutant {
	const kind = "/kind=PlacementPolicy"
	return []mutant{
		{clause: "ISSUER-2", name: "exits", cell: "claim/issue" + kind, misbehave: also(claims, exits)},
		{clause: "ISSUER-2", name: "recovers-from-panic", cell: "claim/issue" + kind, misbehave: also(claims, recovers)},
		{clause: "ISSUER-2", name: "exits-in-teardown", cell: "claim/issue" + kind, misbehave: also(policies, func(e event) bool { return e.GetDeletionTimestamp() != nil && exits(e) })},
		{clause: "ISSUER-4", name: "raw-match", cell: "claim/join-window" + kind, flags: []string{"--raw-match"}},
		{clause: "ISSUER-5", name: "claims-for-a-moment", cell: "claim/keep-searching" + kind, misbehave: also(policies, flickers(0))},
		{clause: "ISSUER-5", name: "claims-a-second-late", cell: "claim/keep-searching" + kind, misbehave: also(policies, flickers(time.Second)), thorough: true},
		{clause: "ISSUER-10", name: "withdraws-failed", cell: "claim/failed-claim", misbehave: also(claims, withdrawsAnswered)},
		{
			clause: "ISSUER-11", name: "deletes-by-name", cell: "claim/stale-claim-cache", misbehave: sending(claimDeletes, unset("preconditions")),
			// At a limit of one, the claim in its stale cache keeps the fake from issuing a successor at all.
			flags: []string{"--claims-per-policy=2", "--claims-per-fleet=2"},
		},
		{clause: "ISSUER-12", name: "two-per-policy", cell: "claim/policy-limit/limit=1", flags: []string{"--claims-per-policy=2"}},
		{clause: "ISSUER-13", name: "two-per-fleet", cell: "claim/fleet-limit/limit=1", flags: []string{"--claims-per-fleet=2"}},
		{clause: "ISSUER-14", name: "no-allowlist", cell: "claim/eligible-keys/term=label", flags: []string{"--eligible-keys="}},
		{clause: "ISSUER-19", name: "no-cleanup", cell: "claim/policy-deleted" + kind, flags: []string{"--no-cleanup"}},
		{clause: "ISSUER-21", name: "plain-names", cell: "claim/like-names/pair=two-namespaces", flags: []string{"--plain-names"}},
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
