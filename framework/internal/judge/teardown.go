package judge

import (
	"maps"
	"slices"

	"github.com/fleetproof/fleetproof/framework/internal/check"
	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/reports"
)

const inTeardown = "during teardown, "

// Teardown adds what the record holds of teardown to what Cell has found. A runner that has judged the
// steps calls it on the longer record, and gets what Cell would return for that.
func Teardown(spec Spec, cell *record.Cell, before Judgement) Judgement {
	if before.Outcome != reports.Passed && before.Outcome != reports.KnownGap {
		return before
	}
	j := &judgement{Spec: spec, record: cell, excuses: excusesOf(spec, cell), verdict: verdict{failures: slices.Clone(before.Failures)}, causes: before.Causes}
	failed := func(name string) bool {
		return slices.ContainsFunc(before.Failures, func(failure reports.Failure) bool { return failure.Check == name })
	}
	if !failed(contract.StaysUp) {
		j.invariant(staysUp(spec.Contract, true), cell, inTeardown)
	}
	// Other invariants say what a role may do in an orderly world. This one holds however things are deleted.
	if cell.Teardown != nil && !failed(contract.OwnFields) {
		longer := *cell
		longer.Clusters, longer.Actors = cell.Teardown, maps.Clone(cell.Actors)
		maps.DeleteFunc(longer.Actors, func(actor string, _ []string) bool { return !spec.isSubject(actor) })
		j.invariant(check.Ownership(spec.Contract.Contract), &longer, inTeardown)
	}
	before.LateWrite = j.lateInTeardown()
	if before.AfterLastRest = before.LateWrite > 0; len(j.failures)+len(j.errors) > len(before.Failures) {
		before.Failures, before.Causes = nil, j.causes
		j.conclude(&before.Result, spec.namedGaps(), spec.Gaps)
	}
	return before
}
