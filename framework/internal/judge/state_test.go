package judge

import (
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/internal/historytest"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

const (
	wanted   = `objects.Thing.map(thing, thing.spec.parts).sum()`
	wantsOne = `scenario Thing a {spec: {parts: 1}}`
	partP    = `keeper Part p {}`
	partQ    = `keeper Part q {}`
)

// ruled returns a cell whose one step passes, and whose contract has one invariant.
func ruled(t *testing.T, rule matrix.Invariant, lines ...string) example {
	e := recorded(t, list{neverBad}, lines...)
	rule.Name, rule.Clause = "rule", "RULE"
	e.Contract.Contract.Invariants = []matrix.Invariant{rule}
	return e
}

// withMember adds a cluster whose versions were all seen after the hub's.
func (e example) withMember(t *testing.T, lines ...string) example {
	member := historytest.Parse(t, lines...)
	for i := range member.Versions {
		member.Versions[i].At = historytest.Now.Add(time.Second)
	}
	e.Clusters = append(e.Clusters, record.Cluster{Place: matrix.Place(1), Versions: member.Versions, Rests: member.Rests})
	e.End.Revisions = append(e.End.Revisions, uint64(len(lines)))
	for i := range e.Steps {
		step := &e.Steps[i]
		step.Began.Revisions, step.Ended.Revisions = append(step.Began.Revisions, 0), append(step.Ended.Revisions, uint64(len(lines)))
	}
	return e
}

func TestARuleAfterEachWrite(t *testing.T) {
	fits := matrix.Invariant{Rule: "size(objects.Part) <= " + wanted}
	counted := matrix.Invariant{Kind: "Thing", Rule: "object.?status.?parts.orValue(0) <= size(objects.Part)"}
	const claimsTwo = `keeper Thing a {status: {parts: 2}}`
	for name, test := range map[string]struct {
		rule  matrix.Invariant
		lines list
		want  string
	}{
		"kept":                      {fits, list{wantsOne, partP}, "^passed$"},
		"the breach is the write's": {fits, list{wantsOne, partP, partQ}, "^failed / RULE rule: keeper created Part q[^/]*$"},
		"only for a moment":         {fits, list{wantsOne, partP, partQ, `keeper Part p gone`}, "^failed / RULE rule: keeper created Part q[^/]*$"},
		"later writes are no cause": {fits, list{wantsOne, partP, partQ, `keeper Part r {}`, ready}, "^failed / RULE rule: keeper created Part q[^/]*$"},
		"a step broke it":           {fits, list{wantsOne, partP, `scenario Thing a {spec: {parts: 0}}`, ready}, "^passed$"},
		"with when, every write is judged": {matrix.Invariant{Kind: "Part", When: "change == 'created'", Rule: fits.Rule},
			list{wantsOne, partP, `scenario Thing a {spec: {parts: 0}}`, partQ}, "^failed / RULE rule: keeper created Part q"},
		"a removal has left the state": {matrix.Invariant{Rule: "size(objects.Part) >= " + wanted}, list{wantsOne, partP, `keeper Part p gone`}, "^failed / RULE rule: keeper \\w+ Part p"},
		"a lagging kind":               {matrix.Invariant{Rule: fits.Rule, Lags: list{"Thing"}}, list{wantsOne, `scenario Thing a {spec: {parts: 0}}`, partP}, "^passed$"},
		"no kind lags after a rest":    {matrix.Invariant{Rule: fits.Rule, Lags: list{"Thing"}}, list{wantsOne, `scenario Thing a {spec: {parts: 0}}`, "rest", partP}, "^failed"},
		"it cannot be evaluated":       {fits, list{made, partP}, "^error / invariant rule could not be judged on Part p"},
		"the written object breaks it": {counted, list{wantsOne, partP, claimsTwo}, "^failed / RULE rule: keeper updated Thing a"},
		"the object broke it before":   {counted, list{`scenario Thing a {status: {parts: 2}}`, ready}, "^passed$"},
		"a new object breaks it":       {matrix.Invariant{Kind: "Part", Rule: "has(object.spec)"}, list{partP}, "^failed / RULE rule: keeper created Part p"},
		"the sort of change breaks it": {matrix.Invariant{Kind: "Part", Rule: "change != 'removed'"}, list{partP, `keeper Part p gone`}, "^failed"},
	} {
		test.rule.After = matrix.AfterWrite
		NewWithT(t).Expect(ruled(t, test.rule, test.lines...).summary()).To(MatchRegexp(test.want), name)
	}
}

func TestARuleAtRest(t *testing.T) {
	whole := matrix.Invariant{Rule: "size(objects.Part) == " + wanted}
	each := matrix.Invariant{Kind: "Thing", When: "object.spec.parts > 0", Rule: "object.?status.?ready.orValue(false)"}
	for name, test := range map[string]struct {
		rule  matrix.Invariant
		lines list
		want  string
	}{
		"false only between rests": {whole, list{wantsOne, partP, partQ, `keeper Part q gone`, "rest"}, "^passed$"},
		"too much":                 {whole, list{wantsOne, partP, partQ, ready, "rest"}, "^failed / RULE rule: at rest, .* since keeper created Part q[^/]*$"},
		"the subject does nothing": {whole, list{wantsOne, "rest", "rest"}, "^failed / RULE rule: at rest, .* since scenario created Thing a[^/]*$"},
		"mended after a rest":      {whole, list{wantsOne, "rest", partP, "rest"}, "^failed"},
		"each object":              {each, list{wantsOne, `scenario Thing b {spec: {parts: 1}}`, `scenario Thing c {spec: {parts: 0}}`, ready, "rest"}, "^failed / RULE rule: at rest, the rule is false for Thing b;[^/]*$"},
		"an object that has gone":  {each, list{wantsOne, `scenario Thing a gone`, "rest"}, "^passed$"},
		"it cannot be evaluated":   {whole, list{made, "rest"}, "^error / invariant rule could not be judged"},
	} {
		test.rule.After = matrix.AfterRest
		NewWithT(t).Expect(ruled(t, test.rule, test.lines...).summary()).To(MatchRegexp(test.want), name)
	}
}

func TestARuleAtRestSpansClusters(t *testing.T) {
	rule := matrix.Invariant{After: matrix.AfterRest, Rule: "size(clusters['member-1'].Part) == " + wanted}
	for want, member := range map[string]list{
		"^passed$":                              {partP, "rest", partQ},
		"^failed.*since keeper created Part q":  {partP, partQ, "rest"},
		"^failed.*since scenario created Thing": {"rest", partP},
	} {
		NewWithT(t).Expect(ruled(t, rule, wantsOne, "rest").withMember(t, member...).summary()).To(MatchRegexp(want))
	}
}

func TestARuleOverTheStateCountsOnlyWhereItWasTried(t *testing.T) {
	for name, test := range map[string]struct {
		rule  matrix.Invariant
		lines list
		want  bool
	}{
		"a write":   {matrix.Invariant{After: matrix.AfterWrite}, list{made, ready}, true},
		"no write":  {matrix.Invariant{After: matrix.AfterWrite}, list{made}, false},
		"a rest":    {matrix.Invariant{After: matrix.AfterRest}, list{made, "rest"}, true},
		"no rest":   {matrix.Invariant{After: matrix.AfterRest}, list{made}, false},
		"no object": {matrix.Invariant{After: matrix.AfterRest, Kind: "Part"}, list{made, "rest"}, false},
	} {
		test.rule.Rule = "true"
		NewWithT(t).Expect(slices.Contains(ruled(t, test.rule, test.lines...).result().Exercised, "RULE")).To(Equal(test.want), name)
	}
}

func TestRulesOfConvergence(t *testing.T) {
	converging := func(lines ...string) example {
		e := recorded(t, list{create, `{converge: {}}`}, lines...)
		e.Contract.Contract.Invariants, e.Contract.ConvergenceRules = nil, []matrix.Invariant{
			{Name: "whole", Clause: "RULE", Expected: "every part is there", Kind: "Thing", Rule: "size(objects.Part) == object.spec.parts"},
			{Name: "of-a-fake", Clause: "HELP", Rule: "false"},
		}
		return e
	}
	g := NewWithT(t)
	g.Expect(converging(wantsOne, next, partP, next).result()).To(And(HaveField("Outcome", reports.Passed), HaveField("Exercised", ContainElement("RULE"))))
	g.Expect(converging(wantsOne, next).summary()).To(HavePrefix("failed / RULE converges: whole (every part is there): the rule is false for Thing a"))
	g.Expect(converging(wantsOne, next, next, partP).summary()).To(HavePrefix("failed"), "it came after the step gave up")
	g.Expect(converging(wantsOne, next, partP, next, partQ).summary()).To(HavePrefix("failed"), "it was so only for a moment")
	g.Expect(converging(made, next).summary()).To(MatchRegexp("^error / .*whole could not be judged on Thing a"))
}

func TestABreachIsToldApartByItsRelease(t *testing.T) {
	for want, lines := range map[string]list{
		"keeper created Part p.* / the previous release broke a check": {made, partP, next, next},
		"keeper created Part p[^/]*$":                                  {made, next, next, partP},
	} {
		e := recorded(t, list{create, `{settle: {}}`, neverBad}, lines...)
		e.Script.Steps[1].Name = record.Upgrade
		NewWithT(t).Expect(e.summary()).To(MatchRegexp(want))
	}
}
