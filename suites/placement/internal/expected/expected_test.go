package expected_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	api "github.com/fleetproof/fleetproof/internal/placementapi"
	"github.com/fleetproof/fleetproof/suites/placement/internal/expected"
)

// parse lays each text over the one before it.
func parse[T any](t *testing.T, texts ...string) *T {
	t.Helper()
	value := new(T)
	for _, text := range texts {
		NewWithT(t).Expect(yaml.UnmarshalStrict([]byte(text), value)).To(Succeed())
	}
	return value
}

const joined = `{metadata: {name: a, labels: {env: prod}}, status: {properties: {nodes: {value: "10"}}, agentStatus: [{type: MemberAgent,
  lastReceivedHeartbeat: "2026-01-01T12:00:00Z", conditions: [{type: Joined, status: "True"}, {type: Healthy, status: "True"}]}]}}`

func TestObstacles(t *testing.T) {
	const tainted, lists = "{spec: {taints: [{key: gpu, value: a100}]}}", "{status: {namespaces: {other: ''}, conditions: [{type: NamespaceCollectionSucceeded}]}}"
	requires := func(terms string) string {
		return "{spec: {policy: {affinity: {clusterAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {clusterSelectorTerms: [" + terms + "]}}}}}}"
	}
	for _, test := range []struct {
		placement, cluster string
		age                time.Duration
		want               expected.Obstacle
	}{
		{"{}", "{}", 5 * time.Minute, ""},
		{"{}", "{}", 5*time.Minute + time.Second, expected.Ineligible},
		{"{}", tainted, 0, expected.Tainted},
		{"{spec: {policy: {tolerations: [{key: gpu, operator: Equal, value: h100}]}}}", tainted, 0, expected.Tainted},
		{"{spec: {policy: {tolerations: [{operator: Exists}]}}}", tainted, 0, ""},
		{"{spec: {policy: {placementType: PickFixed, clusterNames: [a]}}}", tainted, 0, ""},
		{"{spec: {policy: {placementType: PickFixed, clusterNames: [b]}}}", "{}", 0, expected.NotNamed},
		{requires("{labelSelector: {matchLabels: {env: test}}}"), "{}", 0, expected.WrongLabels},
		{requires("{labelSelector: {matchLabels: {env: test}}}, {}"), "{}", 0, ""},
		{requires(`{propertySelector: {matchExpressions: [{name: nodes, operator: Gt, values: ["9"]}]}}`), "{}", 0, ""},
		{requires(`{propertySelector: {matchExpressions: [{name: absent, operator: Ne, values: ["9"]}]}}`), "{}", 0, expected.WrongProperty},
		{"{metadata: {namespace: own}}", lists, 0, expected.LacksNamespace},
		{"{metadata: {namespace: other}}", lists, 0, ""},
		{"{}", lists, 0, ""},
	} {
		now := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC).Add(test.age)
		NewWithT(t).Expect(expected.ObstacleTo(parse[api.ResourcePlacement](t, test.placement), parse[clusterv1beta1.MemberCluster](t, joined, test.cluster), now)).To(Equal(test.want), "%+v", test)
	}
}

func TestAffinity(t *testing.T) {
	var fleet []*clusterv1beta1.MemberCluster
	for _, text := range []string{
		`{metadata: {labels: {env: prod}}, status: {properties: {size: {value: 1k}, same: {value: "1"}}}}`,
		`{metadata: {labels: {env: prod}}, status: {properties: {size: {value: "400"}, same: {value: "1"}}}}`,
		`{status: {properties: {size: {value: "100"}}}}`, `{status: {properties: {size: {value: unknown}}}}`,
	} {
		fleet = append(fleet, parse[clusterv1beta1.MemberCluster](t, text))
	}
	const prod = "labelSelector: {matchLabels: {env: prod}}"
	for preferred, want := range map[string][]int{
		"{weight: 30, preference: {" + prod + "}}, {weight: -10, preference: {}}":                       {20, 20, -10, -10},
		"{weight: 100, preference: {propertySorter: {name: size, sortOrder: Descending}}}":              {100, 33, 0, 0},
		"{weight: 100, preference: {propertySorter: {name: size, sortOrder: Ascending}}}":               {0, 67, 100, 0},
		"{weight: -50, preference: {" + prod + ", propertySorter: {name: size, sortOrder: Ascending}}}": {0, -33, 0, 0},
		"{weight: 100, preference: {propertySorter: {name: same, sortOrder: Ascending}}}":               {0, 0, 0, 0},
	} {
		policy := parse[api.Policy](t, "{affinity: {clusterAffinity: {preferredDuringSchedulingIgnoredDuringExecution: ["+preferred+"]}}}")
		var scores []int
		for _, cluster := range fleet {
			scores = append(scores, expected.Affinity(*policy, cluster, fleet))
		}
		NewWithT(t).Expect(scores).To(Equal(want), preferred)
	}
}

const app = "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: ns, name: app, labels: {team: a}}}"

func TestSelections(t *testing.T) {
	namespace := parse[unstructured.Unstructured](t, "{apiVersion: v1, kind: Namespace, metadata: {name: ns}}")
	for _, test := range []struct {
		home, selectors string
		app, namespace  int
		invalid         bool
	}{
		{"", "{kind: Namespace, name: ns}", 1, 1, false},
		{"", "{kind: Namespace, name: other}", 0, 0, false},
		{"", "{kind: Namespace, name: ns, selectionScope: NamespaceOnly}", 0, 1, false},
		{"", "{kind: Namespace, name: ns, selectionScope: NamespaceWithResourceSelectors}, {kind: ConfigMap}", 1, 1, false},
		{"", "{kind: Namespace, name: other, selectionScope: NamespaceWithResourceSelectors}, {kind: ConfigMap}", 0, 0, false},
		{"", "{kind: ConfigMap}", 0, 0, true},
		{"", "{kind: Namespace, name: kube-system, selectionScope: NamespaceOnly}", 0, 0, true},
		{"ns", "{kind: ConfigMap, name: app}, {kind: ConfigMap, labelSelector: {matchLabels: {team: a}}}", 2, 0, false},
		{"ns", "{kind: ConfigMap, labelSelector: {matchLabels: {team: b}}}, {group: other, kind: ConfigMap}", 0, 0, false},
		{"other", "{kind: ConfigMap}", 0, 0, false},
		{"ns", "{kind: Namespace, name: ns}", 0, 0, true},
	} {
		g, placement := NewWithT(t), parse[api.ResourcePlacement](t, "{metadata: {namespace: '"+test.home+"'}, spec: {resourceSelectors: ["+test.selectors+"]}}")
		g.Expect(expected.Selections(placement, parse[unstructured.Unstructured](t, app), namespace)).To(Equal(test.app), "%+v", test)
		g.Expect(expected.Selections(placement, namespace, nil)).To(Equal(test.namespace), "%+v", test)
		g.Expect(expected.Invalid(placement)).To(Equal(test.invalid), "%+v", test)
	}
}

func TestManifests(t *testing.T) {
	for object, want := range map[string]string{ //nolint:gosec // The Secret is empty.
		"{kind: ResourceEnvelope, data: {a.yaml: " + app + "}}":                                                                       app,
		"{kind: Secret, metadata: {name: a, uid: u, annotations: {kubectl.kubernetes.io/last-applied-configuration: x}}, status: {}}": "{kind: Secret, metadata: {name: a}}",
		"{kind: Service, spec: {clusterIP: 10.0.0.1, clusterIPs: [10.0.0.1], ports: [{port: 80, nodePort: 30000}]}}":                  "{kind: Service, spec: {ports: [{port: 80}]}}",
		"{kind: Service, spec: {clusterIP: None, clusterIPs: [None]}}":                                                                "{kind: Service, spec: {clusterIP: None, clusterIPs: [None]}}",
	} {
		NewWithT(t).Expect(expected.Manifests(parse[unstructured.Unstructured](t, object))).To(ConsistOf(parse[unstructured.Unstructured](t, want)))
	}
}

func TestOverrides(t *testing.T) {
	const own, whole = "{metadata: {namespace: ns}, spec: {resourceSelectors: [{version: v1, kind: ConfigMap, name: app}]}}", "{spec: {clusterResourceSelectors: [{version: v1, kind: Namespace, name: ns}]}}"
	sets := func(selector, team string) string {
		return "{spec: {policy: {overrideRules: [{clusterSelector: " + selector + ", jsonPatchOverrides: [{op: replace, path: /metadata/labels/team, value: '" + team + "'}]}]}}}"
	}
	for _, test := range []struct {
		overrides [][]string
		want      string
	}{
		{[][]string{{own, sets("{}", "b")}}, "b"},
		{[][]string{{own, sets("null", "b")}}, "a"},
		{[][]string{{own, sets("{clusterSelectorTerms: [{labelSelector: {matchLabels: {env: test}}}]}", "b")}}, "a"},
		{[][]string{{own, sets("{}", "b"), "{metadata: {namespace: other}}"}}, "a"},
		{[][]string{{own, sets("{}", "b"), "{spec: {placement: {name: p, scope: Cluster}}}"}}, "b"},
		{[][]string{{own, sets("{}", "b"), "{spec: {placement: {name: p, scope: Namespaced}}}"}}, "a"},
		{[][]string{{own, sets("{}", "b")}, {whole, sets("{}", "c")}}, "b"},
		{[][]string{{whole, sets("{}", "${MEMBER-CLUSTER-NAME}-${MEMBER-CLUSTER-LABEL-KEY-env}")}}, "a-prod"},
		{[][]string{{whole, sets("{}", "${MEMBER-CLUSTER-LABEL-KEY-absent}")}}, "(error)"},
		{[][]string{{own, "{spec: {policy: {overrideRules: [{clusterSelector: {}, jsonPatchOverrides: [{op: remove, path: /absent}]}]}}}"}}, "(error)"},
		{[][]string{{own, "{spec: {policy: {overrideRules: [{clusterSelector: {}, overrideType: Delete}]}}}"}}, "(omitted)"},
	} {
		manifest, covering := parse[unstructured.Unstructured](t, app), []*api.Override{}
		for _, texts := range test.overrides {
			if override := parse[api.Override](t, texts...); expected.Covers(override, parse[api.ResourcePlacement](t, "{metadata: {name: p}}"), manifest) {
				covering = append(covering, override)
			}
		}
		team := "(omitted)"
		if result, err := expected.Override(manifest, covering, parse[clusterv1beta1.MemberCluster](t, joined)); err != nil {
			team = "(error)"
		} else if result != nil {
			team = result.GetLabels()["team"]
		}
		NewWithT(t).Expect(team).To(Equal(test.want), "%v", test.overrides)
	}
}
