// Package judge turns the record of a cell into its result. It reads no clock, file or socket,
// so the same record always gets the same result.
package judge

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/check"
	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// Spec is what a cell promises, and of whom.
type Spec struct {
	Contract *contract.Contract
	Cell     *matrix.Cell
	Script   *matrix.Script
	// Processes are those of the subject that ran in the cell.
	Processes []*matrix.Process
	// OwnCRDs is true if the subject brought the CRDs, and so plays the role schema.
	OwnCRDs bool
	// Gaps are all the subject's known gaps.
	Gaps []matrix.Gap
	// Swept is true for a cell that the fault sweep derived from another.
	Swept bool
	// Comparison is what the end of such a cell is held to.
	Comparison Comparison
	// Settle is how long the subject may stay busy.
	Settle time.Duration
	// Schemas gives the keys of lists.
	Schemas contract.Schemas
	// ReactsWithin is the subject's, and Silence the longest after which it has been seen to act in other cells.
	ReactsWithin, Silence time.Duration
	// Probed is true for a cell that has been run again, with a longer rest, for a LateWrite. One that comes again had such a cause.
	Probed bool
	// Stop is told what is about to be judged, and returns an error if judging has to end. It may be nil.
	Stop func(check string) error
	// Blank is the result of the cell before it has run.
	Blank reports.Result
}

// Judgement is the result of a cell, without its timeline.
type Judgement struct {
	reports.Result
	// Causes are the writes that broke something, which the timeline has to show.
	Causes []check.Cause
	// LateWrite is how long after a rest began the subject wrote, with no sign that teardown or a later step
	// was the cause. The outcome is then error, and a run that waits that much longer can tell.
	LateWrite time.Duration
	// AfterLastRest is true if that was the rest at the end of the cell.
	AfterLastRest bool
	// Interrupted is a silence that another cell ended, and after which the subject wrote to this cell's objects.
	// The outcome is then error, and a run without the other cells can tell whether the subject is that slow.
	Interrupted time.Duration
	// NeedsControllers is true if a step waited for a deletion that only a control plane would finish. The outcome is then error.
	NeedsControllers bool
	// DifferedOnce is true if only one run of a swept cell has ended differently from its calm runs. The outcome is then error.
	DifferedOnce bool
}

// Cell judges a recorded cell.
func Cell(spec Spec, cell *record.Cell) Judgement {
	j := &judgement{Spec: spec, result: spec.Blank, excuses: excusesOf(spec, cell)}
	j.record = j.measureRests(cell)
	j.history = j.record.History()
	finished := j.steps()
	j.invariants()
	j.comesToRest()
	differedOnce := j.sameEnd(finished)
	j.unexplainedWrites()
	j.writesUnderAnotherName()
	if finished {
		j.result.Measurement = j.measure()
	}
	if cell.SubjectEnded && len(j.failures) == 0 {
		j.cannotTell(cell.Error)
	}
	if cell.Scrubbed && len(j.failures) == 0 {
		j.cannotTell("secrets were taken out of this record, and a failure may have gone with them")
	}
	var late time.Duration
	if finished && len(j.failures) == 0 {
		if late = j.lateInSteps(); late == 0 {
			late = j.lateAfterSetback()
		}
	}
	j.conclude(&j.result, spec.namedGaps(), spec.Gaps)
	j.result.Message = cmp.Or(j.result.Message, j.beforeUpgrade(), j.unreached)
	if spec.Swept && j.result.Outcome == reports.Passed && !slices.ContainsFunc(cell.Faults, func(fault record.Fault) bool { return fault.Hit }) {
		j.result.Outcome, j.result.Message = reports.Unsupported, "the fault met nothing in this run"
	}
	interrupted := j.doubtInterrupted()
	return Teardown(spec, cell, Judgement{
		Result: j.result, Causes: j.causes, LateWrite: late, Interrupted: interrupted, NeedsControllers: j.needsControllers, DifferedOnce: differedOnce,
	})
}

// judgement is the work on one record.
type judgement struct {
	Spec
	record  *record.Cell
	history *history.Cell
	excuses []excuse
	verdict
	result reports.Result
	causes []check.Cause
	// unreached says that a precondition failed, if one did.
	unreached        string
	needsControllers bool
	// interrupted is the longest silence that another cell ended before a write, if the subject is not known to be that slow.
	interrupted time.Duration
}

// beforeUpgrade says so if a cell has failed on the previous release.
func (j *judgement) beforeUpgrade() string {
	upgrade := slices.IndexFunc(j.Script.Steps, func(step matrix.Step) bool { return step.Name == record.Upgrade })
	switch {
	case j.result.Outcome != reports.Failed || upgrade < 0:
	case upgrade >= len(j.record.Steps):
		return "it failed on the previous release, before the upgrade"
	case slices.ContainsFunc(j.causes, func(cause check.Cause) bool {
		return cause.Revision != 0 && cause.Revision <= j.record.Steps[upgrade].Began.Revisions[cause.Cluster]
	}):
		return "the previous release broke a check, before the upgrade"
	}
	return ""
}

func (s Spec) namedGaps() []matrix.Gap {
	return slices.DeleteFunc(slices.Clone(s.Gaps), func(gap matrix.Gap) bool { return !gap.Names(s.Cell) })
}

func (s Spec) owedBySubject(clause string) bool {
	role := s.Contract.Clause(clause).Role
	return (role == matrix.SchemaRole && s.OwnCRDs) || slices.ContainsFunc(s.Processes, func(p *matrix.Process) bool { return slices.Contains(p.Roles, role) })
}

func (s Spec) isSubject(actor string) bool {
	return slices.ContainsFunc(s.Processes, func(p *matrix.Process) bool { return p.Name == actor })
}

// exercised notes that a check of the subject's clauses has been made.
func (j *judgement) exercised(clauses ...string) {
	for _, clause := range clauses {
		if j.owedBySubject(clause) && !slices.Contains(j.result.Exercised, clause) {
			j.result.Exercised = append(j.result.Exercised, clause)
		}
	}
}

// unexplainedWrites notes the writes that a deployed process may have made, and that no invariant has judged because they have no author.
func (j *judgement) unexplainedWrites() {
	if !slices.ContainsFunc(j.Processes, func(p *matrix.Process) bool { return len(p.Manifests) > 0 }) {
		return
	}
	for _, cluster := range j.record.Clusters {
		for i, version := range cluster.Versions {
			switch {
			case version.Author != "" || record.MayBeCollected(version, cluster.Versions[:i]) || record.MayBeFinished(version):
			case record.HasNoManager(version):
				j.cannotTell(fmt.Sprintf("cannot tell which deployed process deleted %s or a part of it", version.Name()))
			case !record.IsControlPlane(version.Manager):
				j.cannotTell(fmt.Sprintf("%s was written by field manager %q, which is no process's fieldManager", version.Name(), version.Manager))
			}
		}
	}
}
