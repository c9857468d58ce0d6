package actor

import (
	"fmt"

	"github.com/fleetproof/fleetproof/framework/internal/tap"
	"github.com/fleetproof/fleetproof/matrix"
)

// mutant gives the tap a contract's mutant, with its CEL.
func (s *Set) mutant(mutant *matrix.Mutant) *tap.Mutant {
	c := s.current
	return &tap.Mutant{Mutant: *mutant, Applies: func(mutation *matrix.Mutation, write matrix.Write) (bool, matrix.Object) {
		write.Settings = c.Settings
		applies, patch, err := c.Contract.Mutate(mutation, write)
		if err != nil {
			err = fmt.Errorf("mutant %s: %w", mutant.Name, err)
			s.broken.CompareAndSwap(nil, &err)
		}
		return applies, patch
	}}
}
