package selection_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
	"github.com/fleetproof/fleetproof/internal/selection"
)

func parse[T any](t *testing.T, text string) T {
	t.Helper()
	var value T
	if err := yaml.UnmarshalStrict([]byte(text), &value); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return value
}

func TestMatches(t *testing.T) {
	cluster := parse[*clusterv1beta1.MemberCluster](t, `
metadata: {labels: {region: eastus, empty: "", size: "5"}}
status:
  properties: {nodes: {value: "10"}, version: {value: v1.34.3}}
  resourceUsage:
    capacity: {cpu: "8", nvidia.com/gpu: "2"}
    allocatable: {cpu: 7500m, ephemeral-storage: 1Gi}
    available: {cpu: "1"}`)
	label := func(expression string) string { return "[{matchLabelExpressions: [" + expression + "]}]" }
	property := func(expression string) string { return "[{matchClusterPropertyExpressions: [" + expression + "]}]" }
	const resource = "{key: resources.kubernetes-fleet.io/"
	for terms, want := range map[string]bool{
		`[]`:                                true,
		`[{}]`:                              true,
		`[{matchLabels: {region: eastus}}]`: true,
		`[{matchLabels: {region: westus}}]`: false,
		`[{matchLabels: {empty: ""}}]`:      true,
		`[{matchLabels: {missing: ""}}]`:    false,
		`[{matchLabels: {region: eastus, tier: gold}}]`:                  false,
		`[{matchLabels: {tier: gold}}, {matchLabels: {region: eastus}}]`: true,

		label(`{key: region, operator: In, values: [westus, eastus]}`): true,
		label(`{key: missing, operator: In, values: [""]}`):            false,
		label(`{key: region, operator: NotIn, values: [eastus]}`):      false,
		label(`{key: missing, operator: NotIn, values: [x]}`):          true,
		label(`{key: empty, operator: Exists}`):                        true,
		label(`{key: empty, operator: DoesNotExist}`):                  false,
		label(`{key: size, operator: Gt, values: ["1"]}`):              false,

		property(`{key: nodes, operator: Gt, values: ["9"]}`):      true,
		property(`{key: nodes, operator: Gt, values: ["10"]}`):     false,
		property(`{key: nodes, operator: Ge, values: ["10"]}`):     true,
		property(`{key: nodes, operator: Ge, values: ["11"]}`):     false,
		property(`{key: nodes, operator: Lt, values: ["10"]}`):     false,
		property(`{key: nodes, operator: Lt, values: ["11"]}`):     true,
		property(`{key: nodes, operator: Le, values: ["10"]}`):     true,
		property(`{key: nodes, operator: Le, values: ["9"]}`):      false,
		property(`{key: nodes, operator: Eq, values: ["10000m"]}`): true,
		property(`{key: nodes, operator: Ne, values: ["10000m"]}`): false,
		property(`{key: nodes, operator: In, values: ["10000m"]}`): false,
		property(`{key: missing, operator: Ne, values: ["1"]}`):    false,
		property(`{key: missing, operator: NotIn, values: [x]}`):   true,
		property(`{key: missing, operator: DoesNotExist}`):         true,
		property(`{key: version, operator: Gt, values: ["1"]}`):    false,

		property(resource + `total-cpu, operator: Eq, values: ["8"]}`):                      true,
		property(resource + `allocatable-cpu, operator: Eq, values: ["7.5"]}`):              true,
		property(resource + `available-cpu, operator: Gt, values: ["1"]}`):                  false,
		property(resource + `total-nvidia.com/gpu, operator: Ge, values: ["2"]}`):           true,
		property(resource + `allocatable-ephemeral-storage, operator: Gt, values: ["1G"]}`): true,
		property(resource + `total-memory, operator: Le, values: ["1"]}`):                   false,
		property(resource + `total-memory, operator: Exists}`):                              false,
	} {
		parsed := parse[[]placementv1alpha1.Term](t, terms)
		if got := selection.Matches(parsed, cluster); got != want {
			t.Errorf("%s: got %t, want %t", terms, got, want)
		}
		if want {
			NewWithT(t).Expect(selection.TermAnchors(parsed)).To(ContainElement(BeElementOf(selection.ClusterAnchors(cluster.Labels))), terms)
		}
	}
}

func TestPolicyAnchors(t *testing.T) {
	for selectors, want := range map[string][]string{
		`[]`:   {""},
		`[{}]`: {""},
		`[{terms: [{matchLabels: {b: x, a: z}}, {matchLabels: {c: ""}}]}, {terms: [{matchLabels: {d: w}}]}]`: {"a=z", "c=", "d=w"},
		`[{terms: [{matchLabels: {a: z}}, {matchLabelExpressions: [{key: b, operator: Exists}]}]}]`:          {""},
	} {
		spec := parse[*placementv1alpha1.PolicySpec](t, "clusterSelectors: "+selectors)
		NewWithT(t).Expect(selection.PolicyAnchors(spec)).To(Equal(want), selectors)
	}
}

func TestGate(t *testing.T) {
	gate := selection.Gate{Timeout: 5 * time.Minute, Now: time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)}
	agent := func(heartbeat, conditions string) string {
		return "status: {agentStatus: [{type: MemberAgent, lastReceivedHeartbeat: " + heartbeat + ", conditions: [" + conditions + "]}]}"
	}
	const fresh, joined, healthy = `"2026-01-01T12:00:00Z"`, `{type: Joined, status: "True"},`, `{type: Healthy, status: "True"}`
	for text, want := range map[string]bool{
		agent(fresh, joined+healthy):                             true,
		agent(`"2026-01-01T11:55:00Z"`, joined+healthy):          true,
		agent(`"2026-01-01T11:54:59Z"`, joined+healthy):          false,
		agent("null", joined+healthy):                            false,
		agent(fresh, healthy):                                    false,
		agent(fresh, joined):                                     false,
		agent(fresh, `{type: Joined, status: Unknown},`+healthy): false,
		agent(fresh, joined+`{type: Healthy, status: "False", lastTransitionTime: "2026-01-01T11:55:00Z"}`):                                       true,
		agent(fresh, joined+`{type: Healthy, status: "False", lastTransitionTime: "2026-01-01T11:54:59Z"}`):                                       false,
		agent(fresh, joined+healthy) + "\nmetadata: {deletionTimestamp: " + fresh + "}":                                                           false,
		`status: {conditions: [{type: Joined, status: "True"}]}`:                                                                                  false,
		`status: {agentStatus: [{type: ServiceExportImportAgent, lastReceivedHeartbeat: ` + fresh + `, conditions: [` + joined + healthy + `]}]}`: false,
	} {
		if got := gate.Admits(parse[*clusterv1beta1.MemberCluster](t, text)); got != want {
			t.Errorf("%s: got %t, want %t", text, got, want)
		}
	}
}

func TestTolerates(t *testing.T) {
	taints := parse[[]clusterv1beta1.Taint](t, `[{key: busy, value: very, effect: NoSchedule}]`)
	for tolerations, want := range map[string]bool{
		`[]`:                                  false,
		`[{key: busy, value: very}]`:          true,
		`[{key: busy, value: slightly}]`:      false,
		`[{key: busy}]`:                       false,
		`[{key: busy, operator: Exists}]`:     true,
		`[{key: costly, operator: Exists}]`:   false,
		`[{operator: Exists}]`:                true,
		`[{operator: Exists, effect: Other}]`: false,
	} {
		if got := selection.Tolerates(parse[[]placementv1alpha1.Toleration](t, tolerations), taints); got != want {
			t.Errorf("%s: got %t, want %t", tolerations, got, want)
		}
	}
}

func TestDemands(t *testing.T) {
	fleet := parse[[]*clusterv1beta1.MemberCluster](t, `[{metadata: {name: b}}, {metadata: {name: a}}, {metadata: {name: c}, spec: {taints: [{key: busy}]}}]`)
	for selectors, wantsClaim := range map[string]bool{
		`null`:                        false,
		`[{}]`:                        false,
		`[{count: 2}]`:                false,
		`[{count: "3"}]`:              true,
		`[{count: 3, minCount: 1}]`:   true,
		`[{count: All, minCount: 2}]`: false,
		`[{count: All, minCount: 3}]`: true,
		`[{count: 3, whenUnfulfilled: KeepSearching}]`: false,
	} {
		g := NewWithT(t)
		demands, err := selection.Demands(parse[*placementv1alpha1.PolicySpec](t, "clusterSelectors: "+selectors), fleet, selection.Gate{Open: true})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(demands[0].Counting).To(Equal([]string{"a", "b"}))
		g.Expect(demands[0].WantsClaim()).To(Equal(wantsClaim), selectors)
	}
}

func TestInvalidSelectors(t *testing.T) {
	property := func(expression string) string {
		return "{terms: [{matchClusterPropertyExpressions: [" + expression + "]}]}"
	}
	for selector, want := range map[string]string{
		`{count: 0}`:                           "count 0 is not from 1 to 999",
		`{count: 1000}`:                        "count 1000 is not from 1 to 999",
		`{terms: [{matchLabels: {"a b": x}}]}`: `"a b" is not a label key`,
		`{terms: [{matchLabels: {a: "x y"}}]}`: `"x y" is not a label value`,
		`{terms: [{matchLabelExpressions: [{key: a, operator: Gt, values: ["1"]}]}]}`:           "cannot be compared with Gt",
		property(`{key: nodes, operator: Gt, values: [many]}`):                                  "not a quantity",
		property(`{key: a//b, operator: Exists}`):                                               "not a property key",
		property(`{key: resources.kubernetes-fleet.io/spare-cpu, operator: Exists}`):            "not a resource property",
		property(`{key: resources.kubernetes-fleet.io/total-, operator: Exists}`):               "not a resource property",
		property(`{key: resources.kubernetes-fleet.io/total-cpu, operator: In, values: ["1"]}`): "cannot be compared with In",
	} {
		_, err := selection.Demands(parse[*placementv1alpha1.PolicySpec](t, "clusterSelectors: ["+selector+"]"), nil, selection.Gate{})
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)), selector)
	}
}
