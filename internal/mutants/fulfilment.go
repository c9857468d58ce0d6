package main

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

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
	return []mutant{
		{clause: "PROVIDER-1", name: "adds-an-annotation", cell: fulfil, misbehave: also(claims, annotates)},
		{clause: "PROVIDER-2", name: "recovers-from-panic", cell: fulfil, misbehave: also(claims, recovers)},
		{clause: "PROVIDER-5", name: "ignores-the-marker", cell: "fulfilment/stale-marker", misbehave: listingNo(clusters)},
		{clause: "PROVIDER-6", name: "takes-a-squatter", cell: "fulfilment/name-taken", misbehave: hearingSuccess(clusterCreates)},
		{clause: "PROVIDER-6", name: "wrong-region", cell: fulfil, misbehave: seeing(claims, inEach(set("mars", "matchLabels", "topology.kubernetes.io/region"), "spec", "clusterSelectorTerms")), losesRaces: true},
		{clause: "PROVIDER-8", name: "leaves-a-cluster", cell: "fulfilment/permanent-error", misbehave: leavesACluster},
		{clause: "PROVIDER-10", name: "deletes-by-uid-alone", cell: "fulfilment/joins-at-the-last-moment", misbehave: sending(clusterDeletes, unset("preconditions", "resourceVersion"))},
		{clause: "PROVIDER-12", name: "replaces", cell: "fulfilment/same-name-again/first=silent", misbehave: listingNo(clusters)},
		{clause: "PROVIDER-13", name: "dotted-names", cell: "fulfilment/long-name", schema: anyName, misbehave: naming("east.example"), losesRaces: true},
		{clause: "PROVIDER-13", name: "one-character-too-long", cell: "fulfilment/long-name", schema: anyName, misbehave: naming(strings.Repeat("a", 51))},
		{clause: "PROVIDER-19", name: "refuses-expressions", cell: "fulfilment/asked-with-in", flags: []string{"--mode=Fail"}},
	}
}

func classMutants() []mutant {
	return []mutant{
		{clause: "CLASSES-2", name: "exits", cell: "fulfilment/class-resolves/named=other", misbehave: also(claims, exits)},
		{clause: "CLASSES-11", name: "two-per-fleet", cell: "fulfilment/fleet-limit/first=Accepted", flags: []string{"--claims-per-fleet=2"}},
	}
}
