package main

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
	"github.com/fleetproof/fleetproof/internal/fakecmd"
)

// reading changes each of a claim's conditions of one type, as the fake sees them.
func reading(conditionType string, change func(object)) fakecmd.Interpose {
	return seeing(claims, inEach(func(condition object) {
		if condition["type"] == conditionType {
			change(condition)
		}
	}, "status", "conditions"))
}

// overlooking hides a claim's conditions of one type.
func overlooking(conditionType string) fakecmd.Interpose {
	return seeing(claims, func(o object) {
		if conditions, found, _ := unstructured.NestedSlice(o, "status", "conditions"); found {
			set(slices.DeleteFunc(conditions, func(c any) bool { return c.(object)["type"] == conditionType }), "status", "conditions")(o)
		}
	})
}

func layerMutants() []mutant {
	const root, rules = "/schema/openAPIV3Schema", "/x-kubernetes-validations"
	const claim, spec = "ClusterClaim", root + "/properties/spec"
	return []mutant{
		{clause: "LAYER-1", name: "any-duration", cell: "fulfilment/class-rules/spec=zero-ttl", schema: &schemaPatch{kind: "ClusterProviderClass", path: spec + "/properties/pendingClaimTTL" + rules}},
		{clause: "LAYER-2", name: "editable-class", cell: "fulfilment/class-name-once/to=another", schema: &schemaPatch{kind: claim, path: spec + rules + "/1"}},
		{clause: "LAYER-3", name: "revocable-failure", cell: "fulfilment/status-is-final/state=Failed,by=doubting", schema: &schemaPatch{kind: claim, path: root + "/properties/status" + rules}},
		{clause: "LAYER-4", name: "repointable", cell: "fulfilment/cluster-name-is-final", schema: &schemaPatch{kind: claim, path: root + rules + "/1"}},
		{clause: "LAYER-5", name: "eleven", cell: "fulfilment/claims-at-once/most=11", schema: &schemaPatch{"PlacementPolicy", spec + "/properties/maxConcurrentClusterClaims/maximum", json.RawMessage("11")}},
	}
}

// leavesACluster makes one before the fake first reports on a claim, so that no restart comes in between.
func leavesACluster(ctx context.Context, config *rest.Config) error {
	api := dynamic.NewForConfigOrDie(config)
	stray := &unstructured.Unstructured{Object: object{"spec": object{"identity": object{"kind": "ServiceAccount", "name": "agent"}}}}
	stray.SetGroupVersionKind(clusters.GroupVersion().WithKind("MemberCluster"))
	stray.SetName("half-built")
	create := sync.OnceValue(func() error {
		_, err := api.Resource(clusters).Create(ctx, stray, metav1.CreateOptions{})
		return client.IgnoreAlreadyExists(err)
	})
	return intercepting(requests{http.MethodPatch, claims, true}.has, func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		if err := create(); err != nil {
			return nil, err
		}
		return next.RoundTrip(r)
	})(ctx, config)
}

func providerMutants() []mutant {
	const fulfil = "fulfilment/fulfil"
	clusterCreates, clusterDeletes := requests{method: http.MethodPost, resource: clusters}, requests{method: http.MethodDelete, resource: clusters}
	anyName := &schemaPatch{kind: "MemberCluster", path: "/schema/openAPIV3Schema/x-kubernetes-validations"}
	annotates := func(e event) bool {
		return e.patch(claims, `{"metadata": {"annotations": {"example.com/cost": "high"}}}`)
	}
	waitsForTheCluster := intercepting(requests{method: http.MethodPatch, resource: claims}.has, func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		if body, err := r.GetBody(); err == nil && bytes.Contains(readAll(body), []byte(`"finalizers":null`)) {
			r.URL.RawQuery = "dryRun=All"
		}
		return next.RoundTrip(r)
	})
	return []mutant{
		{clause: "PROVIDER-1", name: "adds-an-annotation", cell: fulfil, misbehave: also(claims, annotates)},
		{clause: "PROVIDER-2", name: "recovers-from-panic", cell: fulfil, misbehave: also(claims, recovers)},
		{clause: "PROVIDER-3", name: "reads-denied-as-approved", cell: "fulfilment/approval-first/before=denied", misbehave: reading("Approved", set("True", "status"))},
		{clause: "PROVIDER-4", name: "no-claim-label", cell: fulfil, misbehave: sending(clusterCreates, unset("metadata", "labels", placementv1alpha1.LabelClaimName))},
		{clause: "PROVIDER-5", name: "ignores-the-marker", cell: "fulfilment/stale-marker", misbehave: listingNo(clusters)},
		{clause: "PROVIDER-6", name: "takes-a-squatter", cell: "fulfilment/name-taken", misbehave: hearingSuccess(clusterCreates)},
		{clause: "PROVIDER-6", name: "wrong-region", cell: fulfil, misbehave: seeing(claims, inEach(set("mars", "matchLabels", "topology.kubernetes.io/region"), "spec", "clusterSelectorTerms")), losesRaces: true},
		{clause: "PROVIDER-7", name: "random-names", cell: "fulfilment/dies-while-building/fault=Crash,write=3", misbehave: sending(clusterCreates, randomName)},
		{clause: "PROVIDER-8", name: "leaves-a-cluster", cell: "fulfilment/permanent-error", misbehave: leavesACluster},
		{clause: "PROVIDER-9", name: "never-removes", cell: "fulfilment/never-joined/how=withdrawn", misbehave: dropping(clusterDeletes)},
		{clause: "PROVIDER-10", name: "deletes-by-uid-alone", cell: "fulfilment/joins-at-the-last-moment", misbehave: sending(clusterDeletes, unset("preconditions", "resourceVersion"))},
		{clause: "PROVIDER-10", name: "joined-now-only", cell: "fulfilment/joined/how=withdrawn,since=left", misbehave: seeing(clusters, inEach(unset("lastReceivedHeartbeat"), "status", "agentStatus"))},
		{clause: "PROVIDER-11", name: "any-expiry-removes", cell: "fulfilment/not-matching", misbehave: reading("Expired", set("JoinTimeout", "reason"))},
		{clause: "PROVIDER-12", name: "replaces", cell: "fulfilment/same-name-again/first=silent", misbehave: listingNo(clusters)},
		{clause: "PROVIDER-13", name: "dotted-names", cell: "fulfilment/long-name", schema: anyName, misbehave: naming("east.example"), losesRaces: true},
		{clause: "PROVIDER-13", name: "one-character-too-long", cell: "fulfilment/long-name", schema: anyName, misbehave: naming(strings.Repeat("a", 51))},
		{clause: "PROVIDER-14", name: "serves-any-class", cell: "fulfilment/not-ours/class=another", misbehave: seeing(classes, set("fake.fleetproof.dev", "spec", "provisionerName"))},
		{clause: "PROVIDER-15", name: "no-deadline", cell: "fulfilment/out-of-time", misbehave: seeing(classes, unset("spec", "maxProvisionDuration"))},
		{clause: "PROVIDER-16", name: "ignores-a-late-denial", cell: "fulfilment/denied-half-built", misbehave: reading("Approved", set("True", "status"))},
		{clause: "PROVIDER-17", name: "needs-the-class", cell: "fulfilment/class-deleted", misbehave: reading("Accepted", set("", "message"))},
		{clause: "PROVIDER-18", name: "holds-on", cell: "fulfilment/hub-holds-cluster", misbehave: waitsForTheCluster},
		{clause: "PROVIDER-19", name: "refuses-expressions", cell: "fulfilment/asked-with-in", flags: []string{"--mode=Fail"}},
	}
}

func classMutants() []mutant {
	inClass := func(change func(object)) fakecmd.Interpose { return seeing(classes, change) }
	const resolves = "fulfilment/class-resolves/named=other"
	return []mutant{
		{clause: "CLASSES-1", name: "overrules-a-denial", cell: "fulfilment/denial-stands", misbehave: overlooking("Approved")},
		{clause: "CLASSES-2", name: "exits", cell: resolves, misbehave: also(claims, exits)},
		{clause: "CLASSES-3", name: "always-the-default", cell: resolves, misbehave: seeing(policies, unset("spec", "clusterProviderClassName"))},
		{clause: "CLASSES-4", name: "any-value", cell: "fulfilment/vocabulary/terms=made-up-region", misbehave: inClass(inEach(unset("values"), "spec", "selectorVocabulary", "labelKeys"))},
		{clause: "CLASSES-5", name: "approves-everything", cell: "fulfilment/approval/approval=Manual", misbehave: inClass(set("Automatic", "spec", "approval"))},
		{clause: "CLASSES-6", name: "expires-at-once", cell: "fulfilment/still-pending", misbehave: inClass(set("1ms", "spec", "pendingClaimTTL"))},
		{clause: "CLASSES-6", name: "waits-for-ever", cell: "fulfilment/pending-timeout", misbehave: inClass(unset("spec", "pendingClaimTTL"))},
		{clause: "CLASSES-7", name: "never-expires", cell: "fulfilment/join-timeout/cluster=unjoined", misbehave: inClass(unset("spec", "joinTimeout"))},
		{clause: "CLASSES-8", name: "one-reason-for-all", cell: "fulfilment/joined-but-useless/cluster=elsewhere", misbehave: seeing(clusters, unset("status"))},
		{clause: "CLASSES-9", name: "always-retries", cell: "fulfilment/held/onFailure=Hold,state=Failed", misbehave: inClass(set("Retry", "spec", "onFailure"))},
		{clause: "CLASSES-10", name: "retries-at-once", cell: "fulfilment/retried/state=Failed", misbehave: inClass(set("1ms", "spec", "retryAfter"))},
		{clause: "CLASSES-11", name: "two-per-fleet", cell: "fulfilment/fleet-limit/first=Accepted", flags: []string{"--claims-per-fleet=2"}},
		{clause: "CLASSES-12", name: "no-own-limit", cell: "fulfilment/policy-limit/own=two", misbehave: seeing(policies, set(int64(10), "spec", "maxConcurrentClusterClaims"))},
		{clause: "CLASSES-13", name: "keeps-the-old-class", cell: "fulfilment/class-changes/change=another", misbehave: dropping(claimDeletes)},
		{clause: "CLASSES-14", name: "no-labels", cell: resolves, misbehave: sending(requests{resource: claims}, unset("metadata", "labels"))},
		{clause: "CLASSES-15", name: "waits-for-ever", cell: "fulfilment/dead-provider", misbehave: overlooking("Accepted")},
		{clause: "CLASSES-16", name: "holds-for-ever", cell: "fulfilment/terminal-withdrawn/because=satisfied", misbehave: dropping(claimDeletes)},
	}
}
