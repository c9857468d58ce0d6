package judge

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/check"
	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/reports"
)

const inTeardown = "during teardown, "

// promptly is how soon a reaction follows its cause, on a machine that is not overloaded.
const promptly = 50 * time.Millisecond

// Teardown adds what the record holds of teardown to what Cell has found. A runner that has judged the
// steps calls it on the longer record, and gets what Cell would return for that.
func Teardown(spec Spec, cell *record.Cell, before Judgement) Judgement {
	if before.Outcome != reports.Passed && before.Outcome != reports.KnownGap {
		return before
	}
	j := &judgement{Spec: spec, record: cell, verdict: verdict{failures: slices.Clone(before.Failures)}, causes: before.Causes}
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
	if before.LateWrite = j.lateWrite(); len(j.failures)+len(j.errors) > len(before.Failures) {
		before.Failures, before.Causes = nil, j.causes
		j.conclude(&before.Result, spec.namedGaps(), spec.Gaps)
	}
	return before
}

// lateWrite looks for a write that followed the last rest and that nothing in teardown explains.
func (j *judgement) lateWrite() time.Duration {
	cell := j.record
	if cell.Teardown == nil || cell.End == nil || cell.End.Rested == 0 {
		return 0
	}
	expected := max(promptly, j.ReactsWithin, j.Silence)
	for _, cluster := range cell.Teardown {
		for _, request := range cluster.Requests {
			if !request.Started.After(cell.Taken) || !j.mayBeLate(cluster, request) || !j.excusedFrom().After(request.Started) {
				continue
			}
			// Before teardown nothing at all explains a write. During it, only one that does not follow promptly is in doubt.
			if request.Started.Before(cell.TeardownBegan) || (!j.Probed && request.Started.Sub(j.lastActivity(request.Started)) > expected) {
				late := request.Started.Sub(cell.Taken) + cell.End.Rested
				j.cannotTell(fmt.Sprintf("%s tried to %s %s %s after %s of silence that had been taken for rest; if it can be that slow, declare reactsWithin",
					request.Actor, request.Verb, request.Kind, request.Name, late.Round(10*time.Millisecond)))
				return late
			}
		}
	}
	return 0
}

// mayBeLate leaves out what a subject does to let objects go, and writes that changed nothing or only a heartbeat.
func (j *judgement) mayBeLate(cluster record.Cluster, request record.Request) bool {
	if !j.isSubject(request.Actor) || request.Kind == "" || !request.Writes() || request.DryRun {
		return false
	}
	if !request.Applied() {
		return isForGoneObject(request) && len(j.Contract.Kind(request.Kind).Heartbeats) == 0
	}
	return slices.ContainsFunc(cluster.Versions, func(version history.Version) bool {
		return version.Sent.Equal(request.Started) && !version.Heartbeat && (version.Previous == nil || version.Previous.GetDeletionTimestamp() == nil)
	})
}

// lastActivity is the time of the last write or version of teardown before a moment.
func (j *judgement) lastActivity(before time.Time) time.Time {
	last := j.record.TeardownBegan
	note := func(began, ended time.Time) {
		if began.Before(before) && ended.After(last) {
			last = ended
		}
	}
	for _, cluster := range j.record.Teardown {
		for _, request := range cluster.Requests {
			note(request.Started, request.Finished)
		}
		for _, version := range cluster.Versions {
			note(version.At, version.At)
		}
	}
	return last
}
