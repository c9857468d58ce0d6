package judge

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
)

const (
	touch   = `{name: touch, patch: {kind: Thing, name: a, merge: {spec: {size: 1}}}}`
	touched = `scenario Thing a {spec: {size: 1}}`
	ordered = `{name: ready, eventually: {kind: Thing, match: {status: {ready: true}}, count: 1, onlyAfter: {kind: Part, count: 1}}}`
	aPart   = `scenario Part p {}`
)

func TestOnlyAfter(t *testing.T) {
	const early = "failed / KEEP ready: it did not wait for the other, which until then had found 0"
	for name, test := range map[string]struct {
		steps, lines list
		want         string
	}{
		"in order":                  {list{create, ordered}, list{made, next, aPart, ready, next}, "passed"},
		"the other has passed":      {list{create, ordered}, list{made, next, aPart, `scenario Part p gone`, ready, next}, "passed"},
		"out of order":              {list{create, ordered}, list{made, next, ready, aPart, next}, early},
		"the other never comes":     {list{create, ordered}, list{made, next, ready, next}, early},
		"too early, and then again": {list{create, ordered}, list{made, next, ready, notReady, aPart, ready, next}, early},
		"too early, before a wait":  {list{create, `{settle: {}}`, ordered}, list{made, next, ready, aPart, next, next}, early},
		"nothing comes":             {list{create, ordered}, list{made, next, aPart}, "failed / KEEP ready: found 0; Thing a: status.ready is absent, not true"},
		"before the action":         {list{create, touch, ordered}, list{made, ready, next, touched, next, aPart, next}, "failed / KEEP ready: it was so from the start"},
		"the action is the other":   {list{create, touch, ordered}, list{made, ready, next, aPart, next, next}, "failed / KEEP ready: it was so from the start"},
		"both before the action": {list{create, touch, ordered}, list{made, aPart, ready, next, touched, next, next},
			"error / ready (one.yaml:1): both it and its onlyAfter were true before the last action, so their order says nothing about that"},
	} {
		NewWithT(t).Expect(recorded(t, test.steps, test.lines...).summary()).To(Equal(test.want), name)
	}
}

func TestNoWrites(t *testing.T) {
	quiet := func(keys string) string { return fmt.Sprintf(`{name: quiet, noWrites: {%s}}`, keys) }
	const wrote = "failed / KEEP quiet: keeper updated Thing a"
	for name, test := range map[string]struct {
		steps, lines list
		want         string
	}{
		"none":                       {list{create, quiet("")}, list{made, next, next}, "passed"},
		"one":                        {list{create, quiet("")}, list{made, next, ready, next}, wrote},
		"before the action returned": {list{create, quiet("")}, list{made, ready, next, next}, wrote},
		"after the step":             {list{create, quiet("")}, list{made, next, next, ready}, wrote},
		"after a later action":       {list{create, quiet(""), touch}, list{made, next, next, touched, next, ready}, "passed"},
		"a fake's":                   {list{create, quiet("")}, list{made, next, `helper Thing a {spec: {help: 1}}`, next}, "passed"},
		"the one that was awaited":   {list{create, getsReady, quiet("")}, list{made, next, ready, next, next}, "passed"},
		"the one after that":         {list{create, getsReady, quiet("")}, list{made, next, ready, next, bad, next}, wrote},
		"since an earlier step":      {list{touch, getsReady, quiet("since: touch")}, list{made, next, ready, next, next}, wrote},
		"to another kind":            {list{create, quiet("kind: Part")}, list{made, next, ready, next}, "passed"},
		"to another name":            {list{create, quiet("kind: Thing, name: b")}, list{made, next, ready, next}, "passed"},
		"to that name":               {list{create, quiet("kind: Thing, name: a")}, list{made, next, ready, next}, wrote},
		"between copies of a step":   {list{`{copies: 2, ` + touch[1:], quiet("")}, list{made, ready, next, touched, next, next}, wrote},
	} {
		NewWithT(t).Expect(recorded(t, test.steps, test.lines...).summary()).To(HavePrefix(test.want), name)
	}
}

func TestNoWritesPassesOverHeartbeatsAndUnnamedEvents(t *testing.T) {
	g := NewWithT(t)
	e := recorded(t, list{create, `{noWrites: {}}`}, made, next, ready, next)
	e.Clusters[0].Versions[1].Heartbeat = true
	g.Expect(e.summary()).To(Equal("passed"))
	for target, want := range map[string]string{"": "passed", "kind: Event": "failed / KEEP step-3: keeper created Event e"} {
		e := recorded(t, list{createSaved, `{never: {about: a}}`, `{noWrites: {` + target + `}}`}, made, next, next, `keeper Event e {}`, next)
		g.Expect(e.withSaved().summary()).To(HavePrefix(want))
	}
}

func TestAHoldOfTheSweepMovesNoCheck(t *testing.T) {
	swept := func(check string, lines ...string) string {
		e := recorded(t, list{`{fault: {name: swept, role: keeper, do: HoldWatch, kind: Part}, optional: true}`, create, `{settle: {}}`, `{lift: swept}`, check}, lines...)
		e.Swept = true
		return e.summary()
	}
	g, kept := NewWithT(t), "unsupported / the fault met nothing in this run"
	g.Expect(swept(ordered, next, made, next, aPart, ready, next, next, next)).To(Equal(kept))
	g.Expect(swept(ordered, next, made, next, ready, aPart, next, next, next)).To(HavePrefix("failed"))
	g.Expect(swept(`{noWrites: {}}`, next, made, next, ready, next, next, next)).To(HavePrefix("failed"))
}
