package framework

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/tap"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// judge sets the result from how the steps ended and from the history.
func (t *trial) judge(ctx context.Context, stepsErr error) (err error) {
	if t.history, err = t.snapshot(ctx); err != nil {
		return err
	}
	// A write that could not land may be the one that was owed, or the one that would have broken a clause.
	if err := t.stage.outage(); err != nil {
		return err
	}
	t.noteWatches()
	t.plan.budget.spend(t)

	var verdict verdict
	var failed *stepFailure
	if errors.As(stepsErr, &failed) {
		for _, failure := range failed.failures {
			verdict.add(failure, t.owedBySubject(failure.Clause), "a fake")
		}
	} else if stepsErr != nil && !errors.Is(stepsErr, errSubjectEnded) {
		verdict.doubts = append(verdict.doubts, stepsErr.Error())
	}
	t.judgeInvariants(&verdict)
	verdict.doubts = append(verdict.doubts, t.unexplainedWrites()...)
	if stepsErr == nil {
		verdict.doubts = append(verdict.doubts, t.measure()...)
	}
	if errors.Is(stepsErr, errSubjectEnded) && len(verdict.failures) == 0 {
		verdict.doubts = append(verdict.doubts, stepsErr.Error())
	}
	verdict.conclude(&t.result, t.gaps, t.subject().KnownGaps)
	t.vacuous = t.swept && t.result.Outcome == reports.Passed && !slices.ContainsFunc(t.faults, (*tap.Fault).Hit)
	if t.vacuous {
		t.result.Outcome, t.result.Message = reports.Unsupported, "the fault met nothing in this run"
	}
	if t.result.Outcome != reports.Passed && !t.vacuous {
		t.result.Timeline, t.evidence = t.timeline(), t.gatherEvidence()
	}
	return nil
}

func (t *trial) owedBySubject(clause string) bool {
	role := t.contract.Clause(clause).Role
	return t.process(role) != nil || (role == matrix.SchemaRole && t.plan.isReal(role))
}

func (t *trial) judgeInvariants(verdict *verdict) {
	if len(t.history.Actors) == 0 {
		return
	}
	for _, invariant := range slices.Concat([]Invariant{t.uptimeInvariant(), ownershipInvariant(t.contract.Contract)}, t.contract.allInvariants()) {
		for _, breach := range invariant.Judge(t.history) {
			if breach.Author == history.Scenario && slices.Contains(t.script.Breaks, invariant.Name) {
				continue
			}
			bySubject := slices.ContainsFunc(t.processes, func(p *matrix.Process) bool { return p.Name == breach.Author })
			if breach.Clause == "" {
				verdict.doubts = append(verdict.doubts, breach.Seen)
				continue
			}
			if bySubject && !t.owedBySubject(breach.Clause) {
				// The subject did another role's job, and badly. Its own fault is doing that job at all.
				continue
			}
			verdict.add(describeBreach(invariant, breach, t.cell.Position), bySubject, cmp.Or(breach.Author, "a writer that bypassed the tap"))
		}
	}
}

func (t *trial) uptimeInvariant() Invariant {
	return Invariant{Name: staysUp, Expected: "the subject neither exits nor logs a panic", Judge: func(*history.Cell) []history.Breach {
		return t.stage.downtime(t.token())
	}}
}

// downtime leaves out a panic that names an object of another cell on the stage than the one with the token. Any other is every cell's.
func (s *stage) downtime(token string) []history.Breach {
	others := func(line string) bool {
		owner := matrix.TokenOf("", line)
		return token != "" && owner != token && slices.ContainsFunc(s.trials, func(t *trial) bool { return t.token() == owner })
	}
	breaches := slices.Clone(ptr.Deref(s.departed.Load(), nil))
	for _, p := range s.worker.running() {
		var clause string
		for _, role := range s.actors()[p.spec.Name] {
			clause = cmp.Or(clause, s.contract.Role(role).StaysUp)
		}
		if exit := p.exit(); exit != "" {
			seen := fmt.Sprintf("%s ended (%s). Its last output:\n%s", p.spec.Name, exit, p.output().Tail())
			if cause := machineFault(p.output()); cause != "" {
				clause, seen = "", fmt.Sprintf("this machine may be at fault (%s): %s", cause, seen)
			}
			breaches = append(breaches, history.Breach{Clause: clause, Author: p.spec.Name, Seen: seen})
		} else if lines := slices.DeleteFunc(p.output().Panics(), others); len(lines) > 0 {
			breaches = append(breaches, history.Breach{Clause: clause, Author: p.spec.Name, Seen: fmt.Sprintf("%s logged %.700q", p.spec.Name, lines[0])})
		} else if p.blind != nil && p.blind() != nil {
			breaches = append(breaches, history.Breach{Seen: fmt.Sprintf("cannot tell whether %s stayed up: %v", p.spec.Name, p.blind())})
		}
	}
	return breaches
}

func describeBreach(invariant Invariant, breach history.Breach, at matrix.Position) reports.Failure {
	return reports.Failure{Clause: breach.Clause, Check: invariant.Name, Source: at.String(), Expected: invariant.Expected, Seen: breach.Seen}
}

// verdict collects what is held against the subject, and what keeps the harness from telling.
type verdict struct {
	failures []reports.Failure
	doubts   []string
	// tainted is true once a fake or a step has broken the contract, which may be why the subject did.
	tainted bool
}

func (v *verdict) add(failure reports.Failure, bySubject bool, culprit string) {
	if !bySubject {
		v.tainted = true
		v.doubts = append(v.doubts, fmt.Sprintf("%s, not the subject, broke %s at %s: expected %s; seen: %s",
			culprit, failure.Clause, failure.Check, failure.Expected, failure.Seen))
	} else if !slices.Contains(v.failures, failure) {
		v.failures = append(v.failures, failure)
	}
}

// conclude is strict about gaps: each failure must be one that a gap describes, and each gap that names the cell must be seen.
func (v *verdict) conclude(result *reports.Result, named, all []matrix.Gap) {
	const maxShown = 5
	result.Message = strings.Join(v.doubts[:min(len(v.doubts), maxShown)], "\n")
	if v.tainted {
		result.Outcome = reports.Error
		return
	}
	tolerated := slices.Concat(named, slices.DeleteFunc(slices.Clone(all), func(gap matrix.Gap) bool { return !gap.Racy }))
	var unexplained bool
	shown := map[[3]string]int{}
	for _, failure := range v.failures {
		if i := slices.IndexFunc(tolerated, func(gap matrix.Gap) bool { return gap.Explains(failure.Check, failure.Seen) }); i >= 0 {
			failure.Gap = tolerated[i].ID
			if !slices.Contains(result.Gaps, describeGap(tolerated[i])) {
				result.Gaps = append(result.Gaps, describeGap(tolerated[i]))
			}
		}
		unexplained = unexplained || failure.Gap == ""
		sort := [3]string{failure.Clause, failure.Check, failure.Gap}
		shown[sort]++
		if shown[sort] <= maxShown {
			result.Failures = append(result.Failures, failure)
		}
	}
	closed := slices.IndexFunc(named, func(gap matrix.Gap) bool {
		return !slices.ContainsFunc(v.failures, func(failure reports.Failure) bool { return gap.Explains(failure.Check, failure.Seen) })
	})
	switch {
	case unexplained:
		result.Outcome = reports.Failed
	case len(v.doubts) > 0:
		result.Outcome = reports.Error
	case closed >= 0:
		result.Outcome = reports.GapClosed
		result.Message = fmt.Sprintf("gap %s no longer shows here: remove this cell from its entry at %s", named[closed].ID, named[closed].Position)
	case len(v.failures) > 0:
		result.Outcome = reports.KnownGap
	default:
		result.Outcome = reports.Passed
	}
}
