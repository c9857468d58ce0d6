package match_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/fleetproof/fleetproof/apis"
	"github.com/fleetproof/fleetproof/framework/internal/match"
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
	} {
		NewWithT(t).Expect(match.Mismatch(parse(t, want), object)).To(Equal(mismatch), want)
	}
}

func TestPossibleRefusesWhatCouldNeverMatch(t *testing.T) {
	g, claim := NewWithT(t), apis.CRDs()[2].Spec.Versions[0].Schema.OpenAPIV3Schema
	g.Expect(match.Possible(parse(t, `{metadata: {labels: {a: b}}, status: {conditions: [{type: X, status: "True"}]}}`), "object.?status.?conditions.orValue([]).size() > 0", claim)).To(Succeed())
	g.Expect(match.Possible(nil, "object.?status.?provisionedClustrName.hasValue()", claim)).To(MatchError(ContainSubstring(`did you mean "provisionedClusterName"`)))
	for want, fault := range map[string]string{
		`{status: {conditons: []}}`:                  `did you mean "conditions"`,
		`{metadata: {lables: {}}}`:                   `did you mean "labels"`,
		`{status: {conditions: [{status: true}]}}`:   "type string here, not true",
		`{status: {conditions: [{status: "true"}]}}`: `does not allow "true"`,
	} {
		g.Expect(match.Possible(parse(t, want), "", claim)).To(MatchError(ContainSubstring(fault)))
	}
}
