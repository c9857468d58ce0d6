package judge

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/framework/internal/endstate"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

func TestADifferenceFailsACellOnlyOnceItHasReplayed(t *testing.T) {
	run := func(lines ...string) example {
		return recorded(t, list{create, getsReady}, append(list{made, next}, append(lines, next)...)...)
	}
	end := func(lines ...string) endstate.End { e := run(lines...); return endstate.Of(e.Cell, e.Spec.Processes) }
	calm := endstate.Learn(run(ready).Contract.Contract, []endstate.End{end(ready), end(ready), end(ready)})
	const difference = "Thing a: status.bad is true, and absent after a calm run"
	const once = "error / only one run of this cell ended differently from the calm runs: " + difference
	for name, test := range map[string]struct {
		lines            list
		with             Comparison
		want             string
		again, exercised bool
	}{
		"the same":                         {list{ready}, Comparison{Calm: calm}, "passed", false, true},
		"the first to differ":              {list{ready, bad}, Comparison{Calm: calm}, once, true, false},
		"the second to differ":             {list{ready, bad}, Comparison{Calm: calm, Earlier: []endstate.End{end(ready, bad)}}, "failed / NICE same-end: " + difference, false, true},
		"one that does not replay":         {list{ready}, Comparison{Calm: calm, Earlier: []endstate.End{end(ready, bad)}}, once, true, false},
		"one that calm runs explain":       {list{ready}, Comparison{Calm: calm, Earlier: []endstate.End{end(ready)}}, "passed", false, true},
		"a calm run that failed":           {list{ready}, Comparison{Failure: "x"}, "error / there is no end to compare with, because a calm run of this cell did not pass: x", false, false},
		"a calm run with a known gap":      {list{ready}, Comparison{}, "passed", false, false},
		"steps that stop before their end": {list{}, Comparison{Calm: calm}, "failed / KEEP ready: found 0", false, false},
	} {
		g, e := NewWithT(t), run(test.lines...)
		e.Comparison, e.Comparison.Clause = test.with, "NICE"
		judged := Cell(e.Spec, e.Cell)
		g.Expect(e.summary()).To(HavePrefix(test.want), name)
		g.Expect(judged.DifferedOnce).To(Equal(test.again), name)
		if unmade := (reports.Check{Name: "same-end", Clause: "NICE"}); test.exercised {
			g.Expect(judged.Exercised).To(ContainElement("NICE"), name)
		} else {
			g.Expect(judged.Unmade).To(ContainElement(unmade), name)
		}
	}
}

func TestOnlyALoopBreaksThePromiseToRest(t *testing.T) {
	const stopped = "the subject did not settle"
	// busy returns a cell whose subject wrote so many times, at even intervals, until the steps gave up.
	busy := func(writes int, until time.Duration) example {
		lines := list{made, next}
		for n := range writes {
			lines = append(lines, fmt.Sprintf("keeper Thing a {status: {n: %d}}", n))
		}
		e := recorded(t, list{create, `{settle: {}}`, getsReady}, lines...)
		for n := range writes {
			e.Clusters[0].Versions[n+1].At = e.Began.Add(until * time.Duration(n+1) / time.Duration(writes))
		}
		e.Spec.Contract.Roles[1].Rests, e.Settle = "NICE", 10*time.Second
		e.Error, e.End, e.Steps[1].Ended, e.Taken = stopped, nil, nil, e.Began.Add(until)
		return e
	}
	with := func(e example, change func(example)) example { change(e); return e }
	for name, test := range map[string]struct {
		example
		want string
	}{
		"a loop":                             {busy(50, 10*time.Second), "failed / NICE comes-to-rest: keeper kept writing: 50 changes of Thing since the last step"},
		"a loop that a limit stops":          {busy(500, time.Second), "failed / NICE comes-to-rest"},
		"a slow subject":                     {busy(5, 10*time.Second), "error / " + stopped},
		"a burst before an error":            {busy(50, time.Second), "error / " + stopped},
		"a subject that has stopped writing": {with(busy(50, 5*time.Second), func(e example) { e.Taken = e.Began.Add(10 * time.Second) }), "error / " + stopped},
		"a role with no such clause":         {with(busy(50, 10*time.Second), func(e example) { e.Spec.Contract.Roles[1].Rests = "" }), "error / " + stopped},
		"a loop under a held watch": {with(busy(50, 10*time.Second), func(e example) {
			e.Steps[0] = record.Step{Step: matrix.Step{Fault: &matrix.Fault{Do: matrix.HoldWatch}}, Began: e.Steps[0].Began, Ended: e.Steps[0].Ended}
		}), "error / " + stopped},
		"heartbeats": {with(busy(50, 10*time.Second), func(e example) {
			for n := range 50 {
				e.Clusters[0].Versions[n+1].Heartbeat = true
			}
		}), "error / " + stopped},
	} {
		NewWithT(t).Expect(test.summary()).To(HavePrefix(test.want), name)
	}
}

func TestNoWritesOfOneVerb(t *testing.T) {
	for _, test := range []struct {
		verb, line, want string
	}{
		{"delete", ready, "passed"}, {"update", ready, "failed / KEEP quiet: keeper updated Thing a"}, {"create", ready, "passed"},
		{"delete", `keeper Thing a gone`, "failed / KEEP quiet: keeper deleted Thing a"}, {"delete", `helper Thing a {spec: {help: 1}}`, "passed"},
	} {
		e := recorded(t, list{create, `{name: quiet, noWrites: {verb: ` + test.verb + `}}`}, made, next, test.line, next)
		NewWithT(t).Expect(e.summary()).To(HavePrefix(test.want), test.verb+" and "+test.line)
	}
}
