// Package check tests one promise against versions or against an answer. It reads no clock, file or socket.
// The steps use it to know when to stop waiting, and the judge to decide.
package check

import (
	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// Invariants returns a contract's own-fields, then those written in CEL, and then those written in Go.
func Invariants(c *contract.Contract) []contract.Invariant {
	all := []contract.Invariant{Ownership(c.Contract)}
	for _, rule := range c.Contract.Invariants {
		all = append(all, Rule(c.Contract, rule))
	}
	return append(all, c.Invariants...)
}

// BreachFailure describes a broken invariant.
func BreachFailure(invariant contract.Invariant, breach history.Breach, at matrix.Position) reports.Failure {
	return reports.Failure{Clause: breach.Clause, Check: invariant.Name, Source: at.String(), Expected: invariant.Expected, Seen: breach.Seen}
}

// StepFailure describes a step's check that did not hold.
func StepFailure(step matrix.Step, expected, seen string) *reports.Failure {
	if step.Cluster != "" && step.Cluster != matrix.Hub {
		expected += ", on " + step.Cluster
	}
	return &reports.Failure{Clause: step.Clause, Check: step.Name, Source: step.Position.String(), Expected: expected, Seen: seen}
}
