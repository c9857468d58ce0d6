package judge

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/internal/historytest"
	"github.com/fleetproof/fleetproof/reports"
)

func at(milliseconds int) time.Time {
	return historytest.Now.Add(time.Duration(milliseconds) * time.Millisecond)
}

// slow returns a cell in which the subject writes 1.5 s after the step, and whose never ends after 0.25 s.
func slow(t *testing.T, wait string) example {
	e := recorded(t, list{create, wait, neverBad}, made, next, ready, next, next)
	written := &e.Clusters[0].Versions[1]
	written.Sent, written.At = at(1500), at(1510)
	e.Silences = []record.Silence{{From: at(0), Until: at(1510)}}
	e.Steps[2].Ended.Rested, e.End.Rested, e.Taken = 250*time.Millisecond, 260*time.Millisecond, at(1800)
	return e
}

// changesList makes the subject's write change only a list, which had the items a and b.
func changesList(after ...string) func(example) {
	return func(e example) {
		written := &e.Clusters[0].Versions[1]
		written.Previous = written.Object.DeepCopy()
		for object, names := range map[*unstructured.Unstructured][]string{written.Previous: {"a", "b"}, written.Object: after} {
			var items []any
			for _, name := range names {
				items = append(items, map[string]any{"cluster": name, "ready": true})
			}
			object.Object["clusters"] = items
		}
	}
}

func TestHowSlowTheSubjectWas(t *testing.T) {
	for name, test := range map[string]struct {
		wait   string
		change func(example)
		want   float64
	}{
		"after a silence":           {getsReady, func(example) {}, 1.5},
		"that it has declared":      {getsReady, nil, 0},
		"that a step declares":      {strings.Replace(getsReady, "count", "after: 2s, count", 1), func(example) {}, 0},
		"that the cell needs":       {getsReady, func(e example) { e.Spec.Cell.Needs.Timer = "period" }, 0},
		"after a fault":             {getsReady, func(e example) { e.Script.Steps[0].Restart = "keeper" }, 0},
		"that another writer ended": {getsReady, func(e example) { e.Clusters[0].Versions[0].At = at(1490) }, 0},
		"only a heartbeat":          {getsReady, func(e example) { e.Clusters[0].Versions[1].Heartbeat = true }, 0},
		"only a new order":          {getsReady, changesList("b", "a"), 0},
		"a new order and item":      {getsReady, changesList("b", "c"), 1.5},
		"an item twice":             {getsReady, changesList("b", "a", "a"), 1.5},
		"a write to what has gone": {getsReady, func(e example) {
			e.Clusters[0].Requests = []record.Request{{Actor: "keeper", Verb: record.VerbUpdate, Kind: "Thing", Status: 404, Started: at(900)}}
		}, 0.9},
	} {
		e := slow(t, test.wait)
		if test.change == nil {
			e.ReactsWithin = 2 * time.Second
		} else {
			test.change(e)
		}
		result := e.result()
		NewWithT(t).Expect([]float64{result.Silences["keeper"], result.WatchedSeconds}).To(Equal([]float64{test.want, 0.25}), name)
	}
}

func TestASilenceThatAnotherCellEnded(t *testing.T) {
	for name, test := range map[string]struct {
		change      func(*example)
		outcome     reports.Outcome
		interrupted time.Duration
		learned     float64
	}{
		"leaves the cell in doubt":    {func(*example) {}, reports.Error, 1400 * time.Millisecond, 0},
		"in a cell that ran alone":    {func(e *example) { e.Token = "" }, reports.Passed, 0, 1.4},
		"that the subject ended":      {func(e *example) { e.Silences[0].EndedByStep = false }, reports.Passed, 0, 1.4},
		"after the write was sent":    {func(e *example) { e.Silences[0].Until = at(1505) }, reports.Passed, 0, 1.5},
		"within reactsWithin":         {func(e *example) { e.ReactsWithin = 2 * time.Second }, reports.Passed, 0, 0},
		"of a subject known for that": {func(e *example) { e.Silence = 2 * time.Second }, reports.Passed, 0, 0},
		"before a longer one": {func(e *example) {
			e.Silences = []record.Silence{{From: at(0), Until: at(300), EndedByStep: true}, {From: at(500), Until: at(1510)}}
		}, reports.Passed, 0, 1},
		"excuses no failure": {func(e *example) {
			e.Cell = recorded(t, list{create, getsReady, neverBad}, made, next, ready, next, bad, next).Cell
			e.Token, e.Clusters[0].Versions[1].Sent = "mine", at(1500)
			e.Silences = []record.Silence{{From: at(0), Until: at(1400), EndedByStep: true}}
		}, reports.Failed, 0, 0},
	} {
		e := slow(t, getsReady)
		e.Token, e.Silences = "mine", []record.Silence{{From: at(0), Until: at(1400), EndedByStep: true}}
		test.change(&e)
		judgement := Cell(e.Spec, e.Cell)
		NewWithT(t).Expect(judgement).To(And(HaveField("Outcome", test.outcome), HaveField("Interrupted", test.interrupted)), name)
		NewWithT(t).Expect(judgement.Silences["keeper"]).To(Equal(test.learned), name)
	}
}

func TestASlowSubjectGetsNoPassOnAShortRest(t *testing.T) {
	report := reports.Report{Results: []reports.Result{slow(t, getsReady).result()}}
	report.RejectShortWatches()
	NewWithT(t).Expect(report.Results[0]).To(And(HaveField("Outcome", reports.Error), HaveField("Message", ContainSubstring("reactsWithin"))))
}

func TestNoInvariantReliesOnARestThatWasTooShort(t *testing.T) {
	g := NewWithT(t)
	e := recorded(t, list{create, neverBad}, `scenario Thing a {spec: {wants: true}}`, next, `scenario Thing a {spec: {wants: false}}`, "rest", `keeper Part p {}`, next)
	e.Rests, e.End.Rested = []record.Silence{{From: at(0), Until: at(250)}}, 2*time.Second
	g.Expect(e.result().Outcome).To(Equal(reports.Failed))
	e.Silence = time.Second
	g.Expect(e.result()).To(And(HaveField("Outcome", reports.Passed), HaveField("WatchedSeconds", 0.25)), "the runner then runs it again")
}

func TestALateWriteInTeardown(t *testing.T) {
	for name, test := range map[string]struct {
		ended, sent int
		probed      bool
		want        time.Duration
	}{
		"judged with the steps":        {1800, 1700, false, 0},
		"before teardown has begun":    {1800, 1850, true, 310 * time.Millisecond},
		"promptly after a deletion":    {1800, 1930, false, 0},
		"after a silence":              {1800, 2100, false, 560 * time.Millisecond},
		"when other cells ended later": {1600, 2100, false, 760 * time.Millisecond},
		"again, after a longer rest":   {1800, 2100, true, 0},
	} {
		e := slow(t, getsReady)
		e.Silences, e.Probed, e.End.At, e.TeardownBegan = nil, test.probed, at(test.ended), at(1900)
		e.Teardown = []record.Cluster{{Requests: []record.Request{
			{Actor: record.Teardown, Verb: record.VerbDelete, Kind: "Thing", Status: 200, Started: at(1900), Finished: at(1910)},
			{Actor: "keeper", Verb: record.VerbUpdate, Kind: "Thing", Name: "a", Status: 404, Started: at(test.sent)},
		}}}
		judgement := Cell(e.Spec, e.Cell)
		NewWithT(t).Expect(judgement).To(And(HaveField("LateWrite", test.want), HaveField("AfterLastRest", test.want > 0)), name)
		NewWithT(t).Expect(judgement.Outcome == reports.Error).To(Equal(test.want > 0), name)
	}
}

func TestAWriteInTeardownMayWaitForOtherCells(t *testing.T) {
	for name, test := range map[string]struct {
		deleted, other int
		late           bool
	}{
		"right after another cell's":            {1910, 2490, false},
		"long after another cell's":             {1910, 2000, true},
		"before another cell's":                 {1910, 2510, true},
		"before teardown has reached this cell": {2600, 2490, true},
	} {
		e := slow(t, getsReady)
		e.Silences, e.End.At, e.TeardownBegan = nil, at(1800), at(1900)
		deletion := e.Clusters[0].Versions[0]
		deletion.Author, deletion.At = record.Teardown, at(test.deleted)
		e.Teardown = []record.Cluster{{
			Versions: []history.Version{deletion}, ForOthers: []time.Time{at(test.other)},
			Requests: []record.Request{{Actor: "keeper", Verb: record.VerbUpdate, Kind: "Thing", Name: "a", Status: 404, Started: at(2500)}},
		}}
		NewWithT(t).Expect(Cell(e.Spec, e.Cell).LateWrite > 0).To(Equal(test.late), name)
	}
}

func TestAnExcuseEndsOnceTheSubjectHasRested(t *testing.T) {
	for rested, want := range map[bool]float64{true: 1.5, false: 0} {
		e := recorded(t, list{`{restart: keeper}`, create, getsReady}, next, made, next, ready, next)
		e.Steps[1].Began.At, e.Clusters[0].Versions[0].At, e.Clusters[0].Versions[1].Sent = at(300), at(300), at(1800)
		if e.Silences = []record.Silence{{From: at(301), Until: at(1801)}}; rested {
			e.Rests, e.Clusters[0].Rests = []record.Silence{{From: at(10), Until: at(290)}}, []history.Rest{{At: at(10)}}
		}
		NewWithT(t).Expect(e.result().Silences["keeper"]).To(BeNumerically("~", want, 0.01))
	}
}

func TestAWriteThatBreaksAnEarlierNever(t *testing.T) {
	for name, test := range map[string]struct {
		action string
		sent   int
		probed bool
		want   time.Duration
	}{
		"long after the next step":          {`scenario Thing b {}`, 450, false, 450 * time.Millisecond},
		"promptly after it":                 {`scenario Thing b {}`, 280, false, 0},
		"again, after a longer rest":        {`scenario Thing b {}`, 450, true, 0},
		"to an object that has been edited": {`scenario Thing a {spec: {x: 1}}`, 450, false, 0},
	} {
		e := recorded(t, list{create, neverBad, create, `{settle: {}}`}, made, next, next, test.action, next, bad, next)
		e.Probed, e.Steps[1].Ended.At, e.Steps[1].Ended.Rested = test.probed, at(250), 250*time.Millisecond
		versions := e.Clusters[0].Versions
		versions[0].At, versions[1].At, versions[2].Sent, versions[2].At = at(0), at(260), at(test.sent), at(test.sent+5)
		judgement := Cell(e.Spec, e.Cell)
		NewWithT(t).Expect(judgement.LateWrite).To(Equal(test.want), name)
		NewWithT(t).Expect(judgement.Outcome == reports.Error).To(Equal(test.want > 0), name)
	}
}

func TestANeverSeesAnOlderObjectThatItNames(t *testing.T) {
	e := recorded(t, list{strings.Replace(neverBad, "kind: Thing", "kind: Thing, name: a", 1)}, made, bad, next)
	hub := &e.Clusters[0]
	hub.Versions, hub.Older = nil, hub.Versions[1:]
	NewWithT(t).Expect(e.result().Failures).To(ContainElement(HaveField("Check", "good")))
}

func TestASilenceAfterARestartLengthensOnlyItsOwnCell(t *testing.T) {
	e := slow(t, getsReady)
	e.Script.Steps[0].Restart = "keeper"
	NewWithT(t).Expect(Cell(e.Spec, e.Cell)).To(And(HaveField("LateWrite", 1500*time.Millisecond), HaveField("Silences", BeEmpty())))
}

func TestASilenceAfterARefusalLengthensOnlyItsOwnCell(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*example)
		want   time.Duration
	}{
		"longer than the rests": {func(*example) {}, 1500 * time.Millisecond},
		"shorter than them":     {func(e *example) { e.Steps[2].Ended.Rested, e.End.Rested = 2*time.Second, 2*time.Second }, 0},
		"in the second run":     {func(e *example) { e.Probed = true }, 0},
		"in a timer's cell":     {func(e *example) { e.Spec.Cell.Needs.Timer = "period" }, 0},
	} {
		e := slow(t, getsReady)
		e.Silences[0].AfterRefusal = true
		test.change(&e)
		NewWithT(t).Expect(Cell(e.Spec, e.Cell)).To(And(HaveField("LateWrite", test.want), HaveField("Silences", BeEmpty())), name)
	}
}
