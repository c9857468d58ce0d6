package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/match"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/internal/historytest"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

const demoContract = `
apiVersion: fleetproof/v1
kind: Contract
name: demo
version: "1"
title: Demo
kinds:
  - {apiVersion: v1, kind: Thing, resource: things}
  - {apiVersion: v1, kind: Part, resource: parts}
roles:
  - {name: schema}
  - {name: keeper, ownership: OWN, staysUp: UP, writes: {Thing: [status], Part: [create]}}
  - {name: helper, ownership: HELP-OWN, writes: {Thing: [spec.help]}}
clauses:
  - {id: KEEP, role: keeper, level: MUST, source: Design, text: x}
  - {id: NICE, role: keeper, level: SHOULD, source: Design, text: x}
  - {id: RULE, role: keeper, level: MUST, source: Design, text: x}
  - {id: OWN, role: keeper, level: MUST, source: Design, text: x}
  - {id: UP, role: keeper, level: MUST, source: Design, text: x}
  - {id: HELP, role: helper, level: MUST, source: Design, text: x}
  - {id: HELP-OWN, role: helper, level: MUST, source: Design, text: x}
  - {id: SCHEMA, role: schema, level: MUST, source: Design, text: x}
invariants:
  - name: part-is-wanted
    clause: RULE
    expected: a part is made only for a thing that wants one
    kind: Part
    when: change == 'created'
    rule: objects.Thing.exists(thing, thing.?spec.?wants.orValue(false))
    lags: [Thing]
`

const (
	create     = `{create: {object: {kind: Thing, metadata: {name: a}}}}`
	getsReady  = `{name: ready, eventually: {kind: Thing, match: {status: {ready: true}}, count: 1}}`
	neverBad   = `{name: good, never: {kind: Thing, match: {status: {bad: true}}}}`
	thingStays = `{name: stays, holds: {kind: Thing, count: 1}}`

	made     = `scenario Thing a {}`
	ready    = `keeper Thing a {status: {ready: true}}`
	notReady = `keeper Thing a {status: {ready: false}}`
	bad      = `keeper Thing a {status: {bad: true}}`
	notBad   = `keeper Thing a {status: {bad: null}}`
	// next ends a step. What follows the last step's is the end of the cell.
	next = "|"
)

// example is a cell and its record.
type example struct {
	Spec
	*record.Cell
}

// recorded returns a cell with these steps, in which the lines of package historytest happened.
// The record stops at the step that the lines end in.
func recorded(t *testing.T, steps []string, lines ...string) example {
	t.Helper()
	g := NewWithT(t)
	definition, err := matrix.ParseContract(matrix.File{Name: "contract.yaml", Text: []byte(demoContract)})
	g.Expect(err).NotTo(HaveOccurred())
	text := `{apiVersion: fleetproof/v1, kind: Scenario, id: demo/one, title: One, clauses: [KEEP, NICE, RULE, HELP, SCHEMA], fakes: {helper: {}}, steps: [` + strings.Join(steps, ", ") + `]}`
	scenarios, err := matrix.AddScenarios(matrix.File{Name: "one.yaml", Text: []byte(text)}, definition)
	g.Expect(err).NotTo(HaveOccurred())
	cell := scenarios[0].Cells[0]
	script, err := cell.Script(nil)
	g.Expect(err).NotTo(HaveOccurred())

	hub := historytest.Parse(t, slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return line == next })...)
	for i := range hub.Versions {
		hub.Versions[i].Author = strings.Replace(hub.Versions[i].Author, "helper", history.FakeName("helper"), 1)
	}
	e := example{
		Spec{Contract: &contract.Contract{Contract: definition}, Cell: cell, Script: script, Schemas: func(string) *match.Schema { return nil },
			Processes: []*matrix.Process{{Name: "keeper", Roles: []string{"keeper"}}}},
		&record.Cell{
			Began: historytest.Now, Actors: map[string][]string{"keeper": {"keeper"}, history.FakeName("helper"): {"helper"}},
			Clusters: []record.Cluster{{Place: matrix.Hub, Versions: hub.Versions, Rests: hub.Rests}},
		},
	}
	mark := func(revision uint64) *record.Mark {
		return &record.Mark{At: historytest.Now, Revisions: []uint64{revision}}
	}
	var from, reached uint64
	for _, line := range append(slices.Clip(lines), next) {
		if line != next {
			reached++
		} else if n := len(e.Steps); n == len(script.Steps) {
			e.End = mark(reached)
		} else {
			step := record.Step{Step: script.Steps[n], Index: n, Began: *mark(from), Ended: mark(reached), From: from, Until: reached}
			if step.Acts() && step.Tell == nil {
				step.Answer = &record.Answer{}
			}
			e.Steps, from = append(e.Steps, step), reached
		}
	}
	// As when a check stops the steps.
	e.End = cmp.Or(e.End, mark(reached))
	return e
}

func (e example) result() reports.Result { return Cell(e.Spec, e.Cell).Result }

// summary gives the outcome, each failure as CLAUSE check: seen, and the message.
func (e example) summary() string {
	result := e.result()
	parts := []string{string(result.Outcome)}
	for _, failure := range result.Failures {
		parts = append(parts, fmt.Sprintf("%s %s: %s", failure.Clause, failure.Check, failure.Seen))
	}
	return strings.TrimSuffix(strings.Join(append(parts, result.Message), " / "), " / ")
}

type list = []string
