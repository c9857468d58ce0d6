// Package judge turns the record of a cell into its result. It reads no clock, file or socket,
// so the same record always gets the same result.
package judge

import (
	"cmp"
	"fmt"
	"slices"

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
	// Blank is the result of the cell before it has run.
	Blank reports.Result
}

// Cell returns the result of a recorded cell, without its timeline.
func Cell(spec Spec, cell *record.Cell) reports.Result {
	j := &judgement{Spec: spec, record: cell, history: cell.History()}
	result := spec.Blank
	finished := j.steps()
	j.invariants()
	j.unexplainedWrites()
	if finished {
		result.Measurement = j.measure()
	}
	if cell.SubjectEnded && len(j.failures) == 0 {
		j.cannotTell(cell.Error)
	}
	if cell.Scrubbed && len(j.failures) == 0 {
		j.cannotTell("secrets were taken out of this record, and a failure may have gone with them")
	}
	j.conclude(&result, spec.namedGaps(), spec.Gaps)
	if spec.Swept && result.Outcome == reports.Passed && !slices.ContainsFunc(cell.Faults, func(fault record.Fault) bool { return fault.Hit }) {
		result.Outcome, result.Message = reports.Unsupported, "the fault met nothing in this run"
	}
	return Teardown(spec, cell, result)
}

// judgement is the work on one record.
type judgement struct {
	Spec
	record  *record.Cell
	history *history.Cell
	verdict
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

func (j *judgement) invariants() {
	if len(j.record.Actors) == 0 {
		return
	}
	for _, breach := range j.downtime(false) {
		j.charge(staysUp, breach)
	}
	for _, invariant := range check.Invariants(j.Contract) {
		for _, breach := range invariant.Judge(j.history) {
			j.charge(invariant, breach)
		}
	}
}

// charge holds a breach against whoever caused it.
func (j *judgement) charge(invariant contract.Invariant, breach history.Breach) {
	switch bySubject := j.isSubject(breach.Author); {
	case breach.Author == history.Scenario && slices.Contains(j.Script.Breaks, invariant.Name):
	case breach.Clause == "":
		j.cannotTell(breach.Seen)
	case bySubject && !j.owedBySubject(breach.Clause):
		// The subject did another role's job, and badly. Its own fault is doing that job at all, which own-fields reports.
	default:
		j.add(check.BreachFailure(invariant, breach, j.Cell.Position), bySubject, cmp.Or(breach.Author, "a writer that bypassed the tap"))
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
			case version.Author != "" || record.MayBeCollected(version, cluster.Versions[:i]):
			case record.HasNoManager(version):
				j.cannotTell(fmt.Sprintf("cannot tell which deployed process deleted %s or a part of it", version.Name()))
			case !record.IsControlPlane(version.Manager):
				j.cannotTell(fmt.Sprintf("%s was written by field manager %q, which is no process's fieldManager", version.Name(), version.Manager))
			}
		}
	}
}
