// Package mutate runs a contract's mutants against the real subject. One that no cell catches shows a check that cannot fail.
package mutate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/framework/internal/plan"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// Outcome is what became of a mutant.
type Outcome string

// The outcomes.
const (
	// Caught means that a cell which passes without the mutant broke the mutant's clause with it.
	Caught   Outcome = "caught"
	Survived Outcome = "survived"
	// Error means that it could not be told, and Unsupported that the subject cannot have the mutant.
	Error       Outcome = "error"
	Unsupported Outcome = "unsupported"
)

// Result is the outcome of one mutant.
type Result struct {
	Mutant  matrix.Mutant
	Outcome Outcome
	// Cell is the run that decided it, and Reason says why the mutant was not caught.
	Cell   reports.Result
	Reason string
}

// Options say which mutants to run.
type Options struct {
	// Run names the subject, the contracts and the backend.
	Run framework.Options
	// Only, if set, keeps the mutants of this clause, or the one with this CLAUSE.name.
	Only    string
	Workers int
}

// Run returns a result for each mutant of a role that the subject plays, and the clauses of those roles that have none.
func Run(ctx context.Context, options Options) (results []Result, uncovered []string, err error) {
	mutants, uncovered, err := choose(options)
	if err != nil {
		return nil, nil, err
	}
	run := options.Run
	run.Filter.Cells, run.Slow = nil, true
	for _, mutant := range mutants {
		run.Filter.Cells = append(run.Filter.Cells, mutant.Cell, Selector(mutant.Mutant))
	}
	chosen, err := framework.NewPlan(run)
	if err != nil {
		return nil, nil, err
	}
	report := chosen.Run(ctx, options.Workers, nil)
	if report.Run.Error != "" {
		return nil, nil, errors.New(report.Run.Error)
	}
	for _, mutant := range mutants {
		results = append(results, judge(mutant.Mutant, mutant.contract, report.Results))
	}
	return results, uncovered, nil
}

// Selector picks a mutant's cells, under that mutant, in a filter.
func Selector(mutant matrix.Mutant) string { return mutant.Cell + suffix(mutant) }

// listed is a mutant and the name of its contract. Two contracts may use the same id.
type listed struct {
	matrix.Mutant
	contract string
}

func suffix(mutant matrix.Mutant) string { return "+" + plan.MutantPrefix + mutant.ID() }

func (o Options) keeps(mutant matrix.Mutant) bool {
	return o.Only == "" || o.Only == mutant.Clause || o.Only == mutant.ID()
}

func choose(options Options) (mutants []listed, uncovered []string, err error) {
	whole, err := framework.NewPlan(options.Run)
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range whole.Report().Contracts {
		definition := options.Run.Contracts[slices.IndexFunc(options.Run.Contracts, func(c *framework.Contract) bool { return c.Name == entry.Name })]
		for _, clause := range definition.Clauses {
			if entry.Undeclared || clause.Role == matrix.SchemaRole || !slices.ContainsFunc(entry.Roles, func(role reports.Role) bool { return role.Real && role.Name == clause.Role }) {
				continue
			}
			own := slices.DeleteFunc(slices.Clone(definition.Mutants), func(mutant matrix.Mutant) bool { return mutant.Clause != clause.ID })
			if len(own) == 0 {
				uncovered = append(uncovered, clause.ID)
			}
			for _, mutant := range own {
				if options.keeps(mutant) {
					mutants = append(mutants, listed{mutant, entry.Name})
				}
			}
		}
	}
	if len(mutants) == 0 {
		return nil, nil, fmt.Errorf("no contract has such a mutant for a role that subject %s plays", options.Run.Subject.Name)
	}
	return mutants, uncovered, nil
}

// judge takes the best that any of the mutant's cells shows.
func judge(mutant matrix.Mutant, contract string, cells []reports.Result) Result {
	best, rank := Result{Mutant: mutant, Outcome: Error, Reason: "none of its cells ran"}, []Outcome{Caught, Survived, Error, Unsupported}
	for _, cell := range cells {
		origin, isOurs := strings.CutSuffix(cell.ID, suffix(mutant))
		control := slices.IndexFunc(cells, func(other reports.Result) bool { return other.ID == origin })
		if !isOurs || cell.Contract != contract || control < 0 {
			continue
		}
		if result := compare(mutant, cells[control], cell); best.Cell.ID == "" || slices.Index(rank, result.Outcome) < slices.Index(rank, best.Outcome) {
			best = result
		}
	}
	return best
}

func compare(mutant matrix.Mutant, control, cell reports.Result) Result {
	switch {
	case cell.Outcome == reports.Unsupported:
		return Result{mutant, Unsupported, cell, cell.Message}
	case control.Outcome == reports.KnownGap:
		return Result{mutant, Unsupported, control, "the subject has a known gap in its cell"}
	case control.Outcome != reports.Passed:
		return Result{mutant, Error, control, "its cell does not pass without it, so a failure would prove nothing"}
	case cell.Outcome == reports.Failed && slices.ContainsFunc(cell.Failures, func(failure reports.Failure) bool { return failure.Clause == mutant.Clause && failure.Gap == "" }):
		return Result{mutant, Caught, cell, ""}
	case cell.Outcome == reports.Failed:
		return Result{mutant, Survived, cell, "it broke only other clauses"}
	case cell.Outcome == reports.KnownGap:
		return Result{mutant, Survived, cell, "a known gap of the subject explains all that its cell saw"}
	case cell.Outcome == reports.Passed:
		return Result{mutant, Survived, cell, "its cell passed: no check sees what it does, or it met no request"}
	}
	return Result{mutant, Error, cell, "its cell could not tell"}
}
