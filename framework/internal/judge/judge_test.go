package judge

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

func TestExpectations(t *testing.T) {
	for name, test := range map[string]struct {
		steps, lines list
		want         string
	}{
		"eventually comes true":         {list{create, getsReady}, list{made, next, ready, next}, "passed"},
		"the subject does nothing":      {list{create, getsReady}, list{made, next}, "failed / KEEP ready: found 0; Thing a: status.ready is absent, not true"},
		"true only for a moment":        {list{create, getsReady}, list{made, next, ready, next, notReady}, "failed / KEEP ready: it was so for a moment, and then found 0; Thing a: status.ready is false, not true"},
		"a later action may undo it":    {list{create, getsReady, `{delete: {kind: Thing, name: a}}`}, list{made, next, ready, next, `scenario Thing a gone`, next}, "passed"},
		"never holds":                   {list{create, neverBad}, list{made, next, ready, next}, "passed"},
		"never sees a moment":           {list{create, neverBad}, list{made, next, bad, notBad}, "failed / KEEP good: found 1; Thing a"},
		"holds from its first state":    {list{thingStays}, list{made}, "failed / KEEP stays: found 0"},
		"too many":                      {list{create, thingStays}, list{made, next, `scenario Thing b {}`}, "failed / KEEP stays: found 2; Thing a; Thing b"},
		"or more":                       {list{create, `{holds: {kind: Thing, count: 1, orMore: true}}`}, list{made, next, `scenario Thing b {}`, next}, "passed"},
		"where is false":                {list{create, `{eventually: {kind: Thing, where: "has(object.status)", count: 1}}`}, list{made, next}, "failed / KEEP step-2: found 0; Thing a: the where condition is false"},
		"now is the record's":           {list{create, `{holds: {kind: Thing, where: "now == '2026-01-01T12:00:00Z'", count: 1}}`}, list{made, next, next}, "passed"},
		"where cannot be evaluated":     {list{create, `{never: {kind: Thing, where: object.status.bad}}`}, list{made, next}, `error / step-2 (one.yaml:1): on Thing a: where "object.status.bad": no such key: status`},
		"never, broken in a later step": {list{create, neverBad, getsReady}, list{made, next, next, bad, ready, next}, "failed / KEEP good: found 1; Thing a"},
		"unless that waits for a timer": {list{create, neverBad, strings.Replace(getsReady, "count", "after: 1s, count", 1)}, list{made, next, next, bad, ready, next}, "passed"},
		"or an action comes between":    {list{create, neverBad, `{patch: {kind: Thing, name: a, merge: {spec: {size: 1}}}}`}, list{made, next, next, next, bad}, "passed"},
		"never, broken while a later step fails": {list{create, neverBad, getsReady}, list{made, next, next, bad},
			"failed / KEEP ready: found 0; Thing a: status.ready is absent, not true / KEEP good: found 1; Thing a"},
		"the steps stop for no reason": {list{create, neverBad, getsReady}, list{made, next}, "error / the steps stopped early, though each that ran held"},
	} {
		NewWithT(t).Expect(recorded(t, test.steps, test.lines...).summary()).To(Equal(test.want), name)
	}
}

func TestASavedObjectIsNotItsSuccessor(t *testing.T) {
	e := recorded(t, list{`{create: {as: a, object: {kind: Thing, metadata: {name: a}}}}`, `{holds: {of: a, count: 1}}`}, made, `scenario Thing a gone`, made, next)
	e.Steps[1].Saved = matrix.Object{"a": e.Clusters[0].Versions[0].Object.Object}
	NewWithT(t).Expect(e.summary()).To(Equal("failed / KEEP step-2: found 0"))
}

func TestAnswers(t *testing.T) {
	resource := schema.GroupResource{Resource: "things"}
	forbidden := apierrors.NewForbidden(resource, "a", errors.New(`User "ann" cannot create resource "things"`))
	invalid := apierrors.NewInvalid(schema.GroupKind{Kind: "Thing"}, "a", field.ErrorList{field.Required(field.NewPath("spec"), "")})
	for name, test := range map[string]struct {
		keys     string
		err      error
		warnings list
		want     string
	}{
		"rejected":                    {"expect: Rejected, saying: Required", invalid, nil, "passed"},
		"not rejected":                {"expect: Rejected", nil, nil, "failed / SCHEMA write: it was accepted"},
		"rejected in other words":     {"expect: Rejected, saying: immutable", invalid, nil, "failed / SCHEMA write: it said: " + invalid.Error()},
		"rejected for a typo":         {"expect: Rejected", apierrors.NewBadRequest("strict decoding error"), nil, "error / write (one.yaml:1): the step's write failed: strict decoding error"},
		"no answer is no rejection":   {"expect: Rejected", errors.New("EOF"), nil, "error / write (one.yaml:1): the step's write failed: EOF"},
		"rejected for want of rights": {"expect: Rejected", forbidden, nil, "error / write (one.yaml:1): the write was refused, but perhaps not for the reason that the step means; if it was, say so with saying: " + forbidden.Error()},
		"which the step means":        {"expect: Rejected, saying: cannot create", forbidden, nil, "passed"},
		"not accepted":                {"expect: Accepted", invalid, nil, "failed / SCHEMA write: it was rejected: " + invalid.Error()},
		"warned":                      {"expect: Warned, saying: old", nil, list{"too old"}, "passed"},
		"not warned":                  {"expect: Warned", nil, nil, "failed / SCHEMA write: it drew none"},
		"warned after all":            {"expect: NotWarned", nil, list{"too old"}, "failed / SCHEMA write: it drew too old"},
		"optional":                    {"optional: true", apierrors.NewAlreadyExists(resource, "a"), nil, "passed"},
	} {
		e := recorded(t, list{`{name: write, clause: SCHEMA, create: {object: {kind: Thing, metadata: {name: a}}}, ` + test.keys + `}`, neverBad}, next, next)
		e.OwnCRDs, e.Steps[0].Answer = true, record.NewAnswer(test.err, test.warnings)
		NewWithT(t).Expect(e.summary()).To(Equal(test.want), name)
	}
}

func TestInvariantsAndBlame(t *testing.T) {
	const wants, content, part = `scenario Thing a {spec: {wants: true}}`, `scenario Thing a {spec: {wants: false}}`, `keeper Part p {}`
	for name, test := range map[string]struct {
		lines list
		want  string
	}{
		"a rule holds":              {list{wants, part}, "passed"},
		"a rule breaks":             {list{part}, "failed / RULE part-is-wanted: keeper created Part p "},
		"a cache may lag":           {list{wants, content, part}, "passed"},
		"but not across a rest":     {list{wants, content, "rest", part}, "failed / RULE part-is-wanted: keeper created Part p "},
		"nor into the future":       {list{part, wants}, "failed / RULE part-is-wanted: keeper created Part p "},
		"a step may do anything":    {list{`scenario Part p {}`}, "passed"},
		"the subject oversteps":     {list{`keeper Thing a {spec: {size: 1}}`}, "failed / OWN own-fields: keeper changed spec.size of Thing a"},
		"a fake oversteps, as well": {list{`helper Thing a {spec: {size: 1}}`, part}, "error / fake helper, not the subject, broke HELP-OWN at own-fields: expected each role writes only its own fields; seen: fake helper changed spec.size of Thing a"},
	} {
		e := recorded(t, list{create, neverBad}, slices.Concat(list{made, next}, test.lines, list{next})...)
		NewWithT(t).Expect(e.summary()).To(Equal(test.want), name)
	}
}

func TestWhatTheRecordSaysBesideTheHistory(t *testing.T) {
	breach := func(clause, author string) func(example) {
		return func(e example) {
			e.Contract.Invariants = []contract.Invariant{{Name: "go", Judge: func(*history.Cell) []history.Breach {
				return []history.Breach{{Clause: clause, Author: author, Seen: "odd"}}
			}}}
		}
	}
	process := func(state record.Process) func(example) {
		state.Name = "keeper"
		return func(e example) { e.Cell.Processes, e.Others = []record.Process{state}, list{"fp00000002"} }
	}
	for name, test := range map[string]struct {
		change func(example)
		want   string
	}{
		"an exit":                       {process(record.Process{Exit: "code 1", Tail: "bye"}), "failed / UP stays-up: keeper ended (code 1). Its last output:\nbye"},
		"an exit in teardown":           {process(record.Process{Exit: "code 1", InTeardown: true}), "failed / UP stays-up: during teardown, keeper ended (code 1). Its last output:\n"},
		"an exit in an outage":          {process(record.Process{Exit: "code 1", InTeardown: true, Outage: "etcd died"}), "error / during teardown, etcd died, and keeper ended (code 1). Its last output:\n"},
		"an exit for a full disk":       {process(record.Process{Exit: "code 1", MachineFault: "no space"}), "error / this machine may be at fault (no space): keeper ended (code 1). Its last output:\n"},
		"a panic":                       {process(record.Process{Panics: list{"panic: oops"}}), `failed / UP stays-up: keeper logged "panic: oops"`},
		"another cell's panic":          {process(record.Process{Panics: list{"panic: fp00000002"}}), "passed"},
		"an unreadable log":             {process(record.Process{Unknown: "no log"}), "error / cannot tell whether keeper stayed up: no log"},
		"a wait that failed":            {func(e example) { e.Error = "did not settle" }, "error / did not settle"},
		"an exit that is not on record": {func(e example) { e.Error, e.SubjectEnded = "ended", true }, "error / ended"},
		"a scrubbed record":             {func(e example) { e.Scrubbed = true }, "error / secrets were taken out of this record, and a failure may have gone with them"},
		"a fault that missed":           {func(e example) { e.Faults = []record.Fault{{}} }, "error / step-1 (one.yaml:1): the fault met no request or watch; if it need not, add optional: true"},
		"a fault that hit":              {func(e example) { e.Faults = []record.Fault{{Hit: true}} }, "passed"},
		"a request that never came":     {func(e example) { e.Steps[0].Answer, e.Steps[0].Awaited = nil, "a request" }, "failed / KEEP step-1: it made none"},
		"an invariant that cannot tell": {breach("", ""), "error / odd"},
		"a breach by a step":            {breach("KEEP", history.Scenario), "error / scenario, not the subject, broke KEEP at go: expected ; seen: odd"},
		"one that it meant":             {func(e example) { breach("KEEP", history.Scenario)(e); e.Script.Breaks = list{"go"} }, "passed"},
		"a deployed process's unknown write": {func(e example) {
			e.Spec.Processes[0].Manifests, e.Clusters[0].Versions[0].Author, e.Clusters[0].Versions[0].Manager = matrix.Manifests{"x"}, "", "other"
		}, `error / Thing a was written by field manager "other", which is no process's fieldManager`},
	} {
		e := recorded(t, list{create, neverBad}, made, next, next)
		test.change(e)
		NewWithT(t).Expect(e.summary()).To(Equal(test.want), name)
	}
}

func TestAFakesClauseIsNeverTheSubjectsFailure(t *testing.T) {
	e := recorded(t, list{create, `{clause: HELP, eventually: {kind: Thing, match: {spec: {help: 1}}, count: 1}}`}, made, next)
	NewWithT(t).Expect(e.summary()).To(HavePrefix("error / a fake, not the subject, broke HELP at step-2"))
}

func TestConvergenceIsJudgedWhereTheStepEnded(t *testing.T) {
	g, e := NewWithT(t), recorded(t, list{create, `{converge: {}}`}, made, next, ready, next, notReady)
	e.Contract.Convergence = contract.Invariant{Name: "converges", Judge: func(cell *history.Cell) []history.Breach {
		if len(cell.Hub.Versions) == 2 {
			return nil
		}
		return []history.Breach{{Clause: "KEEP", Seen: "work is left"}}
	}}
	g.Expect(e.summary()).To(Equal("passed"))
	e.Steps[1].Ended.Revisions[0] = 1
	g.Expect(e.summary()).To(Equal("failed / KEEP converges: work is left"))
}

func TestAGapNamesItsCells(t *testing.T) {
	for cells, want := range map[string]reports.Outcome{"demo/one": reports.KnownGap, "demo/other": reports.Failed} {
		e := recorded(t, list{create, neverBad}, made, next, bad)
		e.Gaps = []matrix.Gap{{ID: "gap", Cells: list{cells}, Fails: map[string]string{"good": "found 1"}}}
		NewWithT(t).Expect(e.result().Outcome).To(Equal(want))
	}
}

func TestASweptCellWhoseFaultMissedProvesNothing(t *testing.T) {
	e := recorded(t, list{create, neverBad}, made, next, next)
	e.Swept = true
	NewWithT(t).Expect(e.summary()).To(Equal("unsupported / the fault met nothing in this run"))
}

func TestAMeasurementNeedsSamples(t *testing.T) {
	g, e := NewWithT(t), recorded(t, list{create, neverBad}, made, next, next)
	samples := []time.Duration{time.Second}
	e.Spec.Cell.Measures, e.Clusters[0].Served = list{"issue"}, 7
	e.Contract.Latencies = map[string]contract.Latency{"issue": func(*history.Cell) []time.Duration { return samples }}
	g.Expect(e.result().Measurement).To(And(HaveField("Requests", 7), HaveField("Latencies", HaveExactElements(HaveField("MaxSeconds", 1.0)))))
	samples = nil
	g.Expect(e.summary()).To(Equal("error / there was no issue to measure"))
}
