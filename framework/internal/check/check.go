// Package check tests one promise against versions or against an answer. It reads no clock, file or socket.
// The steps use it to know when to stop waiting, and the judge to decide.
package check

import (
	"slices"
	"strings"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// Invariant is a promise that is judged over a record, whether it is built in, in CEL or in Go.
type Invariant struct {
	Name, Expected string
	// Clauses are those that it can find broken. Empty means any.
	Clauses []string
	// Judge calls report with each breach, until that returns false.
	Judge func(in Input, report func(Breach) bool) Coverage
}

// Input is what an invariant looks at.
type Input struct {
	Record  *record.Cell
	History *history.Cell
	// IsSubject reports whether an actor is one of the subject's processes.
	IsSubject func(actor string) bool
	// Stop returns an error once judging has to end, as on a signal.
	Stop func() error
}

// Breach is a broken promise, and the write that broke it if that is known.
type Breach struct {
	history.Breach
	Cause Cause
}

// Cause names a version of a record. The zero value names none.
type Cause struct {
	Cluster  int
	Revision uint64
}

// Coverage says how much an invariant had to judge.
type Coverage struct {
	// Writes counts the subject's.
	Writes int
	// Exercised is true if the invariant could have failed.
	Exercised bool
}

// Invariants returns a contract's own-fields, then those written in CEL, and then those written in Go.
func Invariants(c *contract.Contract) []Invariant {
	all := []Invariant{Ownership(c.Contract)}
	for _, rule := range c.Contract.Invariants {
		all = append(all, Rule(c.Contract, rule))
	}
	for _, invariant := range c.Invariants {
		all = append(all, FromGo(invariant))
	}
	return all
}

// FromGo adapts an invariant that is written in Go.
func FromGo(invariant contract.Invariant) Invariant {
	return Invariant{invariant.Name, invariant.Expected, invariant.Clauses, func(in Input, report func(Breach) bool) (coverage Coverage) {
		for _, cluster := range in.Record.Clusters {
			for _, version := range cluster.Versions {
				if in.IsSubject(version.Author) && (len(invariant.Kinds) == 0 || slices.Contains(invariant.Kinds, version.Kind)) {
					coverage = Coverage{coverage.Writes + 1, true}
				}
			}
		}
		for _, breach := range invariant.Judge(in.History) {
			if !report(Breach{breach, causeIn(in.Record, breach)}) {
				break
			}
		}
		return coverage
	}}
}

// causeIn returns the version that a breach gives, or else its author's last write to an object that it names.
func causeIn(cell *record.Cell, breach history.Breach) (cause Cause) {
	for n, cluster := range cell.Clusters {
		for _, version := range cluster.Versions {
			if breach.Revision == version.Revision && breach.Revision != 0 && (version.Author == breach.Author || version.Author == "") {
				return Cause{n, version.Revision}
			} else if breach.Revision == 0 && version.Author == breach.Author && strings.Contains(breach.Seen, version.Name()) {
				cause = Cause{n, version.Revision}
			}
		}
	}
	return cause
}

// BreachFailure describes a broken invariant.
func BreachFailure(invariant Invariant, breach history.Breach, at matrix.Position) reports.Failure {
	return reports.Failure{Clause: breach.Clause, Check: invariant.Name, Source: at.String(), Expected: invariant.Expected, Seen: breach.Seen}
}

// StepFailure describes a step's check that did not hold.
func StepFailure(step matrix.Step, expected, seen string) *reports.Failure {
	if step.Cluster != "" && step.Cluster != matrix.Hub {
		expected += ", on " + step.Cluster
	}
	return &reports.Failure{Clause: step.Clause, Check: step.Name, Source: step.Position.String(), Expected: expected, Seen: seen}
}
