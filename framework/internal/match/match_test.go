package match_test

import (
	"cmp"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/utils/ptr"

	"github.com/fleetproof/fleetproof/apis"
	"github.com/fleetproof/fleetproof/framework/internal/match"
	"github.com/fleetproof/fleetproof/internal/celpath"
)

func parse(t *testing.T, text string) (object map[string]any) {
	t.Helper()
	NewWithT(t).Expect(yaml.Unmarshal([]byte(text), &object)).To(Succeed())
	return object
}

func TestMismatch(t *testing.T) {
	object := parse(t, `{a: {count: 1, text: ""}, list: [{v: 1}, {v: 2}], conditions: [{type: A, status: "True"}, {type: B}, {type: B}]}`)
	for want, mismatch := range map[string]string{
		`{a: {count: 1}}`:                            "",
		`{a: {count: "1"}}`:                          `a.count is 1, not "1"`,
		`{a: {other: null}, missing: {deep: null}}`:  "",
		`{a: {text: null}}`:                          `a.text is "", not absent`,
		`{a: {text: {deep: null}}}`:                  `a.text is "", not {"deep":null}`,
		`{missing: {}}`:                              "missing is absent, not {}",
		`{missing: {deep: 0}}`:                       "missing.deep is absent, not 0",
		`{list: [{}, {v: 2}]}`:                       "",
		`{list: [{v: 2}, {v: 1}]}`:                   "list[0].v is 1, not 2",
		`{list: [{v: 1}]}`:                           `list has 2 items, not 1: [{"v":1},{"v":2}]`,
		`{conditions: [{type: A}]}`:                  "",
		`{conditions: [{type: A, status: Unknown}]}`: `conditions[A].status is "True", not "Unknown"`,
		`{conditions: [{type: B}]}`:                  "conditions[B] is there 2 times",
		`{conditions: [{type: C}]}`:                  "conditions[C] is absent",
		`{conditions: [{type: C, status: null}]}`:    "",
		`{conditions: [{type: C, items: []}]}`:       "conditions[C] is absent",
	} {
		NewWithT(t).Expect(match.Matcher{}.Mismatch(parse(t, want), object)).To(Equal(mismatch), want)
	}
}

func TestListsMatchByTheirKeys(t *testing.T) {
	schema := &match.Schema{Properties: map[string]match.Schema{"containers": {XListMapKeys: []string{"name"}}, "set": {XListType: ptr.To("set")}}}
	object := parse(t, `{containers: [{name: a, image: x}, {name: b, image: z}], set: [p, q], plain: [{key: a}, {key: gpu}], metrics: [{type: R, of: cpu}, {type: R, of: memory}],
		conditions: [{type: A, status: "True"}, {type: A, status: "False"}]}`)
	// Each has whether it matches where that is required, and where it is forbidden.
	for want, matches := range map[string][2]bool{
		`{containers: [{name: b, image: z}]}`:                    {true, true},
		`{containers: [{name: b, image: x}]}`:                    {false, false},
		`{containers: [{image: z}]}`:                             {false, true},
		`{containers: [{}, {image: x}]}`:                         {true, true},
		`{containers: [{image: x}, {image: x}]}`:                 {false, false},
		`{containers: []}`:                                       {false, false},
		`{set: [q, p]}`:                                          {true, true},
		`{plain: [{key: gpu}]}`:                                  {false, true},
		`{set: [q]}`:                                             {false, true},
		`{metrics: [{type: R, of: cpu}, {type: R, of: memory}]}`: {true, true},
		`{metrics: [{type: R, of: disk}]}`:                       {false, false},
		`{conditions: [{type: A, status: "True"}]}`:              {false, true},
	} {
		for i, forbids := range []bool{false, true} {
			mismatch := match.Matcher{Schema: schema, Forbids: forbids}.Mismatch(parse(t, want), object)
			NewWithT(t).Expect(mismatch == "").To(Equal(matches[i]), "%s, forbidden: %t", want, forbids)
		}
	}
}

func TestValuesCompareAsTheyAreStored(t *testing.T) {
	for _, test := range []struct {
		kind, want, stored string
		matches            bool
	}{
		{"Secret", `{stringData: {a: b}}`, `{data: {a: Yg==}}`, true},
		{"Secret", `{stringData: {a: c}}`, `{data: {a: Yg==}}`, false},
		{"ResourceQuota", `{spec: {hard: {cpu: 1.5, memory: 1024Mi}}}`, `{spec: {hard: {cpu: 1500m, memory: 1Gi}}}`, true},
		{"ReplicationController", `{status: {readyReplicas: 0}}`, `{status: {replicas: 1}}`, true},
		{"ReplicationController", `{status: {readyReplicas: 0}}`, `{status: {readyReplicas: 1}}`, false},
		{"ReplicationController", `{spec: {replicas: 0}}`, `{spec: {}}`, false},
		{"Pod", `{spec: {newerField: 1, nodeName: null}}`, `{spec: {newerField: 1}}`, true},
	} {
		want := match.AsStored(schema.GroupVersionKind{Version: "v1", Kind: test.kind}, parse(t, test.want))
		NewWithT(t).Expect(match.Matcher{}.Mismatch(want, parse(t, test.stored)) == "").To(Equal(test.matches), test.want)
	}
}

func TestDropped(t *testing.T) {
	stored := parse(t, `{spec: {image: mirror/a, volumes: [{name: injected}, {name: a, size: 1}]}, status: {phase: Pending}}`)
	for sent, want := range map[string][]string{
		`{spec: {image: a, paused: false, volumes: [{name: a, size: 1}]}, status: {}}`: nil,
		`{status: {phase: Failed}}`: {"status.phase"},
		`{spec: {gated: true}}`:     {"spec.gated"},
	} {
		NewWithT(t).Expect(match.Dropped(parse(t, sent), stored)).To(Equal(want), sent)
	}
}

func TestWhatCouldNeverMatchIsRefused(t *testing.T) {
	g, claim := NewWithT(t), match.OfObject(apis.CRDs()[2].Spec.Versions[0].Schema.OpenAPIV3Schema)
	readable := func(expression string) (err error) {
		for _, use := range celpath.Uses(expression) {
			err = cmp.Or(err, match.Readable(use, 1, claim))
		}
		return err
	}
	g.Expect(match.Possible("match", parse(t, `{metadata: {labels: {a: b}}, status: {conditions: [{type: X, status: "True"}]}}`), claim)).To(Succeed())
	g.Expect(readable("'x' in object.metadata.finalizers && object.?status.?conditions.orValue([]).exists(c, c.status == 'True')")).To(Succeed())
	g.Expect(match.Writable("status.conditions.Completed", claim)).To(Succeed())
	g.Expect(match.Writable("staus.+", claim)).To(MatchError(ContainSubstring(`did you mean "status"`)))
	for expression, fault := range map[string]string{
		"object.?status.?provisionedClustrName.hasValue()":       `did you mean "provisionedClusterName"`,
		"object.status.conditions.exists(c, has(c.raeson))":      `did you mean "reason"`,
		"object.status.conditions.exists(c, c.status == 'true')": `does not allow "true"`,
		"object.status.?conditions.?Completed.hasValue()":        "type array here",
	} {
		g.Expect(readable(expression)).To(MatchError(ContainSubstring(fault)))
	}
	for want, fault := range map[string]string{
		`{status: {conditons: []}}`:                  `did you mean "conditions"`,
		`{metadata: {lables: {}}}`:                   `did you mean "labels"`,
		`{metadata: {labels: {ready: true}}}`:        "type string here, not true",
		`{status: {conditions: [{status: true}]}}`:   "type string here, not true",
		`{status: {conditions: [{status: "true"}]}}`: `does not allow "true"`,
	} {
		g.Expect(match.Possible("match", parse(t, want), claim)).To(MatchError(ContainSubstring(fault)))
	}
}

func TestAZeroThatWasNotStoredIsDropped(t *testing.T) {
	stored := parse(t, `{spec: {replicas: 1}, status: {ready: 2}}`)
	NewWithT(t).Expect(match.Dropped(parse(t, `{spec: {replicas: 0}, status: {ready: 0, done: false}}`), stored)).To(ConsistOf("status.ready"))
}
