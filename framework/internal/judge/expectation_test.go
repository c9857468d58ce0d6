package judge

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/internal/historytest"
	"github.com/fleetproof/fleetproof/matrix"
)

const createSaved = `{create: {as: a, object: {kind: Thing, metadata: {name: a}}}}`

// withSaved gives every step the first version under the name a.
func (e example) withSaved() example {
	for i := range e.Steps {
		e.Steps[i].Saved = matrix.Object{"a": e.Clusters[0].Versions[0].Object.Object}
	}
	return e
}

func TestAtMost(t *testing.T) {
	const b, c = `scenario Thing b {}`, `scenario Thing c {}`
	for name, test := range map[string]struct {
		check string
		lines list
		want  string
	}{
		"at the limit":          {`holds: {kind: Thing, atMost: 2}`, list{b}, "passed"},
		"none":                  {`holds: {kind: Part, atMost: 2}`, nil, "passed"},
		"above it for a moment": {`holds: {kind: Thing, atMost: 2}`, list{b, c, `scenario Thing c gone`}, "failed / KEEP step-2: found 3; Thing a; Thing b; Thing c"},
		"zero":                  {`holds: {kind: Thing, atMost: 0}`, nil, "failed / KEEP step-2: found 1; Thing a"},
		"within a range":        {`eventually: {kind: Thing, count: 2, atMost: 3}`, list{b, c}, "passed"},
		"below a range":         {`eventually: {kind: Thing, count: 2, atMost: 3}`, nil, "failed / KEEP step-2: found 1"},
		"above it in the end":   {`eventually: {kind: Thing, count: 1, atMost: 2}`, list{b, c}, "failed / KEEP step-2: it was so for a moment, and then found 3; Thing a; Thing b; Thing c"},
	} {
		NewWithT(t).Expect(recorded(t, list{create, "{" + test.check + "}"}, append(list{made, next}, test.lines...)...).summary()).To(Equal(test.want), name)
	}
}

func TestCurrent(t *testing.T) {
	const ofStatus, ofCondition = `{status: {ready: true}}`, `{status: {conditions: [{type: Ready}]}}`
	const stale = "failed / KEEP step-2: found 0; Thing a: "
	for _, test := range []struct{ match, status, want string }{
		{ofStatus, `ready: true, observedGeneration: 2`, "passed"},
		{ofStatus, `ready: true, observedGeneration: 1`, stale + "status.observedGeneration is 1, not 2"},
		{ofStatus, `ready: true`, stale + "status.observedGeneration is absent, not 2"},
		{ofCondition, `conditions: [{type: Ready, observedGeneration: 2}, {type: Other, observedGeneration: 1}]`, "passed"},
		{ofCondition, `conditions: [{type: Ready}], observedGeneration: 2`, "passed"},
		{ofCondition, `conditions: [{type: Ready, observedGeneration: 1}], observedGeneration: 2`, stale + "status.conditions[Ready].observedGeneration is 1, not 2"},
		{ofCondition, `conditions: [{type: Ready}, {type: Other, observedGeneration: 2}]`, stale + "status.conditions[Ready].observedGeneration is absent, not 2"},
	} {
		check := fmt.Sprintf(`{eventually: {kind: Thing, count: 1, current: true, match: %s}}`, test.match)
		e := recorded(t, list{create, check}, `scenario Thing a {metadata: {generation: 2}}`, next, fmt.Sprintf(`keeper Thing a {status: {%s}}`, test.status))
		NewWithT(t).Expect(e.summary()).To(Equal(test.want), test.status)
	}
}

func TestAbout(t *testing.T) {
	for involved, isAbout := range map[string]bool{
		`{uid: "1"}`: true, `{kind: Thing, name: a}`: true,
		`{uid: "7", kind: Thing, name: a}`: false, `{kind: Thing, name: b}`: false, `{kind: Part, name: a}`: false, `{}`: false,
	} {
		for check, passes := range map[string]bool{`{eventually: {about: a, count: 1, match: {reason: Kept}}}`: isAbout, `{never: {about: a}}`: !isAbout} {
			e := recorded(t, list{createSaved, check}, made, next, fmt.Sprintf(`keeper Event e {reason: Kept, involvedObject: %s}`, involved))
			NewWithT(t).Expect(e.withSaved().summary()).To(HavePrefix(map[bool]string{true: "passed", false: "failed / KEEP step-2"}[passes]), "%s %s", check, involved)
		}
	}
}

func TestMetrics(t *testing.T) {
	const reachesTwo = `{eventually: {metric: kept_total, match: {labels: {how: well}, value: 2}, count: 1}}`
	sample := func(how string, value int) string {
		return fmt.Sprintf(`keeper sample %s {labels: {how: %[1]s}, value: %d}`, how, value)
	}
	for name, test := range map[string]struct {
		check   string
		samples list
		// readings holds the reading that each sample is from.
		readings []uint64
		want     string
	}{
		"it gets there":  {reachesTwo, list{sample("well", 1), sample("well", 2)}, []uint64{1, 2}, "passed"},
		"it stays short": {reachesTwo, list{sample("well", 1)}, []uint64{1}, "failed / KEEP step-1: found 0; sample well: value is 1, not 2"},
		"other labels":   {reachesTwo, list{sample("badly", 2)}, []uint64{1}, `failed / KEEP step-1: found 0; sample badly: labels.how is "badly", not "well"`},
		"no sample":      {reachesTwo, nil, nil, "failed / KEEP step-1: found 0"},
		"never, broken":  {`{never: {metric: kept_total, where: object.value > 1}}`, list{sample("well", 1), sample("well", 2)}, []uint64{1, 2}, "failed / KEEP step-1: found 1; sample well"},
		"a reading is one state": {`{holds: {metric: leader, match: {value: 1}, count: 1}}`,
			list{sample("a", 1), sample("b", 0), sample("a", 0), sample("b", 1)}, []uint64{1, 1, 2, 2}, "passed"},
	} {
		e := recorded(t, list{test.check}, next)
		step := &e.Steps[0]
		step.From, step.Until, step.Samples = 1, 2, historytest.Parse(t, test.samples...).Versions
		for i, reading := range test.readings {
			step.Samples[i].Revision = reading
		}
		NewWithT(t).Expect(e.summary()).To(Equal(test.want), name)
	}
}
