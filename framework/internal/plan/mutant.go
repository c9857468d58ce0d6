package plan

import (
	"errors"

	"github.com/fleetproof/fleetproof/internal/suggest"
	"github.com/fleetproof/fleetproof/matrix"
)

// MutantPrefix comes between the sweep's separator and the id of a mutant, in the id of a cell that runs under that.
const MutantPrefix = "mutant-"

func (c *Case) underMutant(id string) (*Case, error) {
	var known []string
	for i, mutant := range c.Contract.Mutants {
		if known = append(known, mutant.ID()); mutant.ID() == id {
			return c.With(&c.Contract.Mutants[i]), nil
		}
	}
	return nil, errors.New(suggest.Unknown("mutant", id, known))
}

// With returns the case under a mutant, which need not be one of its contract's.
func (c *Case) With(mutant *matrix.Mutant) *Case {
	derived := *c
	derived.ID, derived.Mutant = c.ID+sweepSeparator+MutantPrefix+mutant.ID(), mutant
	if role := c.Contract.Clause(mutant.Clause).Role; c.Player(role) == nil {
		derived.markUnsupported("its mutant is one of the %s, which the subject does not play in it", role)
	}
	return &derived
}

// MutantOf returns the mutant that a process has in the case, or nil.
func (c *Case) MutantOf(process *matrix.Process) *matrix.Mutant {
	if c.Mutant != nil && c.Player(c.Contract.Clause(c.Mutant.Clause).Role) == process {
		return c.Mutant
	}
	return nil
}
