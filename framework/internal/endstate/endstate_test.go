package endstate

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/internal/historytest"
	"github.com/fleetproof/fleetproof/matrix"
)

type list = []string

var contract = &matrix.Contract{Kinds: []matrix.Kind{
	{Kind: "App", Heartbeats: list{"seen"}, Varies: list{"status.attempts"}}, {Kind: "Part"}, {Kind: "Secret"}, {Kind: "Event", Resource: "events"},
}}

// ended returns the end of the nth run. In its lines, # is that number, and UID is the UID of the object of the first line.
func ended(t *testing.T, n int, lines list) End {
	uid := func(line types.UID) types.UID { return types.UID(fmt.Sprintf("uid-%d-%s.", n, line)) }
	text := strings.NewReplacer("#", fmt.Sprint(n), "UID", string(uid("1"))).Replace(strings.Join(lines, "\n"))
	versions := historytest.Parse(t, strings.Split(text, "\n")...).Versions
	for i := range versions {
		versions[i].Object = versions[i].Object.DeepCopy()
		versions[i].Object.SetUID(uid(versions[i].Object.GetUID()))
	}
	// What the subject writes before the scenario does is part of its start.
	began := record.Mark{Revisions: []uint64{map[bool]uint64{true: 1}[versions[0].Author == "op"]}}
	cell := &record.Cell{Clusters: []record.Cluster{{Place: matrix.Hub, Collected: true, Versions: versions}}, Steps: []record.Step{{Began: began}}}
	return Of(cell, []*matrix.Process{{Name: "op"}})
}

func learnt(t *testing.T, lines list) *Calm {
	return Learn(contract, []End{ended(t, 1, lines), ended(t, 2, lines), ended(t, 3, lines)})
}

const (
	app       = `scenario App a {metadata: {generation: 1}}`
	part      = `op Part p {spec: {size: 1}}`
	owned     = `op Part p {metadata: {ownerReferences: [{name: a, uid: UID}]}}`
	generated = `op Part p-rand# {metadata: {generateName: p-}}`
	login     = `op Secret s {data: {password: pw#, user: admin}}`
)

func status(fields string) string { return "op App a {status: {" + fields + "}}" }

func TestWhatAFaultMayNotChange(t *testing.T) {
	for name, test := range map[string]struct{ calm, swept, want list }{
		"a subject that does nothing": {list{app, part}, list{app}, list{"Part p is missing"}},
		"a field":                     {list{app, part}, list{app, `op Part p {spec: {size: 2}}`}, list{"Part p: spec.size is 2, and 1 after a calm run"}},
		"a type":                      {list{app, part}, list{app, `op Part p {spec: {size: "1"}}`}, list{`Part p: spec.size is "1", and 1 after a calm run`}},
		"a lost field":                {list{app, status(`ready: true`)}, list{app}, list{"App a: status.ready is absent, and true after a calm run"}},
		"a further field":             {list{app}, list{app, status(`error: x`)}, list{`App a: status.error is "x", and absent after a calm run`}},
		"a lost time":                 {list{app, status(`at: "2026-01-01T00:00:0#Z"`)}, list{app}, list{`App a: status.at is absent, and "(a time)" after a calm run`}},
		"a lost password":             {list{app, login}, list{app, `op Secret s {data: {user: admin}}`}, list{"Secret s: data.password is absent, and set after a calm run"}},
		"a secret, which is not shown": {list{app, login}, list{app, `op Secret s {data: {password: x, user: root}}`},
			list{"Secret s: data.user is set, and something else after a calm run"}},
		"one line of a file": {list{app, `op Part p {text: "a\nb\nc"}`}, list{app, `op Part p {text: "a\nx\nc"}`},
			list{`Part p: text is "x" in line 2 of 3, and "b" in line 2 of 3 after a calm run`}},
		"a condition": {list{app, status(`conditions: [{type: Ready, status: "True"}]`)}, list{app, status(`conditions: [{type: Ready, status: "False"}]`)},
			list{`App a: status.conditions.Ready.status is "False", and "True" after a calm run`}},
		"the order of a spec's list": {list{app, `op Part p {spec: {args: [a, b]}}`}, list{app, `op Part p {spec: {args: [b, a]}}`},
			list{`Part p: spec.args.0 is "b", and "a" after a calm run`, `Part p: spec.args.1 is "a", and "b" after a calm run`}},
		"a generation that lags": {list{app, status(`observedGeneration: 1`)}, list{app, status(`observedGeneration: 1`), `op App a {metadata: {generation: 2}}`},
			list{"App a: status.observedGeneration is behind, and current after a calm run"}},
		"a leak": {list{app, part, `op Part p gone`}, list{app, part}, list{"Part p is there, and is not after a calm run"}},
		"a duplicate": {list{app, generated}, list{app, generated, `op Part p-other {metadata: {generateName: p-}}`},
			list{"there are 2 of Part p-*, and 1 after a calm run", "the subject made Part p-* twice, and once in a calm run"}},
		"a duplicate with a name of the subject's making": {list{app, `op Part hash-# {}`}, list{app, `op Part hash-# {}`, `op Part hash-x {}`},
			list{"there are 2 of Part *, and 1 after a calm run", "the subject made Part * twice, and once in a calm run"}},
		"a child that is deleted and made again": {list{app, owned}, list{app, owned, `op Part p gone`, owned},
			list{"the subject made Part p twice, and once in a calm run", "the subject deleted Part p once, and never in a calm run"}},
		"an object that comes and goes": {list{app}, list{app, part, `scenario Part p gone`}, list{"the subject made Part p once, and never in a calm run"}},
	} {
		NewWithT(t).Expect(learnt(t, test.calm).Differences(ended(t, 4, test.swept))).To(Equal(test.want), name)
	}
}

func TestWhatIsNoDifference(t *testing.T) {
	for name, test := range map[string]struct{ calm, swept, ignored list }{
		"a password":                     {list{app, login}, nil, list{"data.password of Secret"}},
		"an owner's UID":                 {list{app, owned}, nil, nil},
		"a generated name, and its uses": {list{app, generated, status(`url: "http://p-rand#/"`)}, nil, list{"the generated names of Part"}},
		"a name of the subject's making": {list{app, `op Part hash-# {}`, status(`part: hash-#`)}, nil, list{"the generated names of Part"}},
		"a generated key":                {list{app, status(`parts: {key-#: {size: 1}}`)}, nil, list{"the generated keys in status.parts of App"}},
		"what it makes as it starts":     {list{`op Secret tls {data: {key: k#}}`, app}, list{app}, list{"Secret tls, which was made before the first step"}},
		"a time that calm runs share":    {list{app, status(`at: "2026-01-01T00:00:00Z"`)}, list{app, status(`at: "2026-01-01T00:00:07.5+01:00"`)}, nil},
		"a heartbeat":                    {list{app, status(`seen: 1`)}, list{app, status(`seen: 2`)}, nil},
		"what the contract says varies":  {list{app}, list{app, status(`attempts: {failed: 1}`)}, nil},
		"an event":                       {list{app}, list{app, `op Event e {}`}, nil},
		"the order of a status's list":   {list{app, status(`nodes: [a, b]`)}, list{app, status(`nodes: [b, a]`)}, nil},
		"how a condition came about": {list{app, status(`conditions: [{type: A, reason: Made}, {type: B}]`)},
			list{app, status(`conditions: [{type: B}, {type: A, reason: Found, message: x}]`)}, nil},
		"more edits on the way": {list{app, status(`observedGeneration: 1`)}, list{app, `op App a {metadata: {generation: 2}}`, status(`observedGeneration: 2`)}, nil},
		"a child for an owner that has gone": {list{app, owned, `scenario App a gone`, `collector Part p gone`},
			list{app, owned, `scenario App a gone`, `op Part p gone`, owned}, nil},
	} {
		calm := learnt(t, test.calm)
		if test.swept == nil {
			test.swept = test.calm
		}
		NewWithT(t).Expect(calm.Differences(ended(t, 4, test.swept))).To(BeEmpty(), name)
		NewWithT(t).Expect(calm.Ignored()).To(ConsistOf(test.ignored), name)
	}
}

func TestAnObjectThatOnlySomeCalmRunsHaveExcusesNoOther(t *testing.T) {
	g := NewWithT(t)
	calm := Learn(contract, []End{ended(t, 1, list{app}), ended(t, 2, list{app, part}), ended(t, 3, list{app})})
	g.Expect(calm.Ignored()).To(ConsistOf("all of Part p but that there are 0 to 1"))
	g.Expect(calm.Differences(ended(t, 4, list{app, part}))).To(BeEmpty())
	g.Expect(calm.State(ended(t, 4, list{app, `op Part q {}`}))).To(ConsistOf("Part q is there, and is not after a calm run"))
}

func TestOwnersInACycleAreNoGarbage(t *testing.T) {
	end := ended(t, 1, list{app})
	end.objects[0].SetOwnerReferences([]metav1.OwnerReference{{UID: end.objects[0].GetUID()}})
	NewWithT(t).Expect(objects{end.objects[0].GetUID(): end.objects[0]}.isGarbage(end.objects[0], 0)).To(BeFalse())
}
