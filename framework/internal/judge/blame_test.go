package judge

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/internal/historytest"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

func TestWhichChecksWereMade(t *testing.T) {
	const nice, touch = `{name: nice, clause: NICE, eventually: {kind: Thing, match: {status: {nice: true}}, count: 1}}`, `{patch: {kind: Thing, name: a, merge: {spec: {size: 1}}}}`
	type checks = []reports.Check
	for name, test := range map[string]struct {
		steps, lines, exercised list
		unmade                  checks
	}{
		"a rule that judged no write":   {list{create, getsReady}, list{made, next, ready, next}, list{"KEEP", "UP", "OWN"}, nil},
		"a rule that judged one":        {list{create, getsReady}, list{`scenario Thing a {spec: {wants: true}}`, next, ready, `keeper Part p {}`, next}, list{"KEEP", "UP", "OWN", "RULE"}, nil},
		"a SHOULD fails last":           {list{create, getsReady, nice}, list{made, next, ready, next}, list{"KEEP", "NICE", "UP", "OWN"}, nil},
		"a SHOULD fails first":          {list{create, nice, getsReady}, list{made, next}, list{"NICE", "UP", "OWN"}, checks{{Name: "ready", Clause: "KEEP"}}},
		"an action is left out":         {list{create, nice, touch}, list{made, next}, list{"NICE", "UP", "OWN"}, checks{{Name: "part-is-wanted", Clause: "RULE"}}},
		"an earlier check did not last": {list{create, getsReady, nice}, list{made, next, ready, next, notReady}, list{"KEEP", "NICE", "UP", "OWN"}, checks{{Name: "ready", Clause: "KEEP"}}},
	} {
		result := recorded(t, test.steps, test.lines...).result()
		NewWithT(t).Expect(result).To(And(HaveField("Exercised", test.exercised), HaveField("Unmade", test.unmade)), name)
	}
}

func TestAFailedPreconditionChargesOnlyItsOwnClause(t *testing.T) {
	e := recorded(t, list{create, strings.Replace(getsReady, "name:", "clause: UP, name:", 1), neverBad}, made, next)
	NewWithT(t).Expect(e.summary()).To(Equal("failed / UP ready: found 0; Thing a: status.ready is absent, not true / " +
		"the precondition ready was not reached, so the cell did not test KEEP, NICE, RULE, HELP, SCHEMA"))
}

func TestAWaitForWhatOnlyAFakeMayWriteIsAnError(t *testing.T) {
	for fields, want := range map[string]reports.Outcome{`{spec: {help: 1}}`: reports.Error, `{spec: {help: 1}, status: {ready: true}}`: reports.Failed} {
		e := recorded(t, list{create, `{eventually: {kind: Thing, match: ` + fields + `, count: 1}}`}, made, next)
		NewWithT(t).Expect(e.result().Outcome).To(Equal(want), fields)
	}
}

func TestAGapDoesNotMatchInsideANumber(t *testing.T) {
	for pattern, explains := range map[string]bool{"found 1": false, "2;": false, "after 1": false, "found 12": true, "found 1|found 12": true, `found \d+`: true, "Thing": true} {
		gap := matrix.Gap{Fails: map[string]string{"check": pattern}}
		NewWithT(t).Expect(gap.Explains("check", "found 12; Thing a after 1.5s")).To(Equal(explains), pattern)
	}
}

func TestWritesThatLeaveNoVersionOfTheCells(t *testing.T) {
	secret := record.Request{Actor: "keeper", Verb: record.VerbCreate, Resource: schema.GroupVersionResource{Resource: "secrets"}, Name: "s", Status: 201}
	request := func(r record.Request, strict bool) func(example) {
		return func(e example) {
			e.Clusters[0].Requests, e.Contract.Roles[1].WritesNothingElse = []record.Request{r}, strict
		}
	}
	for name, test := range map[string]struct {
		change func(example)
		want   string
	}{
		"to an older object": {func(e example) {
			e.Clusters[0].Older = historytest.Parse(t, "rest", `x Thing old {}`, `keeper Thing old gone`).Versions[1:]
		},
			"failed / OWN own-fields: keeper deleted Thing old"},
		"to another kind":         {request(secret, false), "passed"},
		"where that is forbidden": {request(secret, true), "failed / OWN own-fields: keeper wrote to a kind that the contract does not list: create secrets s"},
		"that the tap kept back": {request(record.Request{Actor: "keeper", Verb: record.VerbDelete, Kind: "Thing", Name: "theirs", Guarded: true}, false),
			"failed / OWN own-fields: keeper tried to delete Thing theirs, which is not the run's"},
		"in teardown": {func(e example) {
			e.Teardown = []record.Cluster{{Versions: historytest.Parse(t, made, `keeper Thing a {spec: {size: 1}}`).Versions}}
		},
			"failed / OWN own-fields: during teardown, keeper changed spec.size of Thing a"},
	} {
		e := recorded(t, list{create, neverBad}, made, next, next)
		test.change(e)
		NewWithT(t).Expect(e.summary()).To(Equal(test.want), name)
	}
}

func TestAWriteThatSaysNothingOfTheRule(t *testing.T) {
	g := NewWithT(t)
	e := recorded(t, list{`{clause: SCHEMA, patch: {kind: Thing, name: a, merge: {spec: {size: 0}}}, expect: Rejected}`}, next)
	e.OwnCRDs = true
	for section, want := range map[string]reports.Outcome{"spec": reports.Passed, "metadata": reports.Error} {
		e.Steps[0].Answer = record.NewAnswer(apierrors.NewInvalid(schema.GroupKind{}, "a", field.ErrorList{field.Required(field.NewPath(section, "x"), "")}), nil)
		e.Steps[0].Answer.Sent = list{"spec.size"}
		g.Expect(e.result().Outcome).To(Equal(want), section)
	}
	e.Steps[0].Answer = &record.Answer{Dropped: list{"status.phase"}}
	g.Expect(e.summary()).To(MatchRegexp("^error / .* did not store status.phase.* with patch and status$"))
}

func TestJudgingStopsWhenToldAndAtEnoughBreaches(t *testing.T) {
	g, lines := NewWithT(t), list{made, next}
	for n := range 50 {
		lines = append(lines, fmt.Sprintf("keeper Part p%d {}", n))
	}
	e := recorded(t, list{create, neverBad}, append(lines, next)...)
	g.Expect(e.result()).To(And(HaveField("Failures", HaveLen(maxShown)), HaveField("Judged", HaveKeyWithValue("part-is-wanted", maxShown))))
	e.Gaps = []matrix.Gap{{ID: "gap", Cells: list{"demo/one"}, Fails: map[string]string{"part-is-wanted": `Part p([0-3]?\d|4[0-8]) `}}}
	g.Expect(e.summary()).To(HaveSuffix("keeper created Part p49 "), "known breaches must not hide a new one")
	e.Stop = func(string) error { return errors.New("too late") }
	g.Expect(e.summary()).To(And(HavePrefix("error"), ContainSubstring("invariant part-is-wanted was not judged: too late")))
}
